// Stands in for the SAMD core, as far as ck_nina.h and ck_wire.h use it.
#pragma once

#include <stdint.h>
#include <string.h>

#include <deque>

#define ARDUINO_ARCH_SAMD

enum { LOW, HIGH };
enum { OUTPUT, INPUT_PULLUP };
enum { SDA = 18, SCL = 19 };

inline int pulsesUntilSdaIsFree;  // a sensor that was cut off within a byte holds SDA low

inline void pinMode(int pin, int mode) {
  if (pin == SCL && mode == OUTPUT && pulsesUntilSdaIsFree) pulsesUntilSdaIsFree--;
}
inline int digitalRead(int pin) { return pin != SDA || !pulsesUntilSdaIsFree; }
inline void digitalWrite(int, int) {}
inline void delayMicroseconds(int) {}

namespace arduino {
template <unsigned most>
struct RingBufferN : std::deque<uint8_t> {
  void store_char(uint8_t byte) {
    if (size() < most) push_back(byte);
  }
  int read_char() {
    if (empty()) return -1;
    uint8_t byte = front();
    pop_front();
    return byte;
  }
};
}  // namespace arduino
