// Statistics for short events. `work` has room for twice ck_spectrum_size of the window's length.
#ifndef CK_BURSTS_H
#define CK_BURSTS_H

#include "ck_statistics.h"

// The largest change of any acceleration axis from one sample to the next. It is cheap, and so
// decides whether the rest are worth working out.
int16_t ck_jolt(const ck_window_t *window);

int16_t ck_range(const ck_channel_t *channel);
int16_t ck_rms(ck_channel_t *channel);

// Shares are in thousandths, and a run is in milliseconds.
int16_t ck_share_above(const ck_channel_t *channel, int16_t level);
int16_t ck_share_below(const ck_channel_t *channel, int16_t level);
int16_t ck_run_above(const ck_channel_t *channel, int16_t level);

// The share of steps that cross the mean.
int16_t ck_crossings(const ck_channel_t *channel);

// The highest autocorrelation at any lag from 125 ms to 1 s, in ten-thousandths.
int16_t ck_peakiness(ck_channel_t *channel, int32_t *work);

// These sort `scratch`, which holds the channel, so they come after all others.
int16_t ck_percentile(const ck_channel_t *channel, int16_t *scratch, uint8_t percent);
int16_t ck_iqr(const ck_channel_t *channel, int16_t *scratch);

#endif
