#include "ck_window.h"

#include "ck_flash.h"

CK_FAST CK_NOINLINE static void slide(ck_window_t *window) {
  int kept = (int)(window->length - window->step);
  for (uint8_t axis = 0; axis < window->sampling.axes; axis++) {
    int16_t *end = ck_window_axis(window, axis) + kept;
    const int16_t *from = end + window->step;
    for (int at = -2 * kept; at; at += 2) CK_AT(end, at) = CK_AT(from, at);
  }
  window->filled = (uint16_t)kept;
  if (window->earlier < UINT8_MAX) window->earlier++;
}

CK_UNROLLED CK_NOINLINE bool ck_window_add(ck_window_t *window, const int16_t *sample) {
  unsigned length = window->length;
  if (window->filled == length) slide(window);
  int16_t *to = window->samples + window->filled;
  int limit = window->sampling.accel_range_g * 1000;
  for (uint8_t axis = 0; axis < CK_MAX_AXES; axis++, to += length) {
    if (axis == CK_GX) {
      if (window->sampling.axes == 3) break;
      limit = (int)window->sampling.gyro_range_dps * 10;
    }
    int value = sample[axis];
    *to = (int16_t)(value > limit ? limit : value < -limit ? -limit : value);
  }
  return ++window->filled == length;
}

void ck_window_restart(ck_window_t *window) {
  window->filled = 0;
  window->earlier = 0;
}
