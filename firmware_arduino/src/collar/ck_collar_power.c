// A cell that runs flat browns the board out again and again, perhaps in the middle of a write to
// flash. So if the collar can measure its cell, it stops a little earlier. It powers the sensor and
// the radio down, logs the minute in progress, and then only keeps time until the cell is charged.
#include "ck_collar_power.h"

#include <string.h>

#include "ck_collar_state.h"

#define FLAT_MV 3400     // a 3.3 V regulator drops out just below this
#define CHARGED_MV 3650  // higher, since a cell recovers a little when its load goes
#define LEAST_MV 2500    // no working cell is outside these two, so the divider must be loose
#define MOST_MV 4600
#define FLAT_READINGS 3  // in a row, so that one dip does not stop the collar
#define MEASURE_MS 20000
#define USB_POWER_MS 60000ul  // after a request over USB, the cable is taken to be in for this long
#define CLOSE_PORT_MS 500     // for the computer to close its port before the test of standby

#define BUSY_SLEEP_MS 5
#define PROMPT_SLEEP_MS 250
#define STOPPED_SLEEP_MS 2000  // well within the watchdog's 8 s

static ck_collar_t *const self = &ck_collar;

static struct {
  uint16_t cell_mv;  // 0 if it is not known
  uint8_t flat_readings;
  bool on_usb, stopped, test_is_due;
  uint32_t measured_ms, test_asked_ms;
  ck_standby_test_t test;
} power;

static bool is_flat(void) { return power.flat_readings >= FLAT_READINGS; }
static bool has_divider(void) { return self->identity->battery_pin && self->board->pin_mv; }

static void measure(void) {
  power.measured_ms = self->board->now_ms();
  uint16_t mv =
      has_divider() ? (uint16_t)(2 * self->board->pin_mv(self->identity->battery_pin)) : 0;
  power.cell_mv = mv >= LEAST_MV && mv <= MOST_MV ? mv : 0;
  if (!power.cell_mv || mv >= (is_flat() ? CHARGED_MV : FLAT_MV)) {
    power.flat_readings = 0;
  } else if (!is_flat()) {
    power.flat_readings++;
  }
}

// At the start one reading is enough, since starting the radio could brown a flat cell out.
void ck_power_begin(void) {
  memset(&power, 0, sizeof power);
  measure();
  if (power.flat_readings) power.flat_readings = FLAT_READINGS;
}

static void set_stopped(bool stopped) {
  power.stopped = stopped;
  ck_tracker_set_mode(&self->tracker, CK_CLASSIFYING, NULL);  // the label is now unknown
  if (!stopped) return;
  ck_radio_stop();
  ck_sensor_stop(&self->tracker.sensor);
}

// Call this as soon as the request has come, so that it is answered by a collar that is running.
void ck_power_note_usb_request(void) {
  power.on_usb = true;
  if (power.stopped) set_stopped(false);
}

bool ck_power_poll(void) {
  uint32_t now_ms = self->board->now_ms();
  if (now_ms - power.measured_ms >= MEASURE_MS) measure();
  if (now_ms - self->usb.asked_ms > USB_POWER_MS) power.on_usb = false;
  if (power.stopped != (is_flat() && !power.on_usb)) set_stopped(!power.stopped);
  if (power.test_is_due && now_ms - power.test_asked_ms >= CLOSE_PORT_MS) {
    power.test_is_due = false;
    power.test = self->board->test_standby();
  }
  return !power.stopped;
}

bool ck_power_is_stopped(void) { return power.stopped; }

// Each waking has a cost of its own, so the sleep is as long as the FIFO allows. It is shorter when
// someone is watching, when events need their times, and while the sensor is recovering.
uint16_t ck_power_sleep_ms(void) {
  const ck_tracker_t *tracker = &self->tracker;
  ck_health_t health = tracker->sensor.health;
  if (power.stopped) return STOPPED_SLEEP_MS;
  if (self->radio.on || tracker->mode != CK_CLASSIFYING || health == CK_STARTING) {
    return BUSY_SLEEP_MS;
  }
  bool prompt = power.on_usb || health != CK_HEALTHY || (tracker->model && tracker->model->events);
  return prompt ? PROMPT_SLEEP_MS : ck_sensor_rest_ms(&tracker->sensor);
}

void ck_power_serve_battery(ck_link_t *link) {
  if (!has_divider()) {
    ck_send_error(link, "request");
    return;
  }
  ck_send_begin(link, "battery");
  ck_send_number(link, power.cell_mv);
  ck_send_number(link, is_flat());
  ck_send_end(link);
}

void ck_power_serve_standby(ck_link_t *link) {
  uint32_t start = ck_request_number(link);
  if (link->malformed || start > 1 || !self->board->test_standby) {
    ck_send_error(link, "request");
    return;
  }
  if (start) {
    memset(&power.test, 0, sizeof power.test);
    power.test_is_due = true;
    power.test_asked_ms = self->board->now_ms();
  }
  ck_send_begin(link, "standby");
  ck_send_number(link, start);
  ck_send_number(link, CK_STANDBY_TEST_MS);
  ck_send_number(link, power.test.slept_ms);
  ck_send_number(link, power.test.woken_by_usb);
  ck_send_end(link);
}
