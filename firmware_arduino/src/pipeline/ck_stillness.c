#include "ck_stillness.h"

// The bound on each sample ends the loop early for a moving animal, and keeps the sums in 32 bits.
bool ck_is_still(const ck_window_t *window, uint8_t limit_mg) {
  int16_t farthest = (int16_t)(8 * limit_mg);
  uint32_t allowed = (uint32_t)limit_mg * window->length;
  for (uint8_t axis = CK_AX; axis <= CK_AZ; axis++) {
    const int16_t *values = ck_window_axis(window, axis);
    int32_t sum = 0;
    uint32_t squares = 0;
    for (uint16_t at = 1; at < window->length; at++) {
      int16_t offset = (int16_t)(values[at] - values[0]);
      if (offset > farthest || offset < -farthest) return false;
      sum += offset;
      squares += (uint16_t)(offset * offset);
    }
    if (squares * window->length - (uint32_t)(sum * sum) > allowed * allowed) return false;
  }
  return true;
}
