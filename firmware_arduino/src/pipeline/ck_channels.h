// A channel is a series with one value for each sample of a window. It is either one of the
// sensor's axes, or is derived from them, as the magnitude is.
//
// A derived channel is written to `scratch`, which must hold the window's length in values and stay
// untouched while the channel is in use. Derived values saturate at 32767.
#ifndef CK_CHANNELS_H
#define CK_CHANNELS_H

#include "ck_window.h"

#define CK_NOT_COMPUTED INT16_MIN

typedef struct {
  const int16_t *values;
  uint16_t count;
  uint8_t rate_hz;
  int32_t sum;
  int16_t min, max;
  // The rest is a cache, which ck_statistics.c fills when a statistic first needs it. Until then
  // `gain` is 0 and `kurtosis` is CK_NOT_COMPUTED.
  uint16_t gain;
  int16_t centre;
  uint32_t squares;
  uint16_t spread;
  int16_t skewness, kurtosis;
} ck_channel_t;

// The mean of each of the first `axes` axes. The first three estimate gravity.
void ck_window_means(const ck_window_t *window, int16_t *means, uint8_t axes);

// Makes a channel of any values, such as those of a new feature.
void ck_channel_fill(ck_channel_t *channel, const ck_window_t *window, const int16_t *values,
                     uint16_t count);

void ck_channel_axis(ck_channel_t *channel, const ck_window_t *window, uint8_t axis);

// Copies an axis to `scratch`, so that a statistic can sort it without disturbing the window.
void ck_channel_copy_of_axis(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                             uint8_t axis);

// The length of the acceleration vector, and of the gyroscope's.
void ck_channel_magnitude(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch);
void ck_channel_gyro_magnitude(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch);

// |ax| + |ay| + |az|.
void ck_channel_area(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch);

// The magnitude and the area of the body's own movement, which is the acceleration minus its mean
// over the window. `means` comes from ck_window_means.
void ck_channel_body_magnitude(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                               const int16_t *means);
void ck_channel_body_area(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                          const int16_t *means);

#endif
