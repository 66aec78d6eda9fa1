#include "ck_packed.h"

#include <stdbool.h>

#include "ck_flash.h"

#define LONG_TREE 0x7FF  // as a tree's length: the real length is in the next word
#define LEFT_LEAF 0x80
#define RIGHT_LEAF 0x40
#define WIDE 0x3F  // as a split's value: the real value is in the next word

// Walks down a tree until the next step is to a leaf, or needs a jump too wide for the link byte.
// Returns that split's link byte, which holds its two leaf flags and its 6-bit value, and leaves
// `at` just after the split. `score_bytes` is the size of a leaf's score in the table.
#ifdef __AVR__
// The same loop as the C version below, in two thirds of the cycles of the compiler's code.
CK_INLINE uint8_t descend(const uint16_t **at, const int16_t *features, uint8_t score_bytes,
                          bool *right) {
  uint8_t link, low, high, feature;
  const int16_t *value;
  __asm__(
      "1: lpm %[low], Z+ \n lpm %[high], Z+ \n lpm %[feature], Z+ \n lpm %[link], Z+ \n"
      "   movw %[value], %[features] \n"
      "   add %A[value], %[feature] \n adc %B[value], r1 \n"
      "   add %A[value], %[feature] \n adc %B[value], r1 \n"
      "   ld r0, X+ \n cp %[low], r0 \n ld r0, X \n cpc %[high], r0 \n brlt 3f \n"
      "   cpi %[link], 0x3F \n brlo 1b \n ldi %[low], 0 \n breq 5f \n"
      "   sbrc %[link], 7 \n rjmp 5f \n"
      "2: add r30, %[bytes] \n adc r31, r1 \n rjmp 1b \n"
      "3: cpi %[link], 0x3F \n brsh 4f \n"
      "   lsl %[link] \n add r30, %[link] \n adc r31, r1 \n rjmp 1b \n"
      "4: ldi %[low], 1 \n breq 5f \n sbrs %[link], 6 \n rjmp 2b \n"
      "5:"
      : "+z"(*at), [value] "=&x"(value), [link] "=&d"(link), [low] "=&d"(low), [high] "=&r"(high),
        [feature] "=&r"(feature)
      : [features] "r"(features), [bytes] "r"(score_bytes)
      : "memory");
  *right = low;
  return link;
}
#else
CK_INLINE uint8_t descend(const uint16_t **at, const int16_t *features, uint8_t score_bytes,
                          bool *right) {
  const int16_t *words = (const int16_t *)*at;
  for (;;) {
    const uint8_t *bytes = (const uint8_t *)words;  // every board is little-endian
    unsigned link = bytes[3];
    int threshold = *words;
    words += 2;
    if ((*right = features[bytes[2]] > threshold)) {
      if (link < WIDE) {
        words += link;
        continue;
      }
      if (link >= LEFT_LEAF && link < (LEFT_LEAF | RIGHT_LEAF)) link = 0;
    } else {
      if (link < WIDE) continue;
      if (link >= RIGHT_LEAF && link < LEFT_LEAF) link = 0;
    }
    if (link) {
      *at = (const uint16_t *)words;
      return (uint8_t)link;
    }
    words += score_bytes / 2;  // past the other side's leaf
  }
}
#endif

CK_FAST void ck_score_packed(int32_t *scores, const int16_t *features, const uint16_t *table,
                             int16_t vote) {
  uint8_t score_bytes = vote ? 0 : 2;
  for (;;) {
    const uint16_t *at = table;
    uint16_t head = ck_flash_next(&at), length = head & LONG_TREE;
    if (!head) return;
    if (length == LONG_TREE) length = ck_flash_next(&at);
    table = at + length;
    uint8_t link;
    bool right;
    while ((link = descend(&at, features, score_bytes, &right)) == WIDE) {
      uint16_t jump = ck_flash_next(&at);
      if (right) at += jump;
    }
    uint8_t label = link & WIDE, base = (uint8_t)(head >> 8);
    if (label && link >= (LEFT_LEAF | RIGHT_LEAF)) {
      if (label == WIDE) {
        uint16_t both = ck_flash_next(&at);
        label = (uint8_t)(right ? both >> 8 : both);
      } else {
        label = right ? label >> 3 : label & 7;
      }
    }
    if (score_bytes) {
      if (right && link & LEFT_LEAF) at++;
      vote = (int16_t)ck_flash_next(&at);
    }
    scores[(uint8_t)(label ^ base >> 3)] += vote;
  }
}
