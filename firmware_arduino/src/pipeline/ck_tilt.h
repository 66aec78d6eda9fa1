// How far an axis (CK_AX, CK_AY or CK_AZ) points above the horizontal, from ck_window_means.
#ifndef CK_TILT_H
#define CK_TILT_H

#include "ck_window.h"

// From gravity alone, in hundredths of a degree.
int16_t ck_tilt(const int16_t *means, uint8_t axis);

// How far the gyroscope says that the tilt changed during the window, in tenths of a degree.
int16_t ck_gyro_tilt(const ck_window_t *window, const int16_t *means, uint8_t axis);

// A complementary filter of the two, in hundredths of a degree. It advances `last`, its result for
// the previous window, by the gyroscope's rotation, then moves a quarter of the way to the tilt
// that gravity gives. It starts afresh after a gap.
int16_t ck_complementary_tilt(const ck_window_t *window, const int16_t *means, uint8_t axis,
                              int16_t last);

#endif
