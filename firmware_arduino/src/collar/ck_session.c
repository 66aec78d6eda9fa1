#include "ck_session.h"

#include <string.h>

enum { END = 0xC0, ESCAPE = 0xDB, ESCAPED_END = 0xDC, ESCAPED_ESCAPE = 0xDD };

// A record's nonce is its number, with zeros after it. Each direction has a key of its own.
static uint8_t open_record(ck_session_t *session, uint8_t record_bytes) {
  if (record_bytes <= CK_RECORD_BYTES(0) || record_bytes > sizeof session->inward) return 0;
  uint8_t nonce[CK_CCM_NONCE_BYTES] = {0};
  uint8_t text_bytes = (uint8_t)(record_bytes - CK_RECORD_BYTES(0));
  uint32_t number;
  memcpy(&number, session->inward, CK_NUMBER_BYTES);
  memcpy(nonce, session->inward, CK_NUMBER_BYTES);
  if (number <= session->received) return 0;
  if (!ck_ccm_decrypt(session->keys, nonce, session->inward, CK_NUMBER_BYTES, text_bytes)) return 0;
  session->received = number;
  return text_bytes;
}

uint8_t ck_session_receive(ck_session_t *session, uint8_t byte, const uint8_t **text) {
  bool escaped = session->escaped;
  uint8_t length = session->inward_bytes;
  session->escaped = byte == ESCAPE && !escaped;
  if (byte == END) {
    session->inward_bytes = 0;
    *text = session->inward + CK_NUMBER_BYTES;
    return escaped ? 0 : open_record(session, length);
  }
  if (session->escaped) return 0;
  // A record that is too long or badly escaped is marked as bad by a length beyond the buffer's.
  if (length >= sizeof session->inward ||
      (escaped && byte != ESCAPED_END && byte != ESCAPED_ESCAPE)) {
    session->inward_bytes = sizeof session->inward + 1;
  } else {
    session->inward[session->inward_bytes++] = !escaped ? byte : byte == ESCAPED_END ? END : ESCAPE;
  }
  return 0;
}

void ck_session_send(ck_session_t *session, uint8_t byte) {
  uint8_t *record = session->outward, text_bytes = ++session->outward_text_bytes;
  record[CK_NUMBER_BYTES + text_bytes - 1] = byte;
  if (byte != '\n' && text_bytes < CK_OUTWARD_TEXT_BYTES) return;
  uint8_t nonce[CK_CCM_NONCE_BYTES] = {0};
  session->outward_text_bytes = 0;
  session->sent++;
  memcpy(record, &session->sent, CK_NUMBER_BYTES);
  memcpy(nonce, record, CK_NUMBER_BYTES);
  ck_ccm_encrypt(session->keys + CK_CCM_KEY_BYTES, nonce, record, CK_NUMBER_BYTES, text_bytes);
  session->write(END);
  for (const uint8_t *at = record; at < record + CK_RECORD_BYTES(text_bytes); at++) {
    if (*at == END || *at == ESCAPE) session->write(ESCAPE);
    session->write(*at == END ? ESCAPED_END : *at == ESCAPE ? ESCAPED_ESCAPE : *at);
  }
  session->write(END);
}
