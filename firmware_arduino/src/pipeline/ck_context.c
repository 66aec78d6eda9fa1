#include "ck_context.h"

#include "ck_math.h"

int16_t ck_level(int16_t value) { return ck_log2(ck_abs(value) + 2); }

int16_t ck_difference(int16_t one, int16_t two) { return ck_clamp((int32_t)one - two, INT16_MAX); }

int16_t ck_average(const ck_window_t *window, int16_t value, uint8_t windows, int16_t last) {
  if (window->earlier < windows) windows = (uint8_t)(window->earlier + 1);
  return (int16_t)(last + ck_divide((int32_t)value - last, windows));
}

int16_t ck_distance(int16_t x, int16_t y, int16_t z, int16_t from_x, int16_t from_y,
                    int16_t from_z) {
  return ck_length(ck_clamp((int32_t)x - from_x, INT16_MAX),
                   ck_clamp((int32_t)y - from_y, INT16_MAX),
                   ck_clamp((int32_t)z - from_z, INT16_MAX));
}
