// A channel is one number for each sample of a window: an axis, or something made from the axes.
//
// Made channels are written to `scratch`, which has room for the window's length and must stay
// untouched while the channel is in use. They saturate at 32767.
#ifndef CK_CHANNELS_H
#define CK_CHANNELS_H

#include "ck_window.h"

#define CK_NOT_YET INT16_MIN

typedef struct {
  const int16_t *values;
  uint16_t count;
  uint8_t rate_hz;
  int32_t sum;
  int16_t min, max;
  // The statistics fill in the rest when they first need it. Until then the gain is 0, and the
  // kurtosis is CK_NOT_YET.
  uint16_t gain;
  int16_t centre;
  uint32_t squares;
  uint16_t spread;
  int16_t skewness, kurtosis;
} ck_channel_t;

// Makes a channel of any values, such as those of a new feature.
void ck_channel_fill(ck_channel_t *channel, const ck_window_t *window, const int16_t *values,
                     uint16_t count);

void ck_channel_axis(ck_channel_t *channel, const ck_window_t *window, uint8_t axis);

// For a statistic that sorts its channel, which must not disturb the window.
void ck_channel_copy_of_axis(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                             uint8_t axis);

// The length of the acceleration, and of the rotation.
void ck_channel_magnitude(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch);
void ck_channel_gyro_magnitude(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch);

// |ax| + |ay| + |az|.
void ck_channel_area(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch);

// The same two for the body's own movement: the acceleration less its mean over the window.
void ck_channel_body_magnitude(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                               const int16_t *means);
void ck_channel_body_area(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                          const int16_t *means);

#endif
