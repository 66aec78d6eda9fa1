// Fourth powers of full-scale samples overflow even 64 bits, and those of a sleeping cat drown in
// rounding. So the moments are taken of deviations that have been stretched or shrunk to 12 bits.
// The mean square of those is at most 2^22, and 256 of them sum to 2^30.
#include "ck_statistics.h"

#include "ck_math.h"

#define PEAK_HEIGHT_MG 80

// A deviation is ((value - min) * gain >> 4) - centre, where the product fits 16 bits unsigned.
// Its terms are copied out of the channel, so that a loop can keep them in registers.
#ifdef __AVR__
typedef struct {
  uint16_t gain, min;
  int16_t centre;
} stretch_t;

CK_INLINE stretch_t stretch_of(const ck_channel_t *channel) {
  return (stretch_t){channel->gain, (uint16_t)channel->min, channel->centre};
}

CK_INLINE int deviation(stretch_t stretch, int16_t value) {
  uint16_t stretched = ((uint16_t)value - stretch.min) * stretch.gain;
  // Shifts right by 4 by swapping nibbles. When optimising for size, the compiler would use a loop.
  __asm__("swap %A0 \n swap %B0 \n andi %A0, 15 \n eor %A0, %B0 \n andi %B0, 15 \n eor %A0, %B0"
          : "+d"(stretched));
  return (int)stretched - stretch.centre;
}

#define PRODUCT(one, two) ck_multiply(one, two)
#define SQUARE(value) ck_square(value)
#else
// With 32 bits to work in, the two subtractions become one.
typedef struct {
  uint32_t gain, offset;
} stretch_t;

CK_INLINE stretch_t stretch_of(const ck_channel_t *channel) {
  uint32_t offset = (uint32_t)channel->min * channel->gain + 16u * (uint32_t)channel->centre;
  return (stretch_t){channel->gain, offset};
}

CK_INLINE int deviation(stretch_t stretch, int16_t value) {
  return (int32_t)((uint32_t)value * stretch.gain - stretch.offset) >> 4;
}

#define PRODUCT(one, two) ((one) * (two))
#define SQUARE(value) (uint32_t)((value) * (value))
#endif

static void find_stretch(ck_channel_t *channel) {
  uint16_t span = (uint16_t)((uint16_t)channel->max - (uint16_t)channel->min);
  channel->gain = (uint16_t)(span ? UINT16_MAX / span : 1);
  uint32_t above_min = (uint32_t)(channel->sum - (int32_t)channel->min * channel->count);
  channel->centre = (int16_t)(ck_quotient(above_min * channel->gain, channel->count) >> 4);
}

// Returns the variance of the deviations.
static uint32_t set_squares(ck_channel_t *channel, uint32_t squares) {
  uint32_t variance = squares / channel->count;
  channel->squares = squares;
  channel->spread = ck_sqrt(variance << 8);  // the standard deviation times gain
  return variance;
}

CK_FAST CK_NOINLINE static void sum_squares(ck_channel_t *channel) {
  find_stretch(channel);
  stretch_t stretch = stretch_of(channel);
  uint32_t squares = 0;
  const int16_t *values = channel->values;
  CK_EACH_OFFSET(at, channel->count) {
    int value = deviation(stretch, CK_AT(values, at));
    squares += SQUARE(value);
  }
  set_squares(channel, squares);
}

CK_LOOP_INLINE void measure_spread(ck_channel_t *channel) {
  if (!channel->gain) sum_squares(channel);
}

// part / whole in units of 1 / CK_ONE, keeping the sign.
CK_LOOP_INLINE int32_t signed_fraction(int32_t part, uint32_t whole) {
  int32_t size = ck_fraction(ck_abs(part), whole);
  return part < 0 ? -size : size;
}

int16_t ck_mean(const ck_channel_t *channel) {
  return (int16_t)ck_divide(channel->sum, channel->count);
}

int16_t ck_std(ck_channel_t *channel) {
  measure_spread(channel);
  return ck_clamp(ck_divide(channel->spread, channel->gain), INT16_MAX);
}

// Computes skewness and kurtosis. The same pass also yields the standard deviation.
CK_FAST CK_NOINLINE static void measure_shape(ck_channel_t *channel) {
  if (!channel->gain) find_stretch(channel);
  stretch_t stretch = stretch_of(channel);
  uint32_t squares = 0, fourths = 0;
  int32_t cubes = 0;
  const int16_t *values = channel->values;
  CK_EACH_OFFSET(at, channel->count) {
    int value = deviation(stretch, CK_AT(values, at));
    uint32_t square = SQUARE(value);
    squares += square;
#ifdef __AVR__
    int small = (int)((square + 2048) << 4 >> 16);  // a shift of 16 costs nothing
#else
    int small = (int)((square + 2048) >> 12);
#endif
    cubes += PRODUCT(small, value);
    fourths += SQUARE(small);
  }
  int32_t variance = (int32_t)set_squares(channel, squares);
  channel->skewness = channel->kurtosis = 0;
  if (!channel->spread) return;
  channel->skewness = (int16_t)ck_divide(2000 * signed_fraction(cubes, squares), channel->spread);
  int32_t ratio = ck_fraction(fourths, squares);
  channel->kurtosis = (int16_t)(ck_divide(51200 * ratio, variance) - 300);
}

int16_t ck_skewness(ck_channel_t *channel) {
  if (channel->kurtosis == CK_NOT_COMPUTED) measure_shape(channel);
  return channel->skewness;
}

int16_t ck_kurtosis(ck_channel_t *channel) {
  if (channel->kurtosis == CK_NOT_COMPUTED) measure_shape(channel);
  return channel->kurtosis;
}

// The sum of one channel's deviations times the other's, `lag` samples later.
CK_FAST CK_NOINLINE static int32_t products(const ck_channel_t *one, const ck_channel_t *two,
                                            uint8_t lag) {
  stretch_t first = stretch_of(one), second = stretch_of(two);
  int32_t sum = 0;
  if (lag >= two->count) return 0;
  const int16_t *earlier = one->values, *later = two->values + lag;
  CK_EACH_OFFSET(at, one->count - lag) {
    sum += PRODUCT(deviation(first, CK_AT(earlier, at)), deviation(second, CK_AT(later, at)));
  }
  return sum;
}

int16_t ck_correlation(ck_channel_t *one, ck_channel_t *two) {
  measure_spread(one);
  measure_spread(two);
  if (!one->spread || !two->spread) return 0;
  int32_t covariance = ck_divide(products(one, two, 0), one->count) * 256;
  int32_t ratio = signed_fraction(covariance, (uint32_t)one->spread * two->spread);
  return ck_fraction_to_steps(ratio, 1000);
}

void ck_deviations(ck_channel_t *channel, int32_t *deviations) {
  measure_spread(channel);
  stretch_t stretch = stretch_of(channel);
  for (const int16_t *at = channel->values, *end = at + channel->count; at != end; at++) {
    *deviations++ = deviation(stretch, *at);
  }
}

int16_t ck_ratio_to_squares(const ck_channel_t *channel, int32_t sum) {
  return channel->squares ? ck_fraction_to_steps(signed_fraction(sum, channel->squares), 10000) : 0;
}

int16_t ck_autocorrelation(ck_channel_t *channel, uint8_t lag) {
  measure_spread(channel);
  return ck_ratio_to_squares(channel, products(channel, channel, lag));
}

CK_FAST void ck_keep_deviations(ck_channel_t *channel, int16_t *values) {
  measure_spread(channel);
  stretch_t stretch = stretch_of(channel);
  CK_EACH_OFFSET(at, channel->count) {
    CK_AT(values, at) = (int16_t)deviation(stretch, CK_AT(values, at));
  }
}

CK_FAST int16_t ck_kept_autocorrelation(const ck_channel_t *channel, uint8_t lag) {
  if (lag >= channel->count) return 0;
  const int16_t *earlier = channel->values, *later = earlier + lag;
  int32_t sum = 0;
  CK_EACH_OFFSET(at, channel->count - lag) sum += PRODUCT(CK_AT(earlier, at), CK_AT(later, at));
  return ck_ratio_to_squares(channel, sum);
}

int16_t ck_peak_rate(const ck_channel_t *channel) {
  int16_t height = ck_clamp((int32_t)ck_mean(channel) + PEAK_HEIGHT_MG, INT16_MAX);
  uint8_t peaks = 0;
  const int16_t *last = channel->values + channel->count - 1;
  for (const int16_t *at = channel->values + 1; at < last; at++) {
    if (*at > height && *at > at[-1] && *at >= at[1]) peaks++;
  }
  return (int16_t)ck_divide((int32_t)peaks * 100 * channel->rate_hz, channel->count);
}
