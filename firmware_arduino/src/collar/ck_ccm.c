#include "ck_ccm.h"

#include <string.h>

#define BLOCK_BYTES 16
#define ROUNDS 10

// The first byte of a block that holds the nonce. Both say that lengths take two bytes. The tag's
// also says that there is a header, and that the tag has eight bytes.
#define COUNTER_FLAGS 0x01
#define TAG_FLAGS 0x59

// The Cortex-M0+ has no data cache, so the time of a look-up here does not depend on the key.
static const uint8_t s_box[256] = {
    0x63, 0x7c, 0x77, 0x7b, 0xf2, 0x6b, 0x6f, 0xc5, 0x30, 0x01, 0x67, 0x2b, 0xfe, 0xd7, 0xab, 0x76,
    0xca, 0x82, 0xc9, 0x7d, 0xfa, 0x59, 0x47, 0xf0, 0xad, 0xd4, 0xa2, 0xaf, 0x9c, 0xa4, 0x72, 0xc0,
    0xb7, 0xfd, 0x93, 0x26, 0x36, 0x3f, 0xf7, 0xcc, 0x34, 0xa5, 0xe5, 0xf1, 0x71, 0xd8, 0x31, 0x15,
    0x04, 0xc7, 0x23, 0xc3, 0x18, 0x96, 0x05, 0x9a, 0x07, 0x12, 0x80, 0xe2, 0xeb, 0x27, 0xb2, 0x75,
    0x09, 0x83, 0x2c, 0x1a, 0x1b, 0x6e, 0x5a, 0xa0, 0x52, 0x3b, 0xd6, 0xb3, 0x29, 0xe3, 0x2f, 0x84,
    0x53, 0xd1, 0x00, 0xed, 0x20, 0xfc, 0xb1, 0x5b, 0x6a, 0xcb, 0xbe, 0x39, 0x4a, 0x4c, 0x58, 0xcf,
    0xd0, 0xef, 0xaa, 0xfb, 0x43, 0x4d, 0x33, 0x85, 0x45, 0xf9, 0x02, 0x7f, 0x50, 0x3c, 0x9f, 0xa8,
    0x51, 0xa3, 0x40, 0x8f, 0x92, 0x9d, 0x38, 0xf5, 0xbc, 0xb6, 0xda, 0x21, 0x10, 0xff, 0xf3, 0xd2,
    0xcd, 0x0c, 0x13, 0xec, 0x5f, 0x97, 0x44, 0x17, 0xc4, 0xa7, 0x7e, 0x3d, 0x64, 0x5d, 0x19, 0x73,
    0x60, 0x81, 0x4f, 0xdc, 0x22, 0x2a, 0x90, 0x88, 0x46, 0xee, 0xb8, 0x14, 0xde, 0x5e, 0x0b, 0xdb,
    0xe0, 0x32, 0x3a, 0x0a, 0x49, 0x06, 0x24, 0x5c, 0xc2, 0xd3, 0xac, 0x62, 0x91, 0x95, 0xe4, 0x79,
    0xe7, 0xc8, 0x37, 0x6d, 0x8d, 0xd5, 0x4e, 0xa9, 0x6c, 0x56, 0xf4, 0xea, 0x65, 0x7a, 0xae, 0x08,
    0xba, 0x78, 0x25, 0x2e, 0x1c, 0xa6, 0xb4, 0xc6, 0xe8, 0xdd, 0x74, 0x1f, 0x4b, 0xbd, 0x8b, 0x8a,
    0x70, 0x3e, 0xb5, 0x66, 0x48, 0x03, 0xf6, 0x0e, 0x61, 0x35, 0x57, 0xb9, 0x86, 0xc1, 0x1d, 0x9e,
    0xe1, 0xf8, 0x98, 0x11, 0x69, 0xd9, 0x8e, 0x94, 0x9b, 0x1e, 0x87, 0xe9, 0xce, 0x55, 0x28, 0xdf,
    0x8c, 0xa1, 0x89, 0x0d, 0xbf, 0xe6, 0x42, 0x68, 0x41, 0x99, 0x2d, 0x0f, 0xb0, 0x54, 0xbb, 0x16,
};

// Multiplies by x in AES's finite field, with no branch.
static uint8_t twice(uint8_t byte) { return (uint8_t)(byte << 1 ^ (byte >> 7) * 0x1B); }

static void xor_into(uint8_t *bytes, const uint8_t *with, unsigned count) {
  while (count--) *bytes++ ^= *with++;
}

static void mix_column(uint8_t *column) {
  uint8_t first = column[0], all = column[0] ^ column[1] ^ column[2] ^ column[3];
  for (unsigned row = 0; row < 4; row++) {
    uint8_t next = row < 3 ? column[row + 1] : first;
    column[row] = (uint8_t)(column[row] ^ all ^ twice(column[row] ^ next));
  }
}

// Each round's key is made from the one before, so that none has to be stored.
static void aes(const uint8_t *key, uint8_t *block) {
  uint8_t round_key[BLOCK_BYTES], constant = 1;
  memcpy(round_key, key, BLOCK_BYTES);
  xor_into(block, round_key, BLOCK_BYTES);
  for (unsigned round = 1; round <= ROUNDS; round++, constant = twice(constant)) {
    uint8_t state[BLOCK_BYTES];
    // SubBytes and ShiftRows together: reading every fifth byte rotates row n by n places.
    for (unsigned i = 0; i < BLOCK_BYTES; i++) state[i] = s_box[block[5 * i % BLOCK_BYTES]];
    for (unsigned i = 0; i < BLOCK_BYTES && round < ROUNDS; i += 4) mix_column(state + i);
    round_key[0] ^= constant;
    for (unsigned i = 0; i < BLOCK_BYTES; i++) {
      uint8_t earlier = i < 4 ? s_box[round_key[12 + (i + 1) % 4]] : round_key[i - 4];
      round_key[i] ^= earlier;
      block[i] = state[i] ^ round_key[i];
    }
  }
}

static void encrypt_nonce(const uint8_t *key, uint8_t flags, const uint8_t *nonce, unsigned number,
                          uint8_t *block) {
  block[0] = flags;
  memcpy(block + 1, nonce, CK_CCM_NONCE_BYTES);
  block[14] = 0;
  block[15] = (uint8_t)number;
  aes(key, block);
}

static unsigned up_to_a_block(unsigned count) { return count < BLOCK_BYTES ? count : BLOCK_BYTES; }

// This both encrypts and decrypts.
static void apply_key_stream(const uint8_t *key, const uint8_t *nonce, uint8_t *content,
                             uint8_t count) {
  for (unsigned at = 0; at < count; at += BLOCK_BYTES) {
    uint8_t stream[BLOCK_BYTES];
    encrypt_nonce(key, COUNTER_FLAGS, nonce, 1 + at / BLOCK_BYTES, stream);
    xor_into(content + at, stream, up_to_a_block(count - at));
  }
}

// The CBC-MAC of the header and the plain content, encrypted with the counter's block 0.
static void make_tag(const uint8_t *key, const uint8_t *nonce, const uint8_t *message,
                     uint8_t header_bytes, uint8_t content_bytes, uint8_t *tag) {
  uint8_t mac[BLOCK_BYTES], stream[BLOCK_BYTES];
  encrypt_nonce(key, TAG_FLAGS, nonce, content_bytes, mac);
  mac[1] ^= header_bytes;
  xor_into(mac + 2, message, header_bytes);
  aes(key, mac);
  for (unsigned at = 0; at < content_bytes; at += BLOCK_BYTES) {
    xor_into(mac, message + header_bytes + at, up_to_a_block(content_bytes - at));
    aes(key, mac);
  }
  encrypt_nonce(key, COUNTER_FLAGS, nonce, 0, stream);
  for (unsigned i = 0; i < CK_CCM_TAG_BYTES; i++) tag[i] = mac[i] ^ stream[i];
}

void ck_ccm_encrypt(const uint8_t *key, const uint8_t *nonce, uint8_t *message,
                    uint8_t header_bytes, uint8_t content_bytes) {
  uint8_t *content = message + header_bytes;
  make_tag(key, nonce, message, header_bytes, content_bytes, content + content_bytes);
  apply_key_stream(key, nonce, content, content_bytes);
}

bool ck_ccm_decrypt(const uint8_t *key, const uint8_t *nonce, uint8_t *message,
                    uint8_t header_bytes, uint8_t content_bytes) {
  uint8_t *content = message + header_bytes, tag[CK_CCM_TAG_BYTES];
  apply_key_stream(key, nonce, content, content_bytes);
  make_tag(key, nonce, message, header_bytes, content_bytes, tag);
  return ck_same_secret(tag, content + content_bytes, CK_CCM_TAG_BYTES);
}

bool ck_same_secret(const uint8_t *one, const uint8_t *other, uint8_t count) {
  uint8_t difference = 0;
  while (count--) difference = (uint8_t)(difference | (*one++ ^ *other++));
  return !difference;
}
