// The collar's state and internal functions, shared by the ck_collar*.c files.
#ifndef CK_COLLAR_STATE_H
#define CK_COLLAR_STATE_H

#include "../common/ck_minute.h"
#include "ck_collar.h"
#include "ck_gesture.h"
#include "ck_session.h"

#define CK_NONCE_BYTES 12
#define CK_QUEUE_BYTES 1024  // holds the longest line
#define CK_BYTES_PER_POLL 256  // from each computer, so that a flood cannot starve the sensor

// A computer, on USB or on the radio.
typedef struct {
  ck_link_t link;
  bool live;          // it has asked to be sent each label and event
  uint32_t asked_ms;  // when its last request came
} ck_peer_t;

// One connection over the radio. All of it is forgotten when that ends.
typedef struct {
  ck_peer_t peer;
  uint8_t nonce[CK_NONCE_BYTES];
  bool proved;   // the computer's proof was right, so the session has its keys
  bool trusted;  // an authentic record has arrived under those keys
  ck_session_t session;
  uint16_t queued;
  uint8_t queue[CK_QUEUE_BYTES];
} ck_air_t;

// The radio's schedule.
typedef struct {
  bool on, connected, failed;
  bool for_owner;                 // woken for the owner, so the next off time is not extended
  uint32_t since_ms, allowed_ms;  // a timer: the radio stays on, or off, until it runs out
  uint32_t woke_ms;
  uint32_t untrusted_ms;  // how long it was on before a computer was trusted
} ck_radio_t;

typedef struct {
  const ck_collar_board_t *board;
  const ck_identity_t *identity;
  ck_tracker_t tracker;
  ck_peer_t usb;  // USB needs no key: whoever holds the collar could read its flash anyway
  uint8_t usb_packet[CK_USB_PACKET_BYTES], usb_packet_bytes;
  ck_air_t air;
  ck_radio_t radio;
  ck_gesture_t gesture;
  bool gesture_seen;
  ck_log_t log;
  ck_minute_t minute;
  uint16_t label_ms[CK_MAX_LABELS + 1];
  uint16_t event_counts[CK_MAX_EVENTS];  // in this minute, which has too few samples to fill them
  uint32_t event_ms[CK_MAX_EVENTS];
  uint32_t boot_id, uptime;  // an id that changes when the clock restarts, and minutes since then
  uint32_t random_count;
} ck_collar_t;

extern ck_collar_t ck_collar;

// Gives up to 32 random bytes, which never repeat and cannot be predicted without the key.
void ck_collar_random(void *bytes, uint8_t count);

// Takes a byte from a trusted computer. If that completes a request, answers it.
void ck_collar_receive(ck_peer_t *peer, uint8_t byte);

void ck_radio_begin(void);
void ck_radio_poll(void);
void ck_radio_set_timer(uint32_t for_ms);  // the radio stays on, or off, for this long from now
void ck_radio_note_trusted(void);          // call at each authentic record, to keep the radio on
void ck_radio_stop(void);                  // turns it off, if it is on
bool ck_radio_wake(void);  // turns it on for the owner; false if it does not start

void ck_air_restart(void);  // forgets the connection, and makes a nonce for the next one
void ck_air_listen(void);
void ck_air_send(void);

#endif
