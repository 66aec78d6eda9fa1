// Detects the owner's signal to wake the radio: turn the collar over three times, pausing on each
// side. An animal is unlikely to do this, since running and shaking have no pauses, and it does not
// roll over three times so quickly.
#ifndef CK_GESTURE_H
#define CK_GESTURE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int16_t steady[3];  // the sample that the latest ones have stayed near
  int16_t side[3];    // gravity at the last pause
  uint16_t steady_samples, since_turn;
  uint8_t turns;
} ck_gesture_t;

// Takes a sample. Returns true if that completes the gesture.
bool ck_gesture_add(ck_gesture_t *gesture, const int16_t *sample, uint8_t rate_hz);

#endif
