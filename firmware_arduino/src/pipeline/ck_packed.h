// Trees as one table of 16-bit words in flash. docs/formats.md has the layout.
#ifndef CK_PACKED_H
#define CK_PACKED_H

#include <stdint.h>

// Adds each tree's leaf to the scores. With a `vote`, every leaf is worth that, and the table holds
// no scores.
void ck_score_packed(int32_t *scores, const int16_t *features, const uint16_t *table, int16_t vote);

#endif
