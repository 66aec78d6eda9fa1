// Telling a collar that lies on a shelf from one on a sleeping animal, which still stirs now and
// then. The generated rules count how many windows in a row are still.
#ifndef CK_STILLNESS_H
#define CK_STILLNESS_H

#include "ck_window.h"

// True if no axis of acceleration has a standard deviation above `limit_mg`, which is at most 20,
// or strays from its first sample by more than 8 times that.
bool ck_is_still(const ck_window_t *window, uint8_t limit_mg);

#endif
