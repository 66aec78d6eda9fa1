#include "ck_stillness.h"

#include "ck_flash.h"

// The bound on each sample ends the loop early for a moving animal, and keeps the sums in 32 bits.
CK_FAST CK_NOINLINE static bool is_axis_still(const int16_t *values, uint16_t length,
                                              uint8_t limit_mg) {
  int first = *values, farthest = 8 * limit_mg;
  int32_t sum = 0;
  uint32_t squares = 0, allowed = (uint32_t)limit_mg * length;
  CK_EACH_OFFSET(at, length) {
    int offset = CK_AT(values, at) - first;
    if (CK_RARELY(offset > farthest || offset < -farthest)) return false;
    sum += offset;
    squares += (unsigned)offset * (unsigned)offset;
  }
  return squares * length - (uint32_t)(sum * sum) <= allowed * allowed;
}

bool ck_is_still(const ck_window_t *window, uint8_t limit_mg) {
  for (uint8_t axis = CK_AX; axis <= CK_AZ; axis++) {
    if (!is_axis_still(ck_window_axis(window, axis), window->length, limit_mg)) return false;
  }
  return true;
}
