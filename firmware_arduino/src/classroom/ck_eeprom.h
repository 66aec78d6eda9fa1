// An UNO's 1 KB of EEPROM. docs/formats.md has the layout.
#ifndef CK_EEPROM_H
#define CK_EEPROM_H

#include <stdbool.h>
#include <stdint.h>

#define CK_EEPROM_VERSION 1
#define CK_EEPROM_TAUGHT 0   // two slots of 134 bytes
#define CK_EEPROM_TODAY 268  // 27 slots of 28 bytes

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

#endif
