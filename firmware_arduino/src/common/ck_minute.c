#include "ck_minute.h"

bool ck_minute_count(ck_minute_t *minute, uint8_t label, uint32_t now_ms) {
  uint32_t passed_ms = now_ms - minute->counted_ms;
  uint16_t left_ms = (uint16_t)(CK_MINUTE_MS - minute->elapsed_ms);
  uint16_t taken_ms = passed_ms < left_ms ? (uint16_t)passed_ms : left_ms;
  minute->counted_ms += taken_ms;
  minute->elapsed_ms = (uint16_t)(minute->elapsed_ms + taken_ms);
  minute->label_ms[label] = (uint16_t)(minute->label_ms[label] + taken_ms);
  return taken_ms == left_ms;
}

// Rounding the running sum, rather than each label's time, keeps the total at 60. Any part of the
// minute that was not counted goes to unknown.
void ck_minute_seconds(const ck_minute_t *minute, uint8_t *seconds) {
  uint16_t sum_ms = 500;
  uint8_t given = 0, unknown = (uint8_t)(minute->labels - 1);
  for (uint8_t label = 0; label < unknown; label++) {
    sum_ms = (uint16_t)(sum_ms + minute->label_ms[label]);
    seconds[label] = (uint8_t)(sum_ms / 1000 - given);
    given = (uint8_t)(sum_ms / 1000);
  }
  seconds[unknown] = (uint8_t)(60 - given);
}

void ck_minute_clear(ck_minute_t *minute) {
  for (uint8_t label = 0; label < minute->labels; label++) minute->label_ms[label] = 0;
  minute->elapsed_ms = 0;
}
