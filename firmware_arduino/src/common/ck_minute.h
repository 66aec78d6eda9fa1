// A minute's time, shared out among the labels. It is counted by the board's clock and never by
// samples, since a sensor's own clock can be 5 % off.
#ifndef CK_MINUTE_H
#define CK_MINUTE_H

#include <stdbool.h>
#include <stdint.h>

#define CK_MINUTE_MS 60000u

typedef struct {
  uint16_t *label_ms;
  uint8_t labels;  // the classes, and then unknown
  uint16_t elapsed_ms;
  uint32_t counted_ms;  // the board's clock, as far as it has been counted
} ck_minute_t;

// Gives the time since the last call to a label. True when the minute is full: use it, call
// ck_minute_clear, and then call this again.
bool ck_minute_count(ck_minute_t *minute, uint8_t label, uint32_t now_ms);

// Whole seconds for each label, which add up to exactly 60.
void ck_minute_seconds(const ck_minute_t *minute, uint8_t *seconds);

void ck_minute_clear(ck_minute_t *minute);

#endif
