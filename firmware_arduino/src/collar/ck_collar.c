#include <string.h>

#include "../pipeline/ck_math.h"
#include "ck_collar_power.h"
#include "ck_collar_state.h"
#include "ck_hmac.h"

#define LONGEST_HANG_MS 3600000ul  // after a longer break, the missed minutes are not filled in
// `live` ends this long after the last request, since a computer whose cable is pulled sends no
// `bye`.
#define LIVE_MS 60000ul

ck_collar_t ck_collar;
static ck_collar_t *const self = &ck_collar;

static void write_usb(uint8_t byte) {
  self->usb_packet[self->usb_packet_bytes++] = byte;
  if (self->usb_packet_bytes < CK_USB_PACKET_BYTES && byte != '\n') return;
  self->board->usb.send(self->usb_packet, self->usb_packet_bytes);
  self->usb_packet_bytes = 0;
}

void ck_collar_random(void *bytes, uint8_t count) {
  uint32_t seed[] = {self->board->noise(), self->board->now_ms(), self->log.next_sequence,
                     self->boot_id, self->random_count++};
  uint8_t mac[CK_HMAC_BYTES];
  ck_hmac(self->identity->key, CK_KEY_BYTES, seed, sizeof seed, mac);
  memcpy(bytes, mac, count);
}

static uint32_t random_id(void) {
  uint32_t id;
  ck_collar_random(&id, sizeof id);
  return id | 1;  // never 0, which is what `recall` gives after a power cut
}

// Applies the calibration to a sample, and watches for the gesture that wakes the radio.
CK_UNROLLED static void prepare(int16_t *sample) {
  const ck_identity_t *identity = self->identity;
  for (uint8_t axis = CK_AX; axis < CK_GX; axis++) {
    int32_t value = (int32_t)sample[axis] - identity->offsets[axis];
    sample[axis] = ck_clamp((value * identity->gains[axis] + CK_GAIN_ONE / 2) >> 14, 16000);
  }
  for (uint8_t axis = CK_GX; axis < self->tracker.sensor.sampling.axes; axis++) {
    sample[axis] = ck_clamp((int32_t)sample[axis] - identity->offsets[axis], INT16_MAX);
  }
  if (ck_gesture_add(&self->gesture, sample, self->tracker.sensor.sampling.rate_hz)) {
    self->gesture_seen = true;
  }
}

static bool is_live(ck_peer_t *peer) {
  if (self->board->now_ms() - peer->asked_ms > LIVE_MS) peer->live = false;
  return peer->live;
}

static void send_event(ck_peer_t *peer, uint8_t event, uint16_t confidence) {
  if (!is_live(peer)) return;
  ck_send_begin(&peer->link, "event");
  ck_send_number(&peer->link, event);
  ck_send_number(&peer->link, confidence);
  ck_send_end(&peer->link);
}

static void count_event(uint8_t event, uint16_t confidence) {
  if (self->tracker.mode != CK_CLASSIFYING) return;  // replayed samples are not the animal's
  self->event_counts[event]++;
  send_event(&self->usb, event, confidence);
  send_event(&self->air.peer, event, confidence);
}

static void time_event(uint8_t event, uint16_t samples, uint8_t rate_hz) {
  if (self->tracker.mode != CK_CLASSIFYING) return;
  self->event_ms[event] += (uint32_t)samples * 1000 / rate_hz;
}

// Fills in the minute's counters for events, as docs/protocol.md lays them out. Seconds are rounded
// up, so that an event that was counted always has some.
static void put_events(const ck_model_t *model, uint8_t *counters) {
  uint8_t *more = counters + model->events;
  for (uint8_t event = 0; event < model->events; event++) {
    uint16_t count = self->event_counts[event];
    if (model->watch->events[event].time) {
      uint32_t seconds = (self->event_ms[event] + 999) / 1000;
      *more++ = (uint8_t)(seconds < 60 ? seconds : 60);
      *more++ = (uint8_t)(count >> 8);
    } else if (count > UINT8_MAX) {
      count = UINT8_MAX;
    }
    counters[event] = (uint8_t)count;
  }
}

// After a reset the clock is still running, so the minutes go on from the last one in the log, and
// those that were missed are filled in as unknown.
static void resume_minutes(void) {
  uint32_t now_ms = self->board->now_ms();
  ck_block_t last;
  self->boot_id = self->board->recall();
  self->uptime = now_ms / CK_MINUTE_MS;
  if (ck_log_read(&self->log, self->log.next_sequence - 1, &last) &&
      last.boot_id == self->boot_id) {
    uint32_t next = last.uptime + 1;
    if (now_ms - next * CK_MINUTE_MS < LONGEST_HANG_MS) self->uptime = next;
    if (self->uptime != next) self->boot_id = 0;
  }
  if (!self->boot_id) self->board->remember(self->boot_id = random_id());
  self->minute.counted_ms = self->uptime * CK_MINUTE_MS;
}

void ck_collar_begin(const ck_collar_board_t *board, const ck_identity_t *identity,
                     const ck_model_t *model) {
  static const ck_stream_t usb_stream = {NULL, write_usb};
  memset(self, 0, sizeof *self);
  self->board = board;
  self->identity = identity;
  self->usb.link.stream = &usb_stream;

  self->tracker.firmware = "nano33iot";
  self->tracker.collar_id = identity->id;
  self->tracker.model = model;
  self->tracker.prepare = prepare;
  if (model && model->watch) {
    model->watch->on_event = count_event;
    model->watch->on_time = time_event;
  }
  ck_tracker_begin(&self->tracker, board->bus, board->driver);

  self->minute.label_ms = self->label_ms;
  self->minute.labels = (uint8_t)(ck_tracker_unknown(&self->tracker) + 1);
  self->log.flash = &board->flash;
  self->log.model_id = model ? model->id : 0;
  self->log.counters = (uint8_t)(self->minute.labels + (model ? model->event_counters : 0));
  ck_log_load(&self->log, random_id());
  ck_radio_begin();
  ck_power_begin();
  resume_minutes();
}

static void count_time(void) {
  uint32_t now_ms = self->board->now_ms();
  while (ck_minute_count(&self->minute, ck_tracker_counted(&self->tracker), now_ms)) {
    uint8_t counters[CK_LOG_MAX_COUNTERS];
    ck_minute_seconds(&self->minute, counters);
    // A collar that has stopped for a flat cell logs only the minute in which it stopped.
    bool skipped = ck_power_is_stopped() && counters[self->minute.labels - 1] == 60;
    if (self->tracker.model && !skipped) {
      put_events(self->tracker.model, counters + self->minute.labels);
      ck_log_add(&self->log, self->boot_id, self->uptime, counters);
    }
    self->uptime++;
    ck_minute_clear(&self->minute);
    memset(self->event_counts, 0, sizeof self->event_counts);
    memset(self->event_ms, 0, sizeof self->event_ms);
  }
}

static void listen_to_usb(void) {
  int16_t byte;
  for (uint16_t left = CK_BYTES_PER_POLL; left && (byte = self->board->usb.read()) >= 0; left--) {
    ck_collar_receive(&self->usb, (uint8_t)byte);
  }
}

// When the radio cannot keep up with a recording, samples are left in the sensor's FIFO, which
// holds some seconds of them.
static bool samples_must_wait(void) {
  return self->tracker.mode == CK_RECORDING && self->tracker.client == &self->air.peer.link &&
         self->air.queued > CK_QUEUE_BYTES / 2;
}

uint16_t ck_collar_poll(void) {
  count_time();
  listen_to_usb();
  if (!ck_power_poll()) return ck_power_sleep_ms();
  ck_radio_poll();
  while (!samples_must_wait() && ck_tracker_poll(&self->tracker, self->board->now_ms())) {
    if (is_live(&self->usb)) ck_tracker_send_label(&self->tracker, &self->usb.link);
    if (is_live(&self->air.peer)) ck_tracker_send_label(&self->tracker, &self->air.peer.link);
  }
  ck_air_send();
  return ck_power_sleep_ms();
}
