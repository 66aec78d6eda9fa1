// Adds up how much of the current minute each label took. Time is measured by the board's clock and
// never by counting samples, since a sensor's own clock can be 5 % off.
#ifndef CK_MINUTE_H
#define CK_MINUTE_H

#include <stdbool.h>
#include <stdint.h>

#define CK_MINUTE_MS 60000u

typedef struct {
  uint16_t *label_ms;
  uint8_t labels;  // the length of label_ms: one for each class, and the last for unknown
  uint16_t elapsed_ms;
  uint32_t counted_ms;  // the board's time up to which the labels have been credited
} ck_minute_t;

// Credits the time since the last call to `label`, up to the end of the minute. Returns true if the
// minute is full. Then use it, call ck_minute_clear, and call this again for the remaining time.
bool ck_minute_count(ck_minute_t *minute, uint8_t label, uint32_t now_ms);

// Whole seconds for each label, which add up to exactly 60.
void ck_minute_seconds(const ck_minute_t *minute, uint8_t *seconds);

void ck_minute_clear(ck_minute_t *minute);

#endif
