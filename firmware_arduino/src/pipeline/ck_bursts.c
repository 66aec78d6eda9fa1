#include "ck_bursts.h"

#include "ck_math.h"

CK_FAST int16_t ck_jolt(const ck_window_t *window) {
  uint16_t most = 0;
  for (uint8_t axis = 0; axis < 3; axis++) {
    const int16_t *at = ck_window_axis(window, axis);
    for (const int16_t *last = at + window->length - 1; at != last; at++) {
      uint16_t change = (uint16_t)(at[1] > at[0] ? at[1] - at[0] : at[0] - at[1]);
      if (change > most) most = change;
    }
  }
  return (int16_t)most;
}

int16_t ck_range(const ck_channel_t *channel) {
  return ck_clamp((int32_t)channel->max - channel->min, INT16_MAX);
}

int16_t ck_rms(ck_channel_t *channel) { return ck_length(ck_mean(channel), ck_std(channel), 0); }

static int16_t count_above(const ck_channel_t *channel, int16_t level) {
  int16_t above = 0;
  for (const int16_t *at = channel->values, *end = at + channel->count; at != end; at++) {
    if (*at > level) above++;
  }
  return above;
}

int16_t ck_share_above(const ck_channel_t *channel, int16_t level) {
  return (int16_t)ck_divide((int32_t)count_above(channel, level) * 1000, channel->count);
}

int16_t ck_share_below(const ck_channel_t *channel, int16_t level) {
  int32_t below = (int32_t)channel->count - count_above(channel, (int16_t)(level - 1));
  return (int16_t)ck_divide(below * 1000, channel->count);
}

int16_t ck_run_above(const ck_channel_t *channel, int16_t level) {
  uint16_t run = 0, longest = 0;
  for (const int16_t *at = channel->values, *end = at + channel->count; at != end; at++) {
    run = (uint16_t)(*at > level ? run + 1 : 0);
    if (run > longest) longest = run;
  }
  return ck_clamp(ck_divide((int32_t)longest * 1000, channel->rate_hz), INT16_MAX);
}

int16_t ck_crossings(const ck_channel_t *channel) {
  // A whole number lies above the mean exactly when it lies above the mean rounded down.
  int16_t mean = ck_mean(channel);
  if ((int32_t)mean * channel->count > channel->sum) mean--;
  int32_t crossings = 0;
  for (const int16_t *at = channel->values, *last = at + channel->count - 1; at != last; at++) {
    if ((at[0] > mean) != (at[1] > mean)) crossings += 1000;
  }
  return (int16_t)ck_divide(crossings, channel->count - 1);
}

CK_FAST int16_t ck_peakiness(ck_channel_t *channel, int32_t *work) {
  ck_deviations(channel, work);
  const int32_t *end = work + channel->count;
  int32_t best = 0;
  for (uint16_t lag = (uint16_t)((channel->rate_hz + 7) / 8);
       lag <= channel->rate_hz && lag < channel->count; lag++) {
    int32_t products = 0;
    const int32_t *one = work, *two = work + lag;
    for (unsigned odd = (unsigned)(end - two) % 4; odd; odd--) products += *one++ * *two++;
    for (; two != end; one += 4, two += 4) {
      products += one[0] * two[0] + one[1] * two[1] + one[2] * two[2] + one[3] * two[3];
    }
    if (products > best) best = products;
  }
  return ck_ratio_to_squares(channel, best);
}

// Shell sort, which has no slow worst case for so few values. A channel that is already sorted, as
// for a second percentile, costs only the first check.
CK_FAST static void sort(int16_t *values, uint16_t count) {
  static const uint8_t gaps[] = {57, 23, 10, 4, 1};
  const int16_t *end = values + count, *in_order = values + 1;
  while (in_order != end && in_order[-1] <= *in_order) in_order++;
  for (uint8_t pass = 0; in_order != end && pass < sizeof gaps; pass++) {
    unsigned gap = gaps[pass];
    if (gap >= count) continue;
    const int16_t *lowest = values + gap;
    for (int16_t *next = values + gap; next != end; next++) {
      int16_t value = *next, *at = next;
      for (; at >= lowest && *(at - gap) > value; at -= gap) *at = *(at - gap);
      *at = value;
    }
  }
}

// Interpolates between the two values on either side of the percentile.
static int16_t percentile_of_sorted(const int16_t *values, uint16_t count, uint8_t percent) {
  uint16_t place = (uint16_t)((count - 1) * percent);
  values += place / 100;
  return (int16_t)(values[0] + ck_divide(((int32_t)values[1] - values[0]) * (place % 100), 100));
}

int16_t ck_percentile(const ck_channel_t *channel, int16_t *scratch, uint8_t percent) {
  sort(scratch, channel->count);
  return percentile_of_sorted(scratch, channel->count, percent);
}

int16_t ck_iqr(const ck_channel_t *channel, int16_t *scratch) {
  int32_t upper = ck_percentile(channel, scratch, 75);
  return ck_clamp(upper - percentile_of_sorted(scratch, channel->count, 25), INT16_MAX);
}
