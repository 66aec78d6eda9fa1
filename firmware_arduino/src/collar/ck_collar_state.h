// What the collar's own files share.
#ifndef CK_COLLAR_STATE_H
#define CK_COLLAR_STATE_H

#include "../common/ck_minute.h"
#include "ck_collar.h"
#include "ck_gesture.h"
#include "ck_session.h"

#define CK_NONCE_BYTES 12
#define CK_QUEUE_BYTES 1024  // room for the longest line
#define CK_BYTES_A_POLL 256  // from each computer, so that a flood cannot starve the sensor

// A computer, on USB or on the radio.
typedef struct {
  ck_link_t link;
  bool live;
  uint32_t asked_ms;
} ck_peer_t;

// One connection over the radio. All of it is forgotten when that ends.
typedef struct {
  ck_peer_t peer;
  uint8_t nonce[CK_NONCE_BYTES];
  bool proved;   // the session has its keys
  bool trusted;  // and a record has come that was made with them
  ck_session_t session;
  uint16_t queued;
  uint8_t queue[CK_QUEUE_BYTES];
} ck_air_t;

typedef struct {
  bool on, connected, failed;
  bool for_owner;                 // this waking earns no longer rest
  uint32_t since_ms, allowed_ms;  // it stays on, or off, for this long
  uint32_t woke_ms;
  uint32_t untrusted_ms;  // how long it was on before a computer was trusted
} ck_radio_t;

typedef struct {
  const ck_collar_board_t *board;
  const ck_identity_t *identity;
  ck_tracker_t tracker;
  ck_peer_t usb;  // it needs no key: whoever holds the collar could read its flash anyway
  uint8_t usb_packet[CK_USB_PACKET_BYTES], usb_packet_bytes;
  ck_air_t air;
  ck_radio_t radio;
  ck_gesture_t gesture;
  bool gesture_seen;
  ck_log_t log;
  ck_minute_t minute;
  uint16_t label_ms[CK_MAX_CLASSES + 1];
  uint8_t event_counts[CK_MAX_EVENTS];
  uint32_t boot_id, uptime;  // in minutes
  uint32_t draws;
} ck_collar_t;

extern ck_collar_t ck_collar;

// Bytes that nobody without the key can foresee, and that never repeat.
void ck_collar_draw(void *bytes, uint8_t count);

// Takes a byte from a trusted computer, and answers the request that it ends.
void ck_collar_hear(ck_peer_t *peer, uint8_t byte);

void ck_radio_begin(void);
void ck_radio_poll(void);
void ck_radio_keep(uint32_t for_ms);
void ck_radio_heard_owner(void);
bool ck_radio_call(void);  // turns it on for the owner; false if it does not start

void ck_air_restart(void);  // forgets the connection, and draws the next one's nonce
void ck_air_listen(void);
void ck_air_send(void);

#endif
