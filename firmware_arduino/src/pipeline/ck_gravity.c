#include "ck_gravity.h"

#include "ck_flash.h"
#include "ck_math.h"

#define UNIT 16384
#define FALLING_MG 64  // a smaller mean acceleration has no reliable direction
#define LEAST_MG 500   // the smallest gravity that a channel is divided by

void ck_find_gravity(ck_gravity_t *gravity, const int16_t *means) {
  uint16_t size = (uint16_t)ck_length(means[CK_AX], means[CK_AY], means[CK_AZ]);
  for (uint8_t axis = 0; axis < 3; axis++) {
    int32_t fallen = axis == CK_AZ ? UNIT : 0;
    gravity->up[axis] =
        (int16_t)(size < FALLING_MG ? fallen : ck_divide((int32_t)means[axis] * UNIT, size));
  }
  gravity->size = size < LEAST_MG ? LEAST_MG : size;
}

// value / UNIT, rounded. An AVR shifts one bit at a time, but a shift by whole bytes is free.
CK_INLINE int32_t in_units(int32_t value) {
#ifdef __AVR__
  return ((value + UNIT / 2) >> 8) * 4 >> 8;
#else
  return (value + UNIT / 2) >> 14;
#endif
}

// Saturates a value. The first test passes nearly all of them, and needs no constant, for which a
// Cortex-M0+ has no register to spare in these loops.
CK_INLINE int16_t saturated(int32_t value) {
#ifndef __AVR__
  if (!CK_RARELY(((value >> 14) + 1) >> 1)) return (int16_t)value;
#endif
  return ck_clamp(value, INT16_MAX);
}

// Writes the component along gravity of the vector whose three axes start at `first`.
CK_FAST CK_NOINLINE static void project(const ck_window_t *window, uint8_t first,
                                        const int16_t *up, int16_t *to) {
  unsigned length = window->length;
  const int16_t *x = ck_window_axis(window, first), *y = x + length, *z = y + length;
  int up_x = up[0], up_y = up[1], up_z = up[2];
  CK_EACH_OFFSET(at, length) {
    int32_t along = in_units(ck_multiply(CK_AT(x, at), up_x) + ck_multiply(CK_AT(y, at), up_y) +
                             ck_multiply(CK_AT(z, at), up_z));
    CK_AT(to, at) = saturated(along);
  }
}

// Replaces each component along gravity with the length of what is left of the vector.
CK_FAST CK_NOINLINE static void reject(const ck_window_t *window, uint8_t first, const int16_t *up,
                                       int16_t *along) {
  unsigned length = window->length;
  const int16_t *x = ck_window_axis(window, first), *y = x + length, *z = y + length;
  int up_x = up[0], up_y = up[1], up_z = up[2];
  CK_EACH_OFFSET(at, length) {
    int size = CK_AT(along, at);
    CK_AT(along, at) = ck_length(CK_AT(x, at) - (int)in_units(ck_multiply(size, up_x)),
                                 CK_AT(y, at) - (int)in_units(ck_multiply(size, up_y)),
                                 CK_AT(z, at) - (int)in_units(ck_multiply(size, up_z)));
  }
}

// Each value times `scale` / 2048, less `offset`.
CK_FAST CK_NOINLINE static void rescale(int16_t *values, uint16_t count, uint16_t scale,
                                        int16_t offset) {
  int32_t bias = 1024 - (int32_t)offset * 2048;
  CK_EACH_OFFSET(at, count) {
    CK_AT(values, at) = saturated(((int32_t)CK_AT(values, at) * scale + bias) >> 11);
  }
}

static void acceleration(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                         const ck_gravity_t *gravity, bool across) {
  project(window, CK_AX, gravity->up, scratch);
  if (across) reject(window, CK_AX, gravity->up, scratch);
  rescale(scratch, window->length, (uint16_t)ck_divide(2048000, gravity->size), across ? 0 : 1000);
  ck_channel_fill(channel, window, scratch, window->length);
}

void ck_channel_vertical(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                         const ck_gravity_t *gravity) {
  acceleration(channel, window, scratch, gravity, false);
}

void ck_channel_horizontal(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                           const ck_gravity_t *gravity) {
  acceleration(channel, window, scratch, gravity, true);
}

void ck_channel_spin(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                     const ck_gravity_t *gravity) {
  project(window, CK_GX, gravity->up, scratch);
  ck_channel_fill(channel, window, scratch, window->length);
}

void ck_channel_sway(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                     const ck_gravity_t *gravity) {
  project(window, CK_GX, gravity->up, scratch);
  reject(window, CK_GX, gravity->up, scratch);
  ck_channel_fill(channel, window, scratch, window->length);
}

CK_FAST CK_NOINLINE static void jerk(ck_channel_t *channel, const ck_window_t *window,
                                     int16_t *scratch, uint16_t gravity_mg) {
  uint16_t length = window->length, count = (uint16_t)(length - 1);
  const int16_t *x = window->samples, *y = x + length, *z = y + length;
  for (int16_t *to = scratch, *end = scratch + count; to != end; to++, x++, y++, z++) {
    *to = ck_length(x[1] - x[0], y[1] - y[0], z[1] - z[0]);
  }
  int32_t scale = ck_divide(50 * (int32_t)2048 * window->sampling.rate_hz, gravity_mg);
  rescale(scratch, count, (uint16_t)scale, 0);
  ck_channel_fill(channel, window, scratch, count);
}

void ck_channel_jerk(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                     const ck_gravity_t *gravity) {
  jerk(channel, window, scratch, gravity->size);
}

void ck_channel_jerk_3d(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch) {
  jerk(channel, window, scratch, 1000);
}
