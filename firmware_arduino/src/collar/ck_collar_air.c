// One connection over the radio. The computer first proves in plain text that it has the collar's
// key. After that, everything travels in encrypted records.
//
// The computer is trusted from its first authentic record, and from then on plain text is ignored.
// So it can repeat its proof if the reply was lost. But once records have been exchanged, a
// repeated proof cannot restart their numbering, which would reuse nonces under the same keys.
//
// Outgoing bytes wait in a queue. Whenever the radio has a free buffer it takes as many as fit in a
// packet, so a slow link gets fuller packets and never holds up the sensor.
#include <string.h>

#include "ck_collar_state.h"
#include "ck_hmac.h"

#define RADIO_VERSION 2

static const ck_collar_t *const self = &ck_collar;
static ck_air_t *const air = &ck_collar.air;

// If the queue is full the byte is dropped, and the computer repeats its request.
static void enqueue(uint8_t byte) {
  if (air->queued < sizeof air->queue) air->queue[air->queued++] = byte;
}

static void write(uint8_t byte) {
  if (air->trusted) {
    ck_session_send(&air->session, byte);
  } else {
    enqueue(byte);
  }
}

void ck_air_restart(void) {
  static const ck_stream_t stream = {NULL, write};
  memset(air, 0, sizeof *air);
  air->peer.link.stream = &stream;
  air->session.write = enqueue;
  if (self->tracker.client == &air->peer.link) {
    ck_tracker_set_mode(&ck_collar.tracker, CK_CLASSIFYING, NULL);
  }
  ck_collar_random(air->nonce, CK_NONCE_BYTES);
}

// The HMAC of a letter and both nonces. The computer's proof, the collar's proof and the session's
// keys each use a different letter, so that none can stand in for another.
static void sign(char letter, const uint8_t *their_nonce, uint8_t *mac) {
  uint8_t message[1 + 2 * CK_NONCE_BYTES] = {(uint8_t)letter};
  memcpy(message + 1, air->nonce, CK_NONCE_BYTES);
  memcpy(message + 1 + CK_NONCE_BYTES, their_nonce, CK_NONCE_BYTES);
  ck_hmac(self->identity->key, CK_KEY_BYTES, message, sizeof message, mac);
}

static bool prove(ck_link_t *link) {
  uint8_t nonce[CK_NONCE_BYTES], given[CK_HMAC_BYTES], mac[CK_HMAC_BYTES];
  if (ck_request_bytes(link, nonce, sizeof nonce) != sizeof nonce) return false;
  if (ck_request_bytes(link, given, sizeof given) != sizeof given || link->malformed) return false;
  sign('H', nonce, mac);
  if (!ck_same_secret(mac, given, CK_HMAC_BYTES)) return false;
  sign('K', nonce, air->session.keys);
  air->proved = true;
  sign('C', nonce, mac);
  ck_send_begin(link, "prove");
  ck_send_bytes(link, mac, sizeof mac);
  ck_send_end(link);
  return true;
}

static void answer_untrusted(ck_link_t *link) {
  if (ck_request_is(link, "challenge")) {
    ck_send_begin(link, "challenge");
    ck_send_bytes(link, air->nonce, CK_NONCE_BYTES);
    ck_send_number(link, RADIO_VERSION);
    ck_send_end(link);
  } else if (!ck_request_is(link, "prove") || !prove(link)) {
    ck_send_error(link, "locked");
  }
}

static void receive(uint8_t byte) {
  ck_link_t *link = &air->peer.link;
  const uint8_t *text = NULL;
  uint8_t count = air->proved ? ck_session_receive(&air->session, byte, &text) : 0;
  if (count) {
    ck_radio_note_trusted();
    air->trusted = true;
    link->length = 0;  // a record holds whole lines
    while (count--) ck_collar_receive(&air->peer, *text++);
  } else if (!air->trusted && ck_link_receive(link, byte) == CK_REQUEST) {
    answer_untrusted(link);
  }
}

void ck_air_listen(void) {
  int16_t byte;
  for (uint16_t left = CK_BYTES_PER_POLL; left && (byte = self->board->radio.read()) >= 0; left--) {
    receive((uint8_t)byte);
  }
}

void ck_air_send(void) {
  for (uint16_t taken; air->queued && (taken = self->board->radio.send(air->queue, air->queued));) {
    air->queued = (uint16_t)(air->queued - taken);
    memmove(air->queue, air->queue + taken, air->queued);
  }
}
