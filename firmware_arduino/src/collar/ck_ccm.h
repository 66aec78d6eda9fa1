// Authenticated encryption: AES-128 (FIPS 197) in CCM mode (RFC 3610), with an 8-byte tag.
#ifndef CK_CCM_H
#define CK_CCM_H

#include <stdbool.h>
#include <stdint.h>

#define CK_CCM_KEY_BYTES 16
#define CK_CCM_NONCE_BYTES 13  // a nonce must never be used twice with one key
#define CK_CCM_TAG_BYTES 8

// A message is a header of 1 to 14 bytes, which stays readable, then the content, then the tag.
// The tag covers both. These work in place, so `message` must have room for the tag.
void ck_ccm_encrypt(const uint8_t *key, const uint8_t *nonce, uint8_t *message,
                    uint8_t header_bytes, uint8_t content_bytes);

// False if the tag is wrong. The content must then not be used.
bool ck_ccm_decrypt(const uint8_t *key, const uint8_t *nonce, uint8_t *message,
                    uint8_t header_bytes, uint8_t content_bytes);

// Compares every byte, so that the time taken does not tell where the two differ.
bool ck_same_secret(const uint8_t *one, const uint8_t *other, uint8_t count);

#endif
