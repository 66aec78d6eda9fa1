// CRC-16/CCITT-FALSE, the checksum of the protocol's lines and of everything that a board stores.
#ifndef CK_CRC_H
#define CK_CRC_H

#include <stdint.h>

#define CK_CRC_START 0xFFFFu

uint16_t ck_crc(uint16_t crc, uint8_t byte);
uint16_t ck_crc_bytes(uint16_t crc, const void *bytes, uint16_t count);
uint16_t ck_crc_text(uint16_t crc, const char *text_in_flash);  // with its closing zero

#endif
