#include "ck_eeprom.h"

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
