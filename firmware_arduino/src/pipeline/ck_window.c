#include "ck_window.h"

#include "ck_flash.h"
#include "ck_math.h"

CK_FAST CK_NOINLINE static void slide(ck_window_t *window) {
  uint16_t kept = (uint16_t)(window->length - window->step);
  for (uint8_t axis = 0; axis < window->sampling.axes; axis++) {
    int16_t *to = ck_window_axis(window, axis);
    const int16_t *from = to + window->step;
    for (const int16_t *end = to + kept; to != end;) *to++ = *from++;
  }
  window->filled = kept;
  if (window->earlier < UINT8_MAX) window->earlier++;
}

CK_INLINE int16_t clamp(int16_t value, int16_t low, int16_t high) {
  return value > high ? high : value < low ? low : value;
}

CK_INLINE void add_three(int16_t *to, uint16_t length, const int16_t *sample, int16_t limit) {
  int16_t low = (int16_t)-limit;
  *to = clamp(sample[0], low, limit);
  *(to += length) = clamp(sample[1], low, limit);
  to[length] = clamp(sample[2], low, limit);
}

CK_FAST CK_NOINLINE static void add_gyro(const ck_window_t *window, const int16_t *sample) {
  add_three(ck_window_axis(window, CK_GX) + window->filled, window->length, sample + CK_GX,
            (int16_t)(window->sampling.gyro_range_dps * 10));
}

CK_FAST CK_NOINLINE bool ck_window_add(ck_window_t *window, const int16_t *sample) {
  if (window->filled == window->length) slide(window);
  if (window->sampling.axes > CK_GX) add_gyro(window, sample);
  add_three(window->samples + window->filled, window->length, sample,
            (int16_t)(window->sampling.accel_range_g * 1000));
  return ++window->filled == window->length;
}

void ck_window_restart(ck_window_t *window) {
  window->filled = 0;
  window->earlier = 0;
}

CK_FAST void ck_window_means(const ck_window_t *window, int16_t *means) {
  const int16_t *value = window->samples;
  for (uint8_t axis = 0; axis < window->sampling.axes; axis++) {
    int32_t sum = 0;
    for (const int16_t *end = value + window->length; value != end;) sum += *value++;
    means[axis] = (int16_t)ck_divide(sum, window->length);
  }
}
