// HMAC-SHA-256 (RFC 2104, FIPS 180-4), for keys of up to 64 bytes.
#ifndef CK_HMAC_H
#define CK_HMAC_H

#include <stdint.h>

#define CK_HMAC_BYTES 32

void ck_hmac(const uint8_t *key, uint8_t key_bytes, const void *message, uint16_t message_bytes,
             uint8_t *mac);

#endif
