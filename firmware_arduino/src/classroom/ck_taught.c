#include "ck_taught.h"

#include "../pipeline/ck_math.h"

#define DOUBLING 32         // the lead that doubles the odds, in 256ths of a squared spread
#define TOO_FAR 0x20000000  // the distance given to an activity with no examples, so it never wins

void ck_taught_learn(ck_taught_t *taught, uint8_t activity, const int16_t *features) {
  ck_examples_t *examples = &taught->examples;
  if (examples->counts[activity] == UINT16_MAX) return;
  examples->counts[activity]++;
  for (uint8_t k = 0; k < taught->features; k++) {
    int16_t value = ck_clamp(features[k], INT16_MAX);
    examples->sums[activity][k] += value;
    examples->squares[k] += ck_square(value);
  }
}

static int16_t within_64_spreads(int32_t value) { return ck_clamp(value, INT16_MAX / 2); }

void ck_taught_prepare(ck_taught_t *taught) {
  const ck_examples_t *examples = &taught->examples;
  for (uint8_t k = 0; k < taught->features; k++) {
    int64_t sum = 0, count = 0;
    for (uint8_t a = 0; a < taught->activities; a++) {
      sum += examples->sums[a][k];
      count += examples->counts[a];
    }
    if (!count) return;
    int64_t mean = sum / count;
    int64_t variance = ((int64_t)examples->squares[k] - mean * (2 * sum - mean * count)) / count;
    int16_t spread = ck_clamp(ck_sqrt((uint32_t)variance), INT16_MAX);
    if (spread < taught->least_spreads[k]) spread = taught->least_spreads[k];
    taught->means[k] = (int16_t)mean;
    taught->spreads[k] = spread;
    for (uint8_t a = 0; a < taught->activities; a++) {
      int64_t own = examples->counts[a];
      int64_t offset = own ? (examples->sums[a][k] - mean * own) * 256 / own : 0;
      taught->centroids[a][k] = within_64_spreads(ck_divide((int32_t)offset, spread));
    }
  }
}

uint8_t ck_taught_known(const ck_taught_t *taught) {
  uint8_t known = 0;
  for (uint8_t a = 0; a < taught->activities; a++) {
    if (taught->examples.counts[a]) known++;
  }
  return known;
}

ck_answer_t ck_taught_classify(const ck_taught_t *taught, const int16_t *features) {
  if (ck_taught_known(taught) < 2) return (ck_answer_t){taught->activities, 0};
  int32_t scores[CK_MAX_ACTIVITIES];
  for (uint8_t a = 0; a < CK_MAX_ACTIVITIES; a++) {
    scores[a] = taught->examples.counts[a] ? 0 : -TOO_FAR;
  }
  for (uint8_t k = 0; k < taught->features; k++) {
    int32_t offset = ((int32_t)features[k] - taught->means[k]) * 256;
    int16_t scaled = within_64_spreads(ck_divide(offset, taught->spreads[k]));
    for (uint8_t a = 0; a < taught->activities; a++) {
      scores[a] -= (int32_t)((ck_square((int16_t)(scaled - taught->centroids[a][k])) + 128) >> 8);
    }
  }
  return ck_decide_by_odds(scores, taught->activities, DOUBLING);
}
