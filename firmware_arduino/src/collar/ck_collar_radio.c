// Decides when the radio is on.
//
// The radio takes ten times the current of standby. With no computer nearby, it wakes for 5 s in
// every 5 minutes. It stays off for 59 s for each second that it was on with no authenticated
// computer, so not even a stranger who keeps connecting can keep it on for more than 1/60 of the
// time.
#include "ck_collar_state.h"

#define REST_FACTOR 59
#define ADVERTISE_MS 4000
#define USUAL_REST_MS 290000ul
#define OWNER_MS 30000  // how long it advertises after the wake gesture, or a lost trusted link
#define PROVE_MS 10000  // for a computer that has connected to find the service and prove the key
#define IDLE_MS 15000   // after a trusted computer's last request

static ck_collar_t *const self = &ck_collar;
static ck_radio_t *const radio = &ck_collar.radio;

void ck_radio_set_timer(uint32_t for_ms) {
  radio->since_ms = self->board->now_ms();
  radio->allowed_ms = for_ms;
}

static bool is_due(void) { return self->board->now_ms() - radio->since_ms >= radio->allowed_ms; }

// After a watchdog reset the radio stays off for a while, since it may be what hung.
void ck_radio_begin(void) {
  ck_radio_set_timer(self->board->reset_cause() == CK_WATCHDOG_RESET ? 3 * USUAL_REST_MS : 0);
}

static void count_untrusted_time(void) {
  if (!self->air.trusted) radio->untrusted_ms = self->board->now_ms() - radio->woke_ms;
}

void ck_radio_note_trusted(void) {
  count_untrusted_time();
  ck_radio_set_timer(IDLE_MS);
}

static void turn_off(void) {
  self->board->radio.off();
  self->board->light(false);
  count_untrusted_time();
  uint32_t rest_ms = radio->for_owner ? 0 : REST_FACTOR * radio->untrusted_ms;
  ck_radio_set_timer(rest_ms > USUAL_REST_MS ? rest_ms : USUAL_REST_MS);
  radio->on = radio->connected = radio->for_owner = false;
  ck_air_restart();
}

void ck_radio_stop(void) {
  if (radio->on) turn_off();
}

static void turn_on(void) {
  char name[] = "ck-00000000";
  for (uint8_t i = 0; i < 8; i++) {
    name[3 + i] = "0123456789abcdef"[self->identity->id >> (28 - 4 * i) & 15];
  }
  ck_air_restart();
  radio->woke_ms = self->board->now_ms();
  radio->on = true;
  radio->failed = !self->board->radio.on(name);
  ck_radio_set_timer(ADVERTISE_MS);
  if (radio->failed) turn_off();
}

static void wait_for_owner(void) {
  radio->for_owner = true;
  ck_radio_set_timer(OWNER_MS);
}

bool ck_radio_wake(void) {
  if (!radio->on) turn_on();
  if (radio->failed) return false;
  self->board->light(true);
  wait_for_owner();
  return true;
}

void ck_radio_poll(void) {
  if (self->gesture_seen) ck_radio_wake();
  self->gesture_seen = false;
  if (!radio->on && is_due()) turn_on();
  if (!radio->on) return;
  ck_radio_state_t state = self->board->radio.state();
  if (state == CK_CONNECTED && !radio->connected) {
    radio->connected = true;
    ck_radio_set_timer(PROVE_MS);
  }
  if (radio->connected) ck_air_listen();  // also after a drop, since a `bye` may have come first
  if (is_due() || (state == CK_DROPPED && !self->air.trusted)) {
    turn_off();
  } else if (state == CK_DROPPED) {
    radio->connected = false;
    ck_air_restart();
    self->board->radio.advertise();
    wait_for_owner();
  }
}
