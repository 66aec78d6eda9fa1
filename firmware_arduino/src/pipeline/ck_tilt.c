#include "ck_tilt.h"

#include "ck_math.h"

#define UPRIGHT 9000

static uint8_t next(uint8_t axis) { return axis == CK_AZ ? CK_AX : (uint8_t)(axis + 1); }

// The part of gravity that lies across the axis.
static uint16_t across(const int16_t *means, uint8_t axis) {
  return ck_sqrt(ck_square(means[next(axis)]) + ck_square(means[next(next(axis))]));
}

// atan(t) for t up to 1, as t * (45 + (1 - t) * (14.02 + 3.8 t)) degrees: good to 0.1 degree.
static int16_t arctangent(uint16_t t) {
  uint32_t bulge = (CK_ONE - t) * (1402 + (380 * (uint32_t)t >> 15)) >> 15;
  return (int16_t)((t * (4500 + bulge) + CK_ONE / 2) >> 15);
}

// How fast the tilt grows, in tenths of a degree per second. Only rotation about the horizontal
// line at right angles to the axis counts, so this holds whichever way up the collar is.
static int32_t tilt_rate(const int16_t *means, uint8_t axis) {
  uint8_t second = next(axis), third = next(second);
  uint16_t length = across(means, axis);
  if (!length) return 0;
  const int16_t *gyro = means + CK_GX;
  return ck_divide((int32_t)gyro[third] * means[second] - (int32_t)gyro[second] * means[third],
                   length);
}

int16_t ck_tilt(const int16_t *means, uint8_t axis) {
  uint32_t rise = ck_abs(means[axis]), run = across(means, axis);
  if (!rise) return 0;
  int16_t angle = rise <= run ? arctangent(ck_fraction(rise, run))
                              : (int16_t)(UPRIGHT - arctangent(ck_fraction(run, rise)));
  return means[axis] < 0 ? (int16_t)-angle : angle;
}

int16_t ck_gyro_tilt(const ck_window_t *window, const int16_t *means, uint8_t axis) {
  int32_t turn = ck_divide(tilt_rate(means, axis) * window->length, window->sampling.rate_hz);
  return ck_clamp(turn, INT16_MAX);
}

int16_t ck_complementary_tilt(const ck_window_t *window, const int16_t *means, uint8_t axis,
                              int16_t last) {
  int16_t tilt = ck_tilt(means, axis);
  if (!window->earlier) return tilt;
  int32_t turn = ck_divide(tilt_rate(means, axis) * 10 * window->step, window->sampling.rate_hz);
  return (int16_t)ck_divide(3 * (int32_t)ck_clamp(last + turn, UPRIGHT) + tilt, 4);
}
