// What passes over the radio: the proof of the key in plain text, and after it encrypted records.
//
// The computer is trusted from its first authentic record, and from then on plain text is ignored.
// So a proof can be repeated while its reply may have been lost, but it can never restart the
// numbering of records under keys that are already in use.
//
// What is sent waits in a queue. The radio takes from that when it has room, as much as fits in a
// packet, so a slow link gets fuller packets and never holds up the sensor.
#include <string.h>

#include "ck_collar_state.h"
#include "ck_hmac.h"

#define RADIO_VERSION 2

static const ck_collar_t *const self = &ck_collar;
static ck_air_t *const air = &ck_collar.air;

// A byte that finds no room is lost. The computer then asks again.
static void enqueue(uint8_t byte) {
  if (air->queued < sizeof air->queue) air->queue[air->queued++] = byte;
}

static void write(uint8_t byte) {
  if (air->trusted) {
    ck_session_say(&air->session, byte);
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
  ck_collar_draw(air->nonce, CK_NONCE_BYTES);
}

// Signs both nonces. The letter keeps the computer's proof, the collar's and the keys apart.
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

static void answer_stranger(ck_link_t *link) {
  if (ck_request_is(link, "challenge")) {
    ck_send_begin(link, "challenge");
    ck_send_bytes(link, air->nonce, CK_NONCE_BYTES);
    ck_send_number(link, RADIO_VERSION);
    ck_send_end(link);
  } else if (!ck_request_is(link, "prove") || !prove(link)) {
    ck_send_error(link, "locked");
  }
}

static void hear(uint8_t byte) {
  ck_link_t *link = &air->peer.link;
  const uint8_t *text = NULL;
  uint8_t count = air->proved ? ck_session_hear(&air->session, byte, &text) : 0;
  if (count) {
    ck_radio_heard_owner();
    air->trusted = true;
    link->length = 0;  // a record holds whole lines
    while (count--) ck_collar_hear(&air->peer, *text++);
  } else if (!air->trusted && ck_link_hear(link, byte) == CK_REQUEST) {
    answer_stranger(link);
  }
}

void ck_air_listen(void) {
  int16_t byte;
  for (uint16_t left = CK_BYTES_A_POLL; left && (byte = self->board->radio.read()) >= 0; left--) {
    hear((uint8_t)byte);
  }
}

void ck_air_send(void) {
  for (uint16_t taken; air->queued && (taken = self->board->radio.send(air->queue, air->queued));) {
    air->queued = (uint16_t)(air->queued - taken);
    memmove(air->queue, air->queue + taken, air->queued);
  }
}
