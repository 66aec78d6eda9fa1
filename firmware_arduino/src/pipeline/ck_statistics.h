// Statistics of a channel. They may be called in any order, but it is quickest to call skewness or
// kurtosis first, since their pass over the values also yields the standard deviation. Statistics
// that divide by the standard deviation are 0 for a constant channel.
#ifndef CK_STATISTICS_H
#define CK_STATISTICS_H

#include "ck_channels.h"

// In the channel's own unit.
int16_t ck_mean(const ck_channel_t *channel);
static inline int16_t ck_min(const ck_channel_t *channel) { return channel->min; }
static inline int16_t ck_max(const ck_channel_t *channel) { return channel->max; }
int16_t ck_std(ck_channel_t *channel);

int16_t ck_skewness(ck_channel_t *channel);                    // thousandths
int16_t ck_kurtosis(ck_channel_t *channel);                    // excess kurtosis, in hundredths
int16_t ck_correlation(ck_channel_t *one, ck_channel_t *two);  // thousandths

// The sum of each deviation times the one `lag` samples later, over the sum of their squares.
int16_t ck_autocorrelation(ck_channel_t *channel, uint8_t lag);  // ten-thousandths

// The same in half the time, for several lags of one channel. ck_keep_deviations replaces the
// channel's `values` with their deviations, so only ck_kept_autocorrelation may follow it.
void ck_keep_deviations(ck_channel_t *channel, int16_t *values);
int16_t ck_kept_autocorrelation(const ck_channel_t *channel, uint8_t lag);

// Peaks that rise more than 0.08 g above the mean, in hundredths of a peak per second.
int16_t ck_peak_rate(const ck_channel_t *channel);

// Helpers for the statistics in other files. ck_deviations writes the deviations from the mean,
// stretched or shrunk to 12 bits. ck_ratio_to_squares divides a sum of products of those deviations
// by the sum of their squares, and gives the result in ten-thousandths.
void ck_deviations(ck_channel_t *channel, int32_t *deviations);
int16_t ck_ratio_to_squares(const ck_channel_t *channel, int32_t sum);

#endif
