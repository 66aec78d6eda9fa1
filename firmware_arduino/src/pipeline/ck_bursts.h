// Statistics that show a short burst of movement, such as a jump or a bark.
#ifndef CK_BURSTS_H
#define CK_BURSTS_H

#include "ck_statistics.h"

// The largest change of any acceleration axis from one sample to the next. It is cheap to compute,
// so a model can use it as a gate, and skip its other features when the window is quiet.
int16_t ck_jolt(const ck_window_t *window);

int16_t ck_range(const ck_channel_t *channel);
int16_t ck_rms(ck_channel_t *channel);

// The share of the values above or below `level`, in thousandths, and the longest unbroken run
// above it, in milliseconds.
int16_t ck_share_above(const ck_channel_t *channel, int16_t level);
int16_t ck_share_below(const ck_channel_t *channel, int16_t level);
int16_t ck_run_above(const ck_channel_t *channel, int16_t level);

// The share of consecutive pairs of values that cross the mean, in thousandths.
int16_t ck_crossings(const ck_channel_t *channel);

// The highest autocorrelation at any lag from 125 ms to 1 s, in ten-thousandths. `work` is a buffer
// of twice ck_spectrum_size(window length) values.
int16_t ck_peakiness(ck_channel_t *channel, int32_t *work);

// A percentile, and the interquartile range. `scratch` must be the buffer that holds the channel's
// values. These sort it in place, so call them after the channel's other statistics.
int16_t ck_percentile(const ck_channel_t *channel, int16_t *scratch, uint8_t percent);
int16_t ck_iqr(const ck_channel_t *channel, int16_t *scratch);

#endif
