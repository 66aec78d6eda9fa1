// Stands in for the SAMD core's Wire. Like it, this has no timeout, and while the bus is taken to
// be busy it reports every address as unanswered. Only begin() makes the bus idle again.
#pragma once

#include "Arduino.h"

inline struct {
  bool busy;
  bool isBusIdleWIRE() { return !busy; }
  bool isBusOwnerWIRE() { return false; }
} PERIPH_WIRE;

inline struct {
  uint32_t clockHz;
  uint8_t address;

  void begin() { PERIPH_WIRE.busy = false, clockHz = 100000; }
  void end() {}
  void setClock(uint32_t hz) { clockHz = hz; }
  void beginTransmission(uint8_t to) { address = to; }
  void write(uint8_t) {}
  uint8_t endTransmission(bool = true) {
    if (!digitalRead(SDA)) PERIPH_WIRE.busy = true;  // it loses the arbitration
    return PERIPH_WIRE.busy || address != 0x6A ? 2 : 0;
  }
  uint8_t requestFrom(uint8_t, uint8_t count) { return count; }
  int read() { return 0x69; }
} Wire;
