// Trees as one table of 16-bit words in flash. docs/formats.md has the layout.
#ifndef CK_PACKED_H
#define CK_PACKED_H

#include <stdint.h>

// Runs every tree, and adds the score of the leaf that it reaches to that leaf's class. If `vote`
// is not 0, every leaf scores that much, and the table holds no scores.
void ck_score_packed(int32_t *scores, const int16_t *features, const uint16_t *table, int16_t vote);

#endif
