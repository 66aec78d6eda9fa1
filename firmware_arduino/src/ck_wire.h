// The sensor's bus, over Arduino's Wire library. Include this in the sketch.
#ifndef CK_WIRE_H
#define CK_WIRE_H

#include <Wire.h>

#include "boards/ck_bus_clear.h"
#include "collarkit.h"

#ifdef __AVR__

static void ck_wire_begin() {
  ck_bus_clear();
  Wire.begin();
  // The timeout is in microseconds. Without one, a stuck bus would hang the sketch.
  Wire.setWireTimeout(10000, true);
}

static bool ck_wire_is_stuck() {
  bool stuck = Wire.getWireTimeoutFlag();
  Wire.clearWireTimeoutFlag();
  return stuck;
}

#else

static void ck_wire_begin() {
  ck_bus_clear();
  Wire.begin();
  Wire.setClock(400000);
}

// After a glitch, a SAMD21 may believe that another master has the bus. Wire then reports each
// transfer as unanswered, without trying it, until it is started again.
static bool ck_wire_is_stuck() {
#ifdef ARDUINO_ARCH_SAMD
  return !PERIPH_WIRE.isBusIdleWIRE() && !PERIPH_WIRE.isBusOwnerWIRE();
#else
  return false;
#endif
}

#endif

static ck_health_t ck_wire_outcome(bool answered) {
  if (answered) return CK_HEALTHY;
  if (!ck_wire_is_stuck()) return CK_ABSENT;
  Wire.end();
  ck_wire_begin();
  return CK_BUS_STUCK;
}

static ck_health_t ck_wire_read(uint8_t address, uint8_t reg, uint8_t *bytes, uint8_t count) {
  Wire.beginTransmission(address);
  Wire.write(reg);
  bool answered = Wire.endTransmission(false) == 0 && Wire.requestFrom(address, count) == count;
  while (answered && count--) *bytes++ = (uint8_t)Wire.read();
  return ck_wire_outcome(answered);
}

static ck_health_t ck_wire_write(uint8_t address, uint8_t reg, uint8_t value) {
  Wire.beginTransmission(address);
  Wire.write(reg);
  Wire.write(value);
  return ck_wire_outcome(Wire.endTransmission() == 0);
}

// The SAMD core's Wire has a buffer of 256 bytes. Other cores may have only 32.
#ifdef ARDUINO_ARCH_SAMD
static const ck_bus_t ck_wire = {ck_wire_read, ck_wire_write, 255};
#else
static const ck_bus_t ck_wire = {ck_wire_read, ck_wire_write, 32};
#endif

#endif
