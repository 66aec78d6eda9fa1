#include "ck_channels.h"

#include "ck_flash.h"
#include "ck_math.h"

CK_FAST void ck_window_means(const ck_window_t *window, int16_t *means, uint8_t axes) {
  for (uint8_t axis = 0; axis < axes; axis++) {
    const int16_t *values = ck_window_axis(window, axis);
    int32_t sum = 0;
    CK_EACH_OFFSET(at, window->length) sum += CK_AT(values, at);
    means[axis] = (int16_t)ck_divide(sum, window->length);
  }
}

CK_FAST void ck_channel_fill(ck_channel_t *channel, const ck_window_t *window,
                             const int16_t *values, uint16_t count) {
  int min = *values, max = min;
  int32_t sum = 0;
  CK_EACH_OFFSET(at, count) {
    int value = CK_AT(values, at);
    sum += value;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  channel->values = values;
  channel->count = count;
  channel->rate_hz = window->sampling.rate_hz;
  channel->sum = sum;
  channel->min = (int16_t)min;
  channel->max = (int16_t)max;
  channel->gain = 0;
  channel->kurtosis = CK_NOT_COMPUTED;
}

void ck_channel_axis(ck_channel_t *channel, const ck_window_t *window, uint8_t axis) {
  ck_channel_fill(channel, window, ck_window_axis(window, axis), window->length);
}

void ck_channel_copy_of_axis(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                             uint8_t axis) {
  const int16_t *from = ck_window_axis(window, axis);
  for (uint16_t i = 0; i < window->length; i++) scratch[i] = from[i];
  ck_channel_fill(channel, window, scratch, window->length);
}

// The length of the vector whose three axes start at `first`.
CK_FAST CK_NOINLINE static void magnitude(ck_channel_t *channel, const ck_window_t *window,
                                          int16_t *scratch, uint8_t first) {
  const int16_t *x = ck_window_axis(window, first), *y = x + window->length;
  const int16_t *z = y + window->length;
  for (int16_t *to = scratch, *end = scratch + window->length; to != end; to++) {
    *to = ck_length(*x++, *y++, *z++);
  }
  ck_channel_fill(channel, window, scratch, window->length);
}

void ck_channel_magnitude(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch) {
  magnitude(channel, window, scratch, CK_AX);
}

void ck_channel_gyro_magnitude(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch) {
  magnitude(channel, window, scratch, CK_GX);
}

// Samples are within 16 g, so each difference fits 16 bits.
CK_FAST CK_NOINLINE void ck_channel_body_magnitude(ck_channel_t *channel, const ck_window_t *window,
                                                   int16_t *scratch, const int16_t *means) {
  const int16_t *x = ck_window_axis(window, CK_AX);
  const int16_t *y = ck_window_axis(window, CK_AY);
  const int16_t *z = ck_window_axis(window, CK_AZ);
  for (int16_t *to = scratch, *end = scratch + window->length; to != end; to++) {
    *to = ck_length((int16_t)(*x++ - means[CK_AX]), (int16_t)(*y++ - means[CK_AY]),
                    (int16_t)(*z++ - means[CK_AZ]));
  }
  ck_channel_fill(channel, window, scratch, window->length);
}

// Each difference is within 32 g, so that an `int` of 16 bits holds it.
CK_INLINE unsigned distance(int one, int two) {
  return (unsigned)(one > two ? one - two : two - one);
}

CK_FAST void ck_channel_body_area(ck_channel_t *channel, const ck_window_t *window,
                                  int16_t *scratch, const int16_t *means) {
  const int16_t *x = window->samples, *y = x + window->length, *z = y + window->length;
  int mean_x = means[CK_AX], mean_y = means[CK_AY], mean_z = means[CK_AZ];
  for (int16_t *to = scratch, *end = scratch + window->length; to != end; to++) {
    unsigned area = distance(*x++, mean_x) + distance(*y++, mean_y);
    if (area < INT16_MAX) area += distance(*z, mean_z);
    z++;
    *to = (int16_t)(area < INT16_MAX ? area : INT16_MAX);
  }
  ck_channel_fill(channel, window, scratch, window->length);
}

void ck_channel_area(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch) {
  static const int16_t origin[3] = {0, 0, 0};
  ck_channel_body_area(channel, window, scratch, origin);
}
