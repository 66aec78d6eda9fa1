// From features to an answer. Every kind of model gives each class a score; the highest wins, and
// of equal scores the first.
#ifndef CK_DECIDE_H
#define CK_DECIDE_H

#include <stdint.h>

#define CK_MAX_CLASSES 32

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

// Takes from each class's score its squared distance, in 256ths of a spread squared. The table, in
// flash, has a row for each feature: an offset, a multiplier and a divisor, which turn the feature
// into 256ths of its spread; then its value in each class's centroid, in those units.
void ck_score_centroids(int32_t *scores, uint8_t classes, const int16_t *features, uint8_t count,
                        const int16_t *table);

// Moves each of `smoothed` 1 / 2^shift of the way to its score, and puts the result in both.
void ck_smooth(int32_t *scores, int32_t *smoothed, uint8_t classes, uint8_t shift);

// For votes: the confidence is the winner's share of `total`.
ck_answer_t ck_decide_by_share(const int32_t *scores, uint8_t classes, int32_t total);

// For logarithms of odds: a class that is `doubling` ahead of another is twice as likely.
ck_answer_t ck_decide_by_odds(const int32_t *scores, uint8_t classes, int32_t doubling);

#endif
