// Saves the examples in two EEPROM slots. A save goes to the slot that does not hold the newest
// examples. That slot's marker byte is cleared first and written last, so a half-written slot is
// never loaded, even if its CRC happens to match.
#include <stddef.h>
#include <string.h>

#include "ck_taught.h"

#define MARK 0xC7
#define RECORD_BYTES (offsetof(ck_examples_t, number) + 1)
#define SLOT_BYTES (1 + RECORD_BYTES + 2)

typedef char slots_fit[CK_EEPROM_TAUGHT + 2 * SLOT_BYTES == CK_EEPROM_TODAY ? 1 : -1];

static uint16_t address(uint8_t slot) {
  return slot ? CK_EEPROM_TAUGHT + SLOT_BYTES : CK_EEPROM_TAUGHT;
}

static uint8_t number(const ck_eeprom_t *eeprom, uint8_t slot) {
  return eeprom->read((uint16_t)(address(slot) + 1 + offsetof(ck_examples_t, number)));
}

static bool is_intact(const ck_eeprom_t *eeprom, uint8_t slot) {
  return eeprom->read(address(slot)) == MARK &&
         ck_eeprom_load(eeprom, (uint16_t)(address(slot) + 1), NULL, RECORD_BYTES);
}

static uint8_t newest(const ck_eeprom_t *eeprom) {
  if (!is_intact(eeprom, 0)) return 1;
  return is_intact(eeprom, 1) && (uint8_t)(number(eeprom, 1) - number(eeprom, 0)) == 1;
}

void ck_examples_save(const ck_eeprom_t *eeprom, ck_examples_t *examples) {
  uint8_t last = newest(eeprom);
  uint16_t start = address(!last);
  examples->version = CK_EEPROM_VERSION;
  examples->number = (uint8_t)(number(eeprom, last) + 1);
  eeprom->write(start, 0);
  ck_eeprom_save(eeprom, (uint16_t)(start + 1), examples, RECORD_BYTES);
  eeprom->write(start, MARK);
}

bool ck_examples_load(const ck_eeprom_t *eeprom, ck_examples_t *examples, bool earlier) {
  uint8_t slot = newest(eeprom) != earlier;
  if (!is_intact(eeprom, slot)) {
    memset(examples, 0, sizeof *examples);
    return false;
  }
  return ck_eeprom_load(eeprom, (uint16_t)(address(slot) + 1), examples, RECORD_BYTES);
}
