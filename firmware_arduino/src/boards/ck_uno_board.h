// An Arduino UNO as a classroom board: its pins, serial port, EEPROM and sleep.
#ifndef CK_UNO_BOARD_H
#define CK_UNO_BOARD_H

#include <avr/eeprom.h>
#include <avr/sleep.h>

#include "ck_twi.h"

extern "C" {
#include "../classroom/ck_classroom.h"
}

namespace ck_uno {

const uint8_t BOUNCE_MS = 15;
const uint8_t POLL_MS = 20;

static ck_classroom_t classroom;
static uint8_t ledPins[3], buttonPin;
static volatile uint8_t taps, shown;
static bool quiet;  // only the protocol's lines are sent, and no plain text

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

static void write(uint8_t byte) {
  static bool inProtocolLine;
  if (byte == '@') inProtocolLine = true;
  if (inProtocolLine || !quiet) Serial.write(byte);
  if (byte == '\n') inProtocolLine = false;
}

static int16_t read() { return Serial.read(); }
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

// Call from loop(). Polls once, then sleeps until the next poll is due, a tap or a serial byte.
static void run() {
  uint8_t startedMs = millis();
  ck_classroom_poll(&classroom);
  while (!taps && !Serial.available() && (uint8_t)(millis() - startedMs) < POLL_MS) sleep_mode();
}

}  // namespace ck_uno

#endif
