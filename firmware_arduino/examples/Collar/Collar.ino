// The collar, for the Arduino Nano 33 IoT. `collarkit export` puts the model, and this collar's
// name, key and calibration, beside this sketch. Keep src/ck_identity.c to yourself.
//
// It needs the Arduino SAMD core and ArduinoBLE at the versions in sketch.yaml, and the radio needs
// NINA firmware 3.0.0 or later.
#include <ck_identity.h>
#include <ck_nina.h>
#include <ck_samd21.h>
#include <ck_wire.h>

int16_t readUsb() {
  return Serial.read();
}

void sendUsb(const uint8_t *bytes, uint8_t count) {
  if (Serial.dtr()) Serial.write(bytes, count);  // with no listener, a write would block
}

void light(bool on) {
  digitalWrite(LED_BUILTIN, on);
}

const ck_collar_board_t board = {
    .bus = &ck_wire,
    .driver = &ck_lsm6,
    .flash = {ck_samd21::readFlash, ck_samd21::eraseRow, ck_samd21::writeFlash},
    .usb = {readUsb, sendUsb},
    .radio = {ck_nina::on, ck_nina::off, ck_nina::state, ck_nina::advertise, ck_nina::read,
              ck_nina::send},
    .reset_cause = ck_samd21::resetCause,
    .now_ms = ck_samd21::nowMs,
    .recall = ck_samd21::recall,
    .remember = ck_samd21::remember,
    .noise = ck_samd21::noise,
    .light = light,
    .pin_mv = ck_samd21::pinMv,
    .test_standby = ck_samd21::testStandby,
};

void setup() {
  ck_samd21::beginWatchdog();
  ck_samd21::beginClock();
  pinMode(LED_BUILTIN, OUTPUT);
  Serial.begin(115200);
  ck_wire_begin();
  ck_collar_begin(&board, &ck_identity, CK_COLLAR_MODEL);
}

void loop() {
  ck_samd21::feedWatchdog();
  ck_samd21::sleep(ck_collar_poll());
}
