#include "ck_hmac.h"

#include <string.h>

#define BLOCK_BYTES 64

typedef struct {
  uint32_t state[8];
  uint8_t block[BLOCK_BYTES];
  uint32_t bytes;
} sha_t;

// The fractional parts of the square roots of the first 8 primes, and of the cube roots of the
// first 64.
static const uint32_t start[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};
static const uint32_t rounds[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static uint32_t rotate(uint32_t word, unsigned bits) { return word >> bits | word << (32 - bits); }

static void compress(sha_t *sha) {
  uint32_t w[16] = {0}, v[8];
  for (uint8_t i = 0; i < BLOCK_BYTES; i++) w[i / 4] = w[i / 4] << 8 | sha->block[i];
  memcpy(v, sha->state, sizeof v);
  for (uint8_t i = 0; i < 64; i++) {
    if (i >= 16) {
      uint32_t old = w[(i + 1) % 16], recent = w[(i + 14) % 16];
      w[i % 16] += (rotate(old, 7) ^ rotate(old, 18) ^ old >> 3) + w[(i + 9) % 16] +
                   (rotate(recent, 17) ^ rotate(recent, 19) ^ recent >> 10);
    }
    uint32_t one = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                   ((v[4] & v[5]) ^ (~v[4] & v[6])) + rounds[i] + w[i % 16];
    uint32_t two = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                   ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
    memmove(v + 1, v, 7 * sizeof *v);
    v[4] += one;
    v[0] = one + two;
  }
  for (uint8_t i = 0; i < 8; i++) sha->state[i] += v[i];
}

static void add(sha_t *sha, uint8_t byte) {
  sha->block[sha->bytes++ % BLOCK_BYTES] = byte;
  if (sha->bytes % BLOCK_BYTES == 0) compress(sha);
}

// SHA-256 of the padded key and then the message. `digest` may be the message.
static void hash(const uint8_t *key, uint8_t key_bytes, uint8_t pad, const uint8_t *message,
                 uint16_t message_bytes, uint8_t *digest) {
  sha_t sha = {{0}, {0}, 0};
  memcpy(sha.state, start, sizeof start);
  for (uint8_t i = 0; i < BLOCK_BYTES; i++) {
    add(&sha, (uint8_t)(i < key_bytes ? key[i] ^ pad : pad));
  }
  while (message_bytes--) add(&sha, *message++);
  uint32_t bits = 8 * sha.bytes;
  add(&sha, 0x80);
  while (sha.bytes % BLOCK_BYTES != BLOCK_BYTES - 8) add(&sha, 0);
  for (int8_t place = 7; place >= 0; place--) {
    add(&sha, (uint8_t)(place < 4 ? bits >> 8 * place : 0));
  }
  for (uint8_t i = 0; i < CK_HMAC_BYTES; i++) {
    digest[i] = (uint8_t)(sha.state[i / 4] >> (24 - i % 4 * 8));
  }
}

void ck_hmac(const uint8_t *key, uint8_t key_bytes, const void *message, uint16_t message_bytes,
             uint8_t *mac) {
  hash(key, key_bytes, 0x36, message, message_bytes, mac);
  hash(key, key_bytes, 0x5C, mac, CK_HMAC_BYTES, mac);
}
