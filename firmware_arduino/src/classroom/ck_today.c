// An EEPROM cell lasts 100,000 writes, and five years are 2.6 million minutes. So each minute is
// saved to the next of 27 slots in a ring.
//
// A slot is too small for the totals of 32 classes. It holds those that changed, and two more that
// are chosen in rotation, so that every total is always somewhere in the last 17 slots.
#include "../pipeline/ck_flash.h"
#include "ck_eeprom.h"

#define SLOTS 27
#define ENTRIES 7
#define TURNS 17              // slots in one rotation through all the totals
#define NUMBERS (15 * TURNS)  // where a slot's number wraps
#define NEW_DAY 0x8000u
#define TICK_MS 500
#define SLOT_BYTES 26  // without padding or the CRC

typedef struct {
  uint16_t signature;
  uint16_t date;  // with NEW_DAY if the totals began again from zero here
  uint8_t number;
  uint8_t entries[ENTRIES][3];  // 6 bits of label, and 18 of half-seconds
} slot_t;

static uint16_t address(uint8_t slot) {
  return (uint16_t)(CK_EEPROM_TODAY + slot % SLOTS * (SLOT_BYTES + 2));
}

static uint8_t after(uint8_t number) { return (uint8_t)(number + 1 < NUMBERS ? number + 1 : 0); }

// The newest slot is an intact one whose successor is damaged, or does not have the next number.
static void find_newest(ck_today_t *today) {
  slot_t slot;
  bool intact = false;
  for (uint8_t index = 0; index <= SLOTS; index++) {
    bool follows = ck_eeprom_load(today->eeprom, address(index), &slot, SLOT_BYTES);
    if (intact && !(follows && slot.number == today->next_number)) return;
    intact = follows;
    if (!intact) continue;
    today->next_slot = (uint8_t)((index + 1) % SLOTS);
    today->next_number = after(slot.number);
  }
}

static void zero(ck_today_t *today, uint16_t date) {
  memset(today->label_ms, 0, today->labels * sizeof *today->label_ms);
  today->date = date;
}

CK_NOINLINE void ck_today_load(ck_today_t *today) {
  find_newest(today);
  for (uint8_t age = 0; age < SLOTS; age++) {
    slot_t slot;
    uint16_t at = address((uint8_t)(today->next_slot + age));
    if (!ck_eeprom_load(today->eeprom, at, &slot, SLOT_BYTES)) continue;
    bool ours = slot.signature == today->signature;
    if (!ours || slot.date & NEW_DAY) zero(today, 0);
    if (!ours) continue;
    today->date = slot.date & (NEW_DAY - 1);
    for (uint8_t i = 0; i < ENTRIES; i++) {
      const uint8_t *entry = slot.entries[i];
      uint32_t ticks = (uint32_t)(entry[0] & 3) << 16 | (uint32_t)entry[1] << 8 | entry[2];
      if (entry[0] >> 2 < today->labels) today->label_ms[entry[0] >> 2] = ticks * TICK_MS;
    }
  }
}

static void put(const ck_today_t *today, uint8_t *entry, uint8_t label) {
  uint32_t ticks = (today->label_ms[label] + TICK_MS / 2) / TICK_MS;
  entry[0] = (uint8_t)((uint32_t)label << 2 | (ticks >> 16 & 3));
  entry[1] = (uint8_t)(ticks >> 8);
  entry[2] = (uint8_t)ticks;
}

// Fills a slot with the totals that are next in the rotation. If there are at most ENTRIES labels,
// that is all of them.
static void begin_slot(const ck_today_t *today, slot_t *slot) {
  slot->signature = today->signature;
  slot->date = today->date;
  slot->number = today->next_number;
  for (uint8_t i = 0; i < ENTRIES; i++) {
    put(today, slot->entries[i], (uint8_t)((slot->number % TURNS * 2 + i) % today->labels));
  }
}

static void save_slot(ck_today_t *today, const slot_t *slot) {
  ck_eeprom_save(today->eeprom, address(today->next_slot), slot, SLOT_BYTES);
  today->next_slot = (uint8_t)((today->next_slot + 1) % SLOTS);
  today->next_number = after(today->next_number);
}

void ck_today_add(ck_today_t *today, const ck_minute_t *minute) {
  for (uint8_t label = 0; label < today->labels; label++) {
    today->label_ms[label] += minute->label_ms[label];
  }
  slot_t slot;
  uint8_t used = 2;
  begin_slot(today, &slot);
  for (uint8_t label = 0; label < today->labels && today->labels > ENTRIES; label++) {
    if (!minute->label_ms[label]) continue;
    if (used == ENTRIES) {
      save_slot(today, &slot);
      begin_slot(today, &slot);
      used = 2;
    }
    put(today, slot.entries[used++], label);
  }
  save_slot(today, &slot);
}

CK_NOINLINE void ck_today_clear(ck_today_t *today, uint16_t date) {
  zero(today, date);
  slot_t slot;
  begin_slot(today, &slot);
  slot.date |= NEW_DAY;
  save_slot(today, &slot);
}

uint32_t ck_today_total_ms(const ck_today_t *today) {
  uint32_t total_ms = 0;
  for (uint8_t label = 0; label < today->labels; label++) total_ms += today->label_ms[label];
  return total_ms;
}
