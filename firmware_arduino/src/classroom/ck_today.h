// The day's totals, kept in EEPROM so that a reset loses at most the minute in progress.
#ifndef CK_TODAY_H
#define CK_TODAY_H

#include "../common/ck_minute.h"
#include "ck_eeprom.h"

#define CK_DAY_MINUTES 1440u

typedef struct {
  const ck_eeprom_t *eeprom;
  uint32_t *label_ms;
  uint8_t labels;
  uint16_t signature;  // a CRC of the classes' names: totals saved under others are dropped
  uint16_t date;       // 1 to 32767, counting days; 0 if no computer has given the date
  uint8_t next_slot, next_number;
} ck_today_t;

// Restores the saved totals. Before calling it, set the first four fields and zero the totals.
void ck_today_load(ck_today_t *today);

// Adds the minute to the totals, even if it is incomplete, and saves them.
void ck_today_add(ck_today_t *today, const ck_minute_t *minute);

void ck_today_clear(ck_today_t *today, uint16_t date);

uint32_t ck_today_total_ms(const ck_today_t *today);

#endif
