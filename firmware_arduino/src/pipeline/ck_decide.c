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

// Returns the highest score, or the first of those that tie.
CK_LOOP_INLINE const int32_t *highest(const int32_t *scores, uint8_t classes) {
  const int32_t *best = scores, *end = scores + classes;
  while (++scores != end) {
    if (*scores > *best) best = scores;
  }
  return best;
}

// part / whole to the nearest thousandth, where part <= whole <= 2^20. The quotient has only ten
// bits, so long division finds it sooner than the compiler's routine does.
CK_LOOP_INLINE uint16_t thousandths(uint32_t part, uint32_t whole) {
  uint32_t rest = 1000 * part + whole / 2;
  unsigned quotient = 0, bit = 512;
  whole *= bit;
  do {
    if (rest >= whole) rest -= whole, quotient |= bit;
    whole >>= 1;
  } while (bit >>= 1);
  return (uint16_t)quotient;
}

uint8_t ck_settle(const int32_t *scores, int32_t *settled, uint8_t classes, uint8_t shift,
                  uint8_t earlier) {
  while (shift && !(earlier >> (shift - 1))) shift--;
  for (uint8_t label = 0; label < classes; label++) {
    settled[label] += (scores[label] - settled[label]) >> shift;
  }
  return (uint8_t)(highest(settled, classes) - settled);
}

ck_answer_t ck_decide_by_share(const int32_t *scores, uint8_t classes, int32_t total) {
  const int32_t *best = highest(scores, classes);
  ck_answer_t answer = {(uint8_t)(best - scores), 0};
  if (*best >= total) {
    answer.confidence = 1000;
  } else if (*best > 0) {
    answer.confidence = thousandths((uint32_t)*best, (uint32_t)total);
  }
  return answer;
}

// The odds of a class whose score is `behind` the winner's: 2^(-behind / doubling), in units of 1 /
// CK_ONE. A parabola interpolates between whole powers of two, to within 0.4 %.
static uint16_t odds(uint32_t behind, uint32_t doubling) {
  if (!behind) return CK_ONE;
  if (behind / 16 >= doubling) return 0;
  uint8_t halvings = 0;
  uint16_t part;  // of another halving, in 65536ths
  if (doubling == 4096) {  // what training nearly always chooses, and it needs no division
    halvings = (uint8_t)((uint16_t)behind >> 12);
    part = (uint16_t)((uint16_t)behind << 4);
  } else {
    for (; behind >= doubling; behind -= doubling) halvings++;  // quicker than a division
    part = (uint16_t)(2 * ck_fraction(behind, doubling));
  }
  uint16_t slope = (uint16_t)(22007 - (5623ul * part >> 16));
  uint16_t drop = (uint16_t)((uint32_t)part * slope >> 16);
  return (uint16_t)((CK_ONE - drop) >> halvings);
}

ck_answer_t ck_decide_by_odds(const int32_t *scores, uint8_t classes, int32_t doubling) {
  const int32_t *best = highest(scores, classes);
  uint32_t total = 0;
  for (uint8_t label = 0; label < classes; label++) {
    total += odds((uint32_t)(*best - scores[label]), (uint32_t)doubling);
  }
  return (ck_answer_t){(uint8_t)(best - scores), thousandths(CK_ONE, total)};
}
