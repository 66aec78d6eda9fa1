#include "ck_window.h"

#include "ck_flash.h"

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

CK_FAST CK_NOINLINE bool ck_window_add(ck_window_t *window, const int16_t *sample) {
  uint16_t length = window->length;
  if (window->filled == length) slide(window);
  int16_t *to = window->samples + window->filled;
  int16_t limit = (int16_t)(window->sampling.accel_range_g * 1000);
  for (uint8_t axis = 0, axes = window->sampling.axes; axis < axes; axis++, to += length) {
    if (axis == CK_GX) limit = (int16_t)(window->sampling.gyro_range_dps * 10);
    int16_t value = *sample++;
    *to = value > limit ? limit : value < -limit ? (int16_t)-limit : value;
  }
  return ++window->filled == length;
}

void ck_window_restart(ck_window_t *window) {
  window->filled = 0;
  window->earlier = 0;
}
