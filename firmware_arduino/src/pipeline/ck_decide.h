// Turns features into an answer: a label and a confidence. Every kind of model gives each class a
// score. The highest score wins, and a tie goes to the first class.
#ifndef CK_DECIDE_H
#define CK_DECIDE_H

#include <stdint.h>

#define CK_MAX_LABELS 33  // 32 classes, and the `off` that a long stillness gives

typedef struct {
  uint8_t label;
  uint16_t confidence;  // thousandths
} ck_answer_t;

typedef struct {
  int16_t score;
  uint8_t label;
} ck_leaf_t;

// Adds a tree's leaf, which is in flash, to the scores.
void ck_add_leaf(int32_t *scores, const ck_leaf_t *leaf);

// Nearest-centroid scoring. Subtracts from each class's score the squared distance to its centroid,
// in 256ths of a spread squared.
//
// `table` is in flash, and has a row for each feature. A row starts with an offset, a multiplier
// and a divisor, which scale the feature to 256ths of its spread. Then comes that feature's value
// in each class's centroid, in the same units.
void ck_score_centroids(int32_t *scores, uint8_t classes, const int16_t *features, uint8_t count,
                        const int16_t *table);

// Exponential smoothing. Moves each value in `smoothed` 1 / 2^shift of the way to the new score,
// and stores the result in both arrays.
void ck_smooth(int32_t *scores, int32_t *smoothed, uint8_t classes, uint8_t shift);

// Keeps the same kind of average in `settled`, but gives more weight to the first few windows after
// a gap. `earlier` is the number of those so far. Returns the class with the highest average.
uint8_t ck_settle(const int32_t *scores, int32_t *settled, uint8_t classes, uint8_t shift,
                  uint8_t earlier);

// Picks the winner when the scores are votes. The confidence is its share of `total`.
ck_answer_t ck_decide_by_share(const int32_t *scores, uint8_t classes, int32_t total);

// Picks the winner when the scores are log odds. A class whose score leads another's by `doubling`
// is twice as likely.
ck_answer_t ck_decide_by_odds(const int32_t *scores, uint8_t classes, int32_t doubling);

#endif
