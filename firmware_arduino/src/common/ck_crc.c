#include "ck_crc.h"

#include "../pipeline/ck_flash.h"

uint16_t ck_crc(uint16_t crc, uint8_t byte) {
  crc ^= (uint16_t)((uint16_t)byte << 8);
  for (uint8_t bit = 0; bit < 8; bit++) {
    crc = (uint16_t)(crc & 0x8000u ? (unsigned)crc << 1 ^ 0x1021u : (unsigned)crc << 1);
  }
  return crc;
}

uint16_t ck_crc_bytes(uint16_t crc, const void *bytes, uint16_t count) {
  for (const uint8_t *at = bytes; count; count--) crc = ck_crc(crc, *at++);
  return crc;
}

uint16_t ck_crc_text(uint16_t crc, const char *text_in_flash) {
  for (;;) {
    uint8_t letter = CK_FLASH_BYTE(text_in_flash++);
    crc = ck_crc(crc, letter);
    if (!letter) return crc;
  }
}
