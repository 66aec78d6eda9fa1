// The classroom firmware on an Arduino UNO: its pins, serial port, EEPROM and sleep.
#ifndef CK_UNO_H
#define CK_UNO_H

#include <avr/eeprom.h>
#include <avr/sleep.h>

#include "boards/ck_twi.h"

namespace ck_uno {

const uint8_t BOUNCE_MS = 15;
const uint8_t POLL_MS = 20;

static ck_classroom_t classroom;
static uint8_t ledPins[3], buttonPin;
static volatile uint8_t taps, shown;

static void light(uint8_t leds) {
  if (leds == shown) return;
  shown = leds;
  for (uint8_t i = 0; i < 3; i++) digitalWrite(ledPins[i], leds >> i & 1);
}

// An interrupt handler, so that a tap is noticed and lights the LEDs even during an EEPROM write.
static void onButton() {
  static uint32_t changedMs;
  static bool down;
  uint32_t nowMs = millis();
  // Contacts bounce on press and on release. A press is the first edge after the button has been up
  // for BOUNCE_MS.
  if (!down && nowMs - changedMs >= BOUNCE_MS) {
    taps++;
    light(CK_GREEN | CK_YELLOW | CK_RED);
  }
  down = !digitalRead(buttonPin);
  changedMs = nowMs;
}

static bool tapped() {
  noInterrupts();
  bool any = taps;
  if (any) taps--;
  interrupts();
  return any;
}

static void show(uint8_t leds) {
  noInterrupts();
  if (!taps) light(leds);
  interrupts();
}

static int16_t read() { return Serial.read(); }
static void write(uint8_t byte) { Serial.write(byte); }
static uint8_t recall(uint16_t address) { return eeprom_read_byte((uint8_t *)address); }
static void store(uint16_t address, uint8_t byte) { eeprom_update_byte((uint8_t *)address, byte); }

static const ck_classroom_board_t board = {
    .bus = &ck_twi::bus,
    .driver = &ck_mpu6050,
    .serial = {read, write},
    .eeprom = {recall, store},
    .now_ms = millis,
    .tapped = tapped,
    .show = show,
};

// Sets up the pins, the serial port and the sensor's bus. The button's pin must be 2 or 3, which
// have interrupts.
static void wire(uint8_t green, uint8_t yellow, uint8_t red, uint8_t button) {
  ledPins[0] = green, ledPins[1] = yellow, ledPins[2] = red, buttonPin = button;
  for (uint8_t pin : ledPins) pinMode(pin, OUTPUT);
  pinMode(button, INPUT_PULLUP);
  attachInterrupt(digitalPinToInterrupt(button), onButton, CHANGE);
  Serial.begin(115200);
  ck_twi::begin();
  classroom.board = &board;
}

// Starts the lesson, which is taught on the board.
template <size_t ACTIVITIES, size_t FEATURES>
void begin(const ck_activity_t (&activities)[ACTIVITIES],
           const ck_feature_t (&features)[FEATURES]) {
  static_assert(ACTIVITIES >= 2 && ACTIVITIES <= CK_MAX_ACTIVITIES, "Have 2 to 5 activities.");
  static_assert(FEATURES <= CK_MAX_FEATURES, "Have at most 4 features.");
  ck_lesson_begin(&classroom, activities, ACTIVITIES, features, FEATURES);
}

// Starts the classroom with a model that was trained on a computer.
template <size_t CLASSES>
void begin(const ck_model_t &model, const uint8_t (&leds)[CLASSES]) {
  static uint16_t minuteMs[CLASSES + 1];
  static uint32_t todayMs[CLASSES + 1];
  classroom.hooks = ck_trained_hooks(leds);
  classroom.tracker.firmware = CK_TEXT("uno");
  classroom.tracker.model = &model;
  classroom.minute.label_ms = minuteMs;
  classroom.today.label_ms = todayMs;
  ck_classroom_begin(&classroom);
}

// Call from loop(). Polls once, then sleeps until the next poll is due, a tap or a serial byte.
static void run() {
  uint8_t startedMs = millis();
  ck_classroom_poll(&classroom);
  while (!taps && !Serial.available() && (uint8_t)(millis() - startedMs) < POLL_MS) sleep_mode();
}

}  // namespace ck_uno

#endif
