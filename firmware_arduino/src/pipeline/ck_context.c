#include "ck_context.h"

#include "ck_math.h"

int16_t ck_level(int16_t value) { return ck_log2(ck_abs(value) + 2); }

int16_t ck_difference(int16_t one, int16_t two) { return ck_clamp((int32_t)one - two, INT16_MAX); }

CK_FAST int16_t ck_average(const ck_window_t *window, int16_t value, uint8_t windows,
                           int16_t last) {
  int32_t change = (int32_t)value - last;
  if (window->earlier < windows) windows = (uint8_t)(window->earlier + 1);
#ifndef __AVR__
  // Nearly all averages are over 4 or 32 windows, and a shift is far quicker than a division.
  int32_t down = change < 0;  // rounds halves away from zero
  if (windows == 4) return (int16_t)(last + ((change + 2 - down) >> 2));
  if (windows == 32) return (int16_t)(last + ((change + 16 - down) >> 5));
#endif
  return (int16_t)(last + ck_divide(change, windows));
}

int16_t ck_distance(int16_t x, int16_t y, int16_t z, int16_t from_x, int16_t from_y,
                    int16_t from_z) {
  return ck_length(ck_clamp((int32_t)x - from_x, INT16_MAX),
                   ck_clamp((int32_t)y - from_y, INT16_MAX),
                   ck_clamp((int32_t)z - from_z, INT16_MAX));
}
