// The radio's encrypted records, for one connection. docs/protocol.md describes them.
//
// A record is its number, the encrypted text and a tag, framed as in SLIP (RFC 1055). So it does
// not matter how the radio cuts the bytes into packets, and a damaged record costs only itself.
#ifndef CK_SESSION_H
#define CK_SESSION_H

#include "ck_ccm.h"

#define CK_NUMBER_BYTES 4
#define CK_RECORD_BYTES(text_bytes) (CK_NUMBER_BYTES + (text_bytes) + CK_CCM_TAG_BYTES)
#define CK_INWARD_TEXT_BYTES 100  // the most that one record carries, each way
#define CK_OUTWARD_TEXT_BYTES 200

// To start a session, zero this, and set `keys` and `write`.
typedef struct {
  uint8_t keys[2 * CK_CCM_KEY_BYTES];  // for what is received, then for what is sent
  void (*write)(uint8_t byte);
  uint32_t received, sent;  // the number of the last record, each way
  uint8_t inward[CK_RECORD_BYTES(CK_INWARD_TEXT_BYTES)], inward_bytes;
  uint8_t outward[CK_RECORD_BYTES(CK_OUTWARD_TEXT_BYTES)], outward_text_bytes;
  bool escaped;
} ck_session_t;

// Takes a byte from the radio. If that ends a record which is authentic and has not been seen
// before, returns the length of its text, and points to that. Otherwise returns 0.
uint8_t ck_session_receive(ck_session_t *session, uint8_t byte, const uint8_t **text);

// Takes a byte of text. A record is written at the end of each line, or when it is full.
void ck_session_send(ck_session_t *session, uint8_t byte);

#endif
