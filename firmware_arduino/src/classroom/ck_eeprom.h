// What an UNO keeps in its 1 KB of EEPROM: what the lesson was taught, and the day's totals.
// docs/formats.md has the layout.
#ifndef CK_EEPROM_H
#define CK_EEPROM_H

#include "../common/ck_minute.h"

#define CK_EEPROM_VERSION 1  // of the layout. A save of what was taught has its own version too
#define CK_EEPROM_TAUGHT 0   // two slots of 134 bytes
#define CK_EEPROM_TODAY 268  // 27 slots of 28 bytes

#define CK_MAX_ACTIVITIES 5
#define CK_MAX_FEATURES 4
#define CK_DAY_MINUTES 1440u

typedef struct {
  uint8_t (*read)(uint16_t address);
  // Must skip a cell that already has the value, to save wear. A power cut during a write may leave
  // any value in that one byte.
  void (*write)(uint16_t address, uint8_t byte);
} ck_eeprom_t;

// A record is its bytes and then a CRC of the format's version and those bytes.
void ck_eeprom_save(const ck_eeprom_t *eeprom, uint16_t address, const void *bytes, uint8_t count);

// Returns true if the record's CRC is right. `bytes` is filled either way, unless it is NULL.
bool ck_eeprom_load(const ck_eeprom_t *eeprom, uint16_t address, void *bytes, uint8_t count);

// The running totals of the lesson's examples, in each feature's own unit. In this order the fields
// have no padding, so the struct is saved as it is.
typedef struct {
  float squares[CK_MAX_FEATURES];
  float checks[CK_MAX_FEATURES];  // each feature of a fixed window, to notice a change in its code
  float sum[CK_MAX_ACTIVITIES][CK_MAX_FEATURES];
  uint16_t count[CK_MAX_ACTIVITIES];
  uint16_t signature;               // a CRC of the features' names
  char letters[CK_MAX_ACTIVITIES];  // which activity each row was taught as
  uint8_t version, number;          // the format's version, and a count that finds the newer save
} ck_examples_t;

// The EEPROM holds the last two saves. A power cut during a save leaves the newer of them.
void ck_examples_save(const ck_eeprom_t *eeprom, ck_examples_t *examples);

// Loads the last save or, if `earlier` is set, the one before it. If there is none, it clears
// `examples` and returns false. A save of version 1 must then go through ck_examples_upgrade.
bool ck_examples_load(const ck_eeprom_t *eeprom, ck_examples_t *examples, bool earlier);

// Version 1 had no checks, and held whole numbers, with `steps[k]` of them in feature k's unit.
void ck_examples_upgrade(ck_examples_t *examples, const uint16_t *steps, const float *checks);

// The day's totals, which are saved so that a reset loses at most the minute in progress.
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
