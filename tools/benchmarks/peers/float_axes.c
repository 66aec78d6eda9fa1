// The `axes` set in single-precision floating point, written for speed: two passes over a window,
// with each deviation and square worked out once and shared. It reads the same integer window as
// collarkit's code does, since an UNO has no room for a window of floats.
#include <math.h>

#include "ck_model.h"

#define DEGREES 57.29578f

static int16_t to_steps(float value, float steps) { return (int16_t)lroundf(value * steps); }

// Fills 18 statistics and 3 correlations, and for acceleration also the 4 mean magnitudes.
static void one_sensor(const ck_window_t *window, uint8_t first, float *means, int16_t *statistics,
                       int16_t *correlations, int16_t *sizes) {
  const uint16_t count = window->length;
  const float each = 1.0f / count;
  const int16_t *samples = ck_window_axis(window, first);
  float second[3] = {0}, third[3] = {0}, fourth[3] = {0}, cross[3] = {0}, totals[4] = {0};
  for (uint8_t axis = 0; axis < 3; axis++) {
    float sum = 0, min = INFINITY, max = -INFINITY;
    for (uint16_t i = 0; i < count; i++) {
      float value = samples[axis * count + i];
      sum += value;
      if (value < min) min = value;
      if (value > max) max = value;
    }
    means[axis] = sum * each;
    statistics[6 * axis] = to_steps(means[axis], 1);
    statistics[6 * axis + 1] = (int16_t)min;
    statistics[6 * axis + 2] = (int16_t)max;
  }
  for (uint16_t i = 0; i < count; i++) {
    float value[3], away[3], square[3];
    for (uint8_t axis = 0; axis < 3; axis++) {
      value[axis] = samples[axis * count + i];
      away[axis] = value[axis] - means[axis];
      square[axis] = away[axis] * away[axis];
      second[axis] += square[axis];
      third[axis] += square[axis] * away[axis];
      fourth[axis] += square[axis] * square[axis];
    }
    cross[0] += away[0] * away[1];
    cross[1] += away[0] * away[2];
    cross[2] += away[1] * away[2];
    if (!sizes) continue;
    totals[0] += fabsf(value[0]) + fabsf(value[1]) + fabsf(value[2]);
    totals[1] += fabsf(away[0]) + fabsf(away[1]) + fabsf(away[2]);
    totals[2] += sqrtf(square[0] + square[1] + square[2]);
    totals[3] += sqrtf(value[0] * value[0] + value[1] * value[1] + value[2] * value[2]);
  }
  float inverse[3];
  for (uint8_t axis = 0; axis < 3; axis++) {
    float spread = sqrtf(second[axis] * each);
    float one = inverse[axis] = spread > 0 ? 1 / spread : 0, cubed = one * one * one * each;
    statistics[6 * axis + 3] = to_steps(spread, 1);
    statistics[6 * axis + 4] = to_steps(third[axis] * cubed, 1000);
    statistics[6 * axis + 5] = spread > 0 ? to_steps(fourth[axis] * cubed * one - 3, 100) : 0;
  }
  correlations[0] = to_steps(cross[0] * each * inverse[0] * inverse[1], 1000);
  correlations[1] = to_steps(cross[1] * each * inverse[0] * inverse[2], 1000);
  correlations[2] = to_steps(cross[2] * each * inverse[1] * inverse[2], 1000);
  for (uint8_t k = 0; sizes && k < 4; k++) sizes[k] = to_steps(totals[k], each);
}

void peer_measure(const ck_window_t *window, int16_t *features) {
  float means[6];
  const float *gyro = means + 3, period_s = 1.0f / window->sampling.rate_hz;
  one_sensor(window, CK_AX, means, features, features + 36, features + 42);
  one_sensor(window, CK_GX, means + 3, features + 18, features + 39, NULL);
  for (uint8_t axis = 0; axis < 2; axis++) {
    uint8_t b = (uint8_t)(axis + 1), c = (uint8_t)((axis + 2) % 3);
    float across = sqrtf(means[b] * means[b] + means[c] * means[c]);
    float tilt = atan2f(means[axis], across) * DEGREES;
    float turn = across > 0 ? (gyro[c] * means[b] - gyro[b] * means[c]) / across * period_s : 0;
    features[46 + axis] = to_steps(tilt, 100);
    features[48 + axis] = to_steps(turn, window->length);
    float carried = fmaxf(-90, fminf(features[50 + axis] / 100.0f + turn * window->step / 10, 90));
    features[50 + axis] = to_steps(window->earlier ? 0.75f * carried + 0.25f * tilt : tilt, 100);
  }
}
