#include "ck_eeprom.h"

#include <stddef.h>
#include <string.h>

#include "../common/ck_crc.h"

void ck_eeprom_save(const ck_eeprom_t *eeprom, uint16_t address, const void *bytes, uint8_t count) {
  uint16_t crc = ck_crc_bytes(ck_crc(CK_CRC_START, CK_EEPROM_VERSION), bytes, count);
  for (const uint8_t *at = bytes; count; count--) eeprom->write(address++, *at++);
  eeprom->write(address++, (uint8_t)crc);
  eeprom->write(address, (uint8_t)(crc >> 8));
}

bool ck_eeprom_load(const ck_eeprom_t *eeprom, uint16_t address, void *bytes, uint8_t count) {
  uint16_t crc = ck_crc(CK_CRC_START, CK_EEPROM_VERSION);
  for (uint8_t i = 0; i < count; i++) {
    uint8_t byte = eeprom->read(address++);
    crc = ck_crc(crc, byte);
    if (bytes) ((uint8_t *)bytes)[i] = byte;
  }
  return eeprom->read(address++) == (uint8_t)crc && eeprom->read(address) == crc >> 8;
}

// The examples have two slots. A save goes to the one that does not hold the newest. That slot's
// mark is cleared first and written last, so a half-written slot is never loaded, even if its CRC
// happens to match. Each version has its own mark, so that older firmware ignores a newer save.
#define VERSION 2
#define MARK(version) (0xC6 + (version))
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
  uint8_t version = eeprom->read((uint16_t)(address(slot) + 1 + offsetof(ck_examples_t, version)));
  return version && version <= VERSION && eeprom->read(address(slot)) == MARK(version) &&
         ck_eeprom_load(eeprom, (uint16_t)(address(slot) + 1), NULL, RECORD_BYTES);
}

static uint8_t newest(const ck_eeprom_t *eeprom) {
  if (!is_intact(eeprom, 0)) return 1;
  return is_intact(eeprom, 1) && (uint8_t)(number(eeprom, 1) - number(eeprom, 0)) == 1;
}

void ck_examples_save(const ck_eeprom_t *eeprom, ck_examples_t *examples) {
  uint8_t last = newest(eeprom);
  uint16_t start = address(!last);
  examples->version = VERSION;
  examples->number = (uint8_t)(number(eeprom, last) + 1);
  eeprom->write(start, 0);
  ck_eeprom_save(eeprom, (uint16_t)(start + 1), examples, RECORD_BYTES);
  eeprom->write(start, MARK(VERSION));
}

bool ck_examples_load(const ck_eeprom_t *eeprom, ck_examples_t *examples, bool earlier) {
  uint8_t slot = newest(eeprom) != earlier;
  if (!is_intact(eeprom, slot)) {
    memset(examples, 0, sizeof *examples);
    return false;
  }
  return ck_eeprom_load(eeprom, (uint16_t)(address(slot) + 1), examples, RECORD_BYTES);
}

void ck_examples_upgrade(ck_examples_t *examples, const uint16_t *steps, const float *checks) {
  uint32_t squares[CK_MAX_FEATURES][2];  // the low and high halves of 64 bits
  memcpy(squares, examples, sizeof squares);
  for (uint8_t k = 0; k < CK_MAX_FEATURES; k++) {
    float unit = steps[k];
    examples->squares[k] = ((float)squares[k][1] * 0x1p32f + (float)squares[k][0]) / unit / unit;
    examples->checks[k] = checks[k];
    for (uint8_t a = 0; a < CK_MAX_ACTIVITIES; a++) {
      int32_t sum;
      memcpy(&sum, &examples->sum[a][k], sizeof sum);
      examples->sum[a][k] = (float)sum / unit;
    }
  }
}
