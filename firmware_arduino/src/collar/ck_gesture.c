#include "ck_gesture.h"

#include <string.h>

#include "../pipeline/ck_math.h"

#define STEADY_MG 200
#define TURNS 3
#define MAX_INTERVAL_S 3  // the longest time between two turns

static int32_t dot(const int16_t *one, const int16_t *two) {
  return (int32_t)one[0] * two[0] + (int32_t)one[1] * two[1] + (int32_t)one[2] * two[2];
}

bool ck_gesture_add(ck_gesture_t *gesture, const int16_t *sample, uint8_t rate_hz) {
  if (gesture->turns && ++gesture->since_turn > MAX_INTERVAL_S * rate_hz) gesture->turns = 0;
  for (uint8_t axis = 0; axis < 3; axis++) {
    if (ck_abs((int32_t)sample[axis] - gesture->steady[axis]) <= STEADY_MG) continue;
    memcpy(gesture->steady, sample, sizeof gesture->steady);
    gesture->steady_samples = 0;
    return false;
  }
  // A pause counts once, when it has lasted a third of a second.
  if (gesture->steady_samples > rate_hz / 3 || ++gesture->steady_samples <= rate_hz / 3) {
    return false;
  }
  bool turned = dot(gesture->steady, gesture->side) < -700000;  // by more than 135 degrees
  memcpy(gesture->side, gesture->steady, sizeof gesture->side);
  if (!turned) return false;
  gesture->since_turn = 0;
  gesture->turns = (uint8_t)((gesture->turns + 1) % TURNS);
  return !gesture->turns;
}
