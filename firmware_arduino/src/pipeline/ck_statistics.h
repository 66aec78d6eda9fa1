// Statistics of a channel. They may be called in any order, but skewness or kurtosis is best first,
// since one pass then serves all. Those that divide by the standard deviation are 0 for a constant
// channel.
#ifndef CK_STATISTICS_H
#define CK_STATISTICS_H

#include "ck_channels.h"

// In the channel's own unit.
int16_t ck_mean(const ck_channel_t *channel);
static inline int16_t ck_min(const ck_channel_t *channel) { return channel->min; }
static inline int16_t ck_max(const ck_channel_t *channel) { return channel->max; }
int16_t ck_std(ck_channel_t *channel);

int16_t ck_skewness(ck_channel_t *channel);                    // thousandths
int16_t ck_kurtosis(ck_channel_t *channel);                    // hundredths, less the normal's 3
int16_t ck_correlation(ck_channel_t *one, ck_channel_t *two);  // thousandths

// The sum of each deviation times the one `lag` samples later, over the sum of their squares.
int16_t ck_autocorrelation(ck_channel_t *channel, uint8_t lag);  // ten-thousandths

// Peaks that rise more than 0.08 g above the mean, in hundredths of a peak per second.
int16_t ck_peak_rate(const ck_channel_t *channel);

// For other statistics: the deviations from the mean, stretched or shrunk to 12 bits; and a sum of
// their products as ten-thousandths of the sum of their squares.
void ck_deviations(ck_channel_t *channel, int32_t *deviations);
int16_t ck_of_squares(const ck_channel_t *channel, int32_t sum);

#endif
