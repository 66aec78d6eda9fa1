// Walks trees that are packed into one table in flash. docs/formats.md has the layout.
//
// All of it is inlined into a model's generated code, where the packing is a constant. So the
// compiler leaves out each case that the model does not need, and its test with it.
#ifndef CK_PACKED_H
#define CK_PACKED_H

#include <stdbool.h>

#include "ck_flash.h"

// A split's link says what its children are. Below these values it is a jump over the left subtree.
#define CK_WIDE_JUMP 0x7E   // the jump is in the next word
#define CK_WIDE_PAIR 0x7F   // both are leaves, and their classes are in the next word
#define CK_LEFT_LEAF 0x80   // plus the leaf's class
#define CK_TWO_LEAVES 0xA0  // plus their class, or 3 bits for each one's class if trees are mixed
#define CK_RIGHT_LEAF 0xE0  // plus the leaf's class

typedef struct {
  int16_t step;         // a leaf adds this times its stored score, or just this if none is stored
  uint8_t score_bytes;  // 0, 1 (unsigned) or 2 (signed)
  uint8_t cell_bytes;   // the size of the table's elements, in which a link counts its jump
  bool mixed;           // whether some tree has leaves of more than one class
  bool wide;            // whether some link is CK_WIDE_JUMP or CK_WIDE_PAIR
  bool many_features;   // whether there are more than 128
} ck_packing_t;

typedef struct {
  int value, threshold;
  uint_fast8_t link;
  bool jumps;  // whether the link is a plain jump
} ck_split_t;

// Reads a word, which is 16 bits or one cell, whichever is more. Only a whole cell is ever read at
// once, because some processors fault on a read that is not aligned.
CK_INLINE unsigned ck_packed_word(const uint8_t **at, ck_packing_t packing) {
#ifdef __AVR__
  const uint16_t *words = (const uint16_t *)*at;
  uint16_t word = ck_flash_next(&words);
  *at = (const uint8_t *)words + (packing.cell_bytes == 4 ? 2 : 0);
  return word;
#else
  const uint8_t *bytes = *at;
  *at += packing.cell_bytes == 4 ? 4 : 2;
  if (packing.cell_bytes == 4) return *(const uint32_t *)(const void *)bytes;
  if (packing.cell_bytes == 2) return *(const uint16_t *)(const void *)bytes;
  return bytes[0] | (unsigned)bytes[1] << 8;
#endif
}

// Reads a split, and the value of its feature. Its third byte is the link, and its fourth is the
// feature's number rotated left, which for the first 128 is the feature's offset in bytes.
CK_INLINE ck_split_t ck_packed_split(const uint8_t **at, const int16_t *features,
                                     ck_packing_t packing) {
  ck_split_t split;
  uint_fast8_t rotated;
#ifdef __AVR__
  const uint16_t *words = (const uint16_t *)*at;
  split.threshold = (int16_t)ck_flash_next(&words);
  // avr-gcc takes the bytes of a union for nothing, but spends cycles on a shift.
  const union {
    uint16_t word;
    uint8_t bytes[2];
  } rest = {ck_flash_next(&words)};
  *at = (const uint8_t *)words;
  split.link = rest.bytes[0], rotated = rest.bytes[1];
  split.jumps = split.link < CK_LEFT_LEAF;
#else
  const uint8_t *bytes = *at;
  uint32_t word = ck_packed_word(at, packing);
  split.threshold = (int16_t)word;
  if (packing.cell_bytes == 4) {
    split.link = (uint_fast8_t)(word << 8 >> 24), rotated = (uint_fast8_t)(word >> 24);
    split.jumps = (int32_t)(word << 8) >= 0;
  } else {
    split.link = bytes[2], rotated = bytes[3], *at += 2;
    split.jumps = split.link < CK_LEFT_LEAF;
  }
#endif
  if (packing.wide) split.jumps = split.link < CK_WIDE_JUMP;
  split.value = packing.many_features
                    ? features[(uint8_t)(rotated >> 1 | rotated << 7)]
                    : *(const int16_t *)(const void *)((const uint8_t *)features + rotated);
  return split;
}

// Walks down a tree from its root. Returns the class of a leaf, and leaves `at` at its score.
CK_INLINE uint_fast8_t ck_packed_descend(const uint8_t **at, const int16_t *features,
                                         ck_packing_t packing) {
  for (;;) {
    ck_split_t split;
    while ((split = ck_packed_split(at, features, packing)).jumps) {
      // Neither side is likelier, but the hint keeps the jump inside the loop's own code.
      if (__builtin_expect(split.value > split.threshold, 1)) {
        *at += split.link * packing.cell_bytes;
      }
    }
    // The scores of a split's leaves come before its subtree, and the left one is first.
    uint_fast8_t link = split.link;
    if (packing.wide && link < CK_LEFT_LEAF) {
      unsigned word = ck_packed_word(at, packing);
      bool right = split.value > split.threshold;
      if (right) *at += link == CK_WIDE_JUMP ? word : packing.score_bytes;
      if (link == CK_WIDE_PAIR) return (uint8_t)(right ? word >> 8 : word);
    } else if (split.value > split.threshold) {
      if (link >= CK_RIGHT_LEAF) return link & 31;
      *at += packing.score_bytes;
      if (link >= CK_TWO_LEAVES) {
        return packing.mixed ? (uint_fast8_t)(link - CK_TWO_LEAVES) >> 3 : link & 31;
      }
    } else {
      if (link < CK_RIGHT_LEAF) {
        return packing.mixed && link >= CK_TWO_LEAVES ? link & 7 : link & 31;
      }
      *at += packing.score_bytes;
    }
  }
}

// A leaf's score, in steps.
CK_INLINE int ck_packed_score(const uint8_t *at, ck_packing_t packing) {
  if (packing.score_bytes == 2) return (int16_t)ck_packed_word(&at, packing);
  return packing.score_bytes ? CK_FLASH_BYTE(at) : 1;
}

// Runs every tree, and adds the score of the leaf that it reaches to that leaf's class.
CK_INLINE void ck_score_packed(int32_t *scores, const int16_t *features, const void *table,
                               ck_packing_t packing) {
  const uint8_t *at = (const uint8_t *)table;
  // Unless trees are mixed, each class's trees come together, and their sum can stay in registers.
  int32_t sum = 0;
  uint_fast8_t summed = 0;
  for (unsigned length; (length = ck_packed_word(&at, packing));) {
    const uint8_t *next = at + length;
    uint_fast8_t label = ck_packed_descend(&at, features, packing);
    int score = ck_packed_score(at, packing);
    at = next;
    if (packing.mixed) {
      scores[label] += score * packing.step;
      continue;
    }
    if (label != summed) {
      scores[summed] += sum * packing.step;
      summed = label, sum = 0;
    }
    sum += score;
  }
  if (!packing.mixed) scores[summed] += sum * packing.step;
}

#endif
