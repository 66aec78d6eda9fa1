// Frees an I2C bus on Arduino's SDA and SCL pins. Call it while the I2C hardware is off.
#ifndef CK_BUS_CLEAR_H
#define CK_BUS_CLEAR_H

#include <Arduino.h>

// A sensor whose transfer stopped in the middle of a byte holds SDA low until it gets the remaining
// clock pulses.
static void ck_bus_clear() {
  pinMode(SDA, INPUT_PULLUP);
  pinMode(SCL, INPUT_PULLUP);
  for (uint8_t pulse = 0; pulse < 9 && !digitalRead(SDA); pulse++) {
    digitalWrite(SCL, LOW);
    pinMode(SCL, OUTPUT);
    delayMicroseconds(5);
    pinMode(SCL, INPUT_PULLUP);
    delayMicroseconds(5);
  }
}

#endif
