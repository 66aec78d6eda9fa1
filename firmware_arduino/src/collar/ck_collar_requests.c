// The requests that only a collar answers. docs/protocol.md lists them.
#include <string.h>

#include "ck_collar_power.h"
#include "ck_collar_state.h"

enum { RADIO_WORKS = 1, RADIO_FAILED };

static const ck_collar_t *const self = &ck_collar;

static void status(ck_link_t *link) {
  const ck_minute_t *minute = &self->minute;
  ck_send_begin(link, "status");
  ck_send_number(link, self->log.open.log_id);
  ck_send_number(link, self->log.next_sequence);
  ck_send_number(link, self->boot_id);
  ck_send_number(link, self->uptime);
  ck_send_number(link, minute->elapsed_ms + (self->board->now_ms() - minute->counted_ms));
  ck_send_number(link, self->radio.failed);
  ck_send_bytes(link, self->identity->name, (uint16_t)strlen(self->identity->name));
  if (self->tracker.model) ck_send_number(link, self->tracker.model->activity_id);
  ck_send_end(link);
}

static void minutes(ck_link_t *link) {
  uint32_t from = ck_request_number(link);
  ck_block_t block;
  if (link->malformed) {
    ck_send_error(link, "request");
    return;
  }
  ck_send_begin(link, "minutes");
  ck_send_number(link, from);
  if (ck_log_read(&self->log, from, &block)) {
    ck_send_number(link, block.log_id);
    ck_send_number(link, block.sequence);
    ck_send_number(link, block.boot_id);
    ck_send_number(link, block.uptime);
    ck_send_number(link, self->log.model_id);
    ck_send_bytes(link, block.minutes, block.length);
  }
  ck_send_end(link);
}

// Tests the flash and the radio for `collarkit doctor`, which cannot judge them from the samples.
static void check(ck_link_t *link) {
  bool flash_works = ck_log_test_flash(&ck_collar.log), radio_works = ck_radio_wake();
  ck_send_begin(link, "check");
  ck_send_number(link, self->board->reset_cause());
  ck_send_number(link, self->tracker.sensor.id);
  ck_send_number(link, flash_works);
  ck_send_number(link, radio_works ? RADIO_WORKS : RADIO_FAILED);
  ck_send_end(link);
}

void ck_collar_receive(ck_peer_t *peer, uint8_t byte) {
  ck_link_t *link = &peer->link;
  if (ck_link_receive(link, byte) != CK_REQUEST) return;
  peer->asked_ms = self->board->now_ms();
  if (peer == &self->usb) ck_power_note_usb_request();
  if (ck_request_is(link, "status")) {
    status(link);
  } else if (ck_request_is(link, "minutes")) {
    minutes(link);
  } else if (ck_request_is(link, "check")) {
    check(link);
  } else if (ck_request_is(link, "battery")) {
    ck_power_serve_battery(link);
  } else if (ck_request_is(link, "standby")) {
    ck_power_serve_standby(link);
  } else if (ck_request_is(link, "live")) {
    peer->live = ck_serve_live(link);
  } else if (ck_request_is(link, "bye")) {
    peer->live = false;
    if (peer == &self->air.peer) ck_radio_set_timer(0);
  } else {
    ck_tracker_serve(&ck_collar.tracker, link, peer->asked_ms);
  }
}
