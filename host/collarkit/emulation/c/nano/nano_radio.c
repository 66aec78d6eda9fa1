// The radio and its link. It has a few buffers for outgoing packets, and empties some of them at
// each connection interval. Out of range it empties none, and after a while the link is dropped.
#include <assert.h>
#include <string.h>

#include "nano.h"

#define START_US 900000
#define HAND_OVER_US 400
#define BYTE_US 3u
#define BUFFERS 8
#define SUPERVISION_US 4000000

nano_radio_t nano_radio = {.in_range = true, .state = CK_DROPPED};

static nano_queue_t inward, buffered;
static uint32_t buffers_in_use, packet_bytes, interval_us, packets_an_interval;
static uint64_t clock_us, next_interval_us, heard_us;

static void advertise(void) {
  inward.count = buffered.count = nano_radio.delivered.count = buffers_in_use = 0;
  nano_radio.state = CK_ADVERTISING;
}

static bool on(const char *name) {
  assert(!nano_radio.powered);
  nano_radio.powered = true;
  nano_hang_if(HANG_RADIO_START);
  nano_spend_us(START_US);
  strncpy(nano_radio.name, name, sizeof nano_radio.name - 1);
  advertise();
  return nano_hang != RADIO_BROKEN;
}

static void off(void) {
  nano_radio.powered = false;
  nano_radio.state = CK_DROPPED;
}

static ck_radio_state_t state(void) { return nano_radio.state; }
static int16_t read(void) { return nano_pop(&inward); }

static uint16_t send(const uint8_t *bytes, uint16_t count) {
  assert(nano_radio.powered);
  if (nano_radio.state != CK_CONNECTED || buffers_in_use == BUFFERS) return 0;
  nano_hang_if(HANG_RADIO_SEND);
  uint8_t length = (uint8_t)(count < packet_bytes ? count : packet_bytes);
  nano_spend_us(HAND_OVER_US + BYTE_US * length);
  nano_push(&buffered, &length, 1);
  nano_push(&buffered, bytes, length);
  buffers_in_use++;
  return length;
}

const ck_radio_port_t nano_radio_calls = {on, off, state, advertise, read, send};

void nano_radio_connect(uint32_t most_bytes, uint32_t every_us, uint32_t most_packets) {
  if (nano_radio.state != CK_ADVERTISING) return;
  nano_radio.state = CK_CONNECTED;
  packet_bytes = most_bytes, interval_us = every_us, packets_an_interval = most_packets;
  next_interval_us = heard_us = clock_us;
}

void nano_radio_disconnect(void) {
  if (nano_radio.state == CK_CONNECTED) nano_radio.state = CK_DROPPED;
}

void nano_radio_hear(const uint8_t *bytes, uint32_t count) {
  if (nano_radio.state == CK_CONNECTED && nano_radio.in_range) nano_push(&inward, bytes, count);
}

static void deliver_packet(void) {
  uint8_t packet[1 + UINT8_MAX] = {(uint8_t)nano_pop(&buffered)};
  for (int at = 1; at <= packet[0]; at++) packet[at] = (uint8_t)nano_pop(&buffered);
  if (nano_radio.delivered.count + sizeof packet <= NANO_QUEUE_BYTES) {
    nano_push(&nano_radio.delivered, packet, 1u + packet[0]);
  }
  buffers_in_use--;
}

void nano_radio_advance(uint64_t now_us) {
  clock_us = now_us;
  for (; nano_radio.state == CK_CONNECTED && next_interval_us <= now_us;
       next_interval_us += interval_us) {
    if (nano_radio.in_range) {
      heard_us = next_interval_us;
      for (uint32_t left = packets_an_interval; left && buffers_in_use; left--) deliver_packet();
    } else if (next_interval_us - heard_us >= SUPERVISION_US) {
      nano_radio.state = CK_DROPPED;
    }
  }
}
