#include "ck_decide.h"

#include "ck_flash.h"
#include "ck_math.h"

void ck_add_leaf(int32_t *scores, const ck_leaf_t *leaf) {
  scores[CK_FLASH_BYTE(&leaf->label)] += CK_FLASH_INT16(&leaf->score);
}

void ck_score_centroids(int32_t *scores, uint8_t classes, const int16_t *features, uint8_t count,
                        const int16_t *table) {
  for (; count; count--, table += 3 + classes) {
    int32_t scaled = ((int32_t)*features++ - CK_FLASH_INT16(table)) * CK_FLASH_INT16(table + 1);
    int16_t value = ck_clamp(ck_divide(scaled, CK_FLASH_INT16(table + 2)), INT16_MAX / 2);
    for (uint8_t label = 0; label < classes; label++) {
      int16_t distance = (int16_t)(value - CK_FLASH_INT16(table + 3 + label));
      scores[label] -= (int32_t)((ck_square(distance) + 128) >> 8);
    }
  }
}

void ck_smooth(int32_t *scores, int32_t *smoothed, uint8_t classes, uint8_t shift) {
  for (; classes; classes--, scores++, smoothed++) {
    *scores = *smoothed += (*scores - *smoothed) >> shift;
  }
}

static uint8_t winner(const int32_t *scores, uint8_t classes) {
  uint8_t best = 0;
  for (uint8_t label = 1; label < classes; label++) {
    if (scores[label] > scores[best]) best = label;
  }
  return best;
}

uint8_t ck_settle(const int32_t *scores, int32_t *settled, uint8_t classes, uint8_t shift,
                  uint8_t earlier) {
  while (shift && !(earlier >> (shift - 1))) shift--;
  for (uint8_t label = 0; label < classes; label++) {
    settled[label] += (scores[label] - settled[label]) >> shift;
  }
  return winner(settled, classes);
}

ck_answer_t ck_decide_by_share(const int32_t *scores, uint8_t classes, int32_t total) {
  ck_answer_t answer = {winner(scores, classes), 0};
  int32_t votes = scores[answer.label] < total ? scores[answer.label] : total;
  if (votes > 0) answer.confidence = (uint16_t)ck_divide(votes * 1000, total);
  return answer;
}

// The odds of a class whose score is `behind` the winner's: 2^(-behind / doubling), in units of 1 /
// CK_ONE. A parabola interpolates between whole powers of two, to within 0.4 %.
static uint16_t odds(uint32_t behind, uint32_t doubling) {
  if (!behind) return CK_ONE;
  if (behind / 16 >= doubling) return 0;
  uint8_t halvings = 0;
  for (; behind >= doubling; behind -= doubling) halvings++;  // quicker than a division
  uint32_t twice = 2ul * ck_fraction(behind, doubling);
  uint16_t drop = (uint16_t)(twice * (22007 - (5623 * twice >> 16)) >> 16);
  return (uint16_t)((CK_ONE - drop) >> halvings);
}

ck_answer_t ck_decide_by_odds(const int32_t *scores, uint8_t classes, int32_t doubling) {
  ck_answer_t answer = {winner(scores, classes), 0};
  int32_t total = 0;
  for (uint8_t label = 0; label < classes; label++) {
    total += odds((uint32_t)(scores[answer.label] - scores[label]), (uint32_t)doubling);
  }
  answer.confidence = (uint16_t)ck_divide(1000 * (int32_t)CK_ONE, total);
  return answer;
}
