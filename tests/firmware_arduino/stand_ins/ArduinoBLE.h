// Stands in for ArduinoBLE 2.0.1. Like it, this sets the advertisement's flags only when the
// program starts, clears them in end(), and cuts a notification to the MTU.
#pragma once

#include <algorithm>

#include "Arduino.h"
#include "utility/HCI.h"

enum { BLEWriteWithoutResponse = 4, BLEWrite = 8, BLENotify = 16 };
enum { BLEFlagsGeneralDiscoverable = 2, BLEFlagsBREDRNotSupported = 4 };
enum { BLEConnected, BLEDisconnected, BLEWritten };

struct BLEDevice {};

struct BLECharacteristic {
  BLECharacteristic(const char *, int, int most) : size(most) {}
  int writeValue(const uint8_t *bytes, int count) {
    count = std::min({count, size, int(radio.mtu) - 3});
    HCI.sendAclPkt(std::string(bytes, bytes + count));
    return count;
  }
  void setEventHandler(int, void (*)(BLEDevice, BLECharacteristic)) {}
  int valueLength() { return 0; }
  const uint8_t *value() { return nullptr; }
  int size;
};

struct BLEService {
  explicit BLEService(const char *) {}
  void addCharacteristic(BLECharacteristic &) {}
};

struct BLEAdvertisingData {
  void setFlags(int given) { flags = given; }
  void setAdvertisedService(BLEService &) {}
  int flags = 0;
};

inline struct BLELocalDevice {
  bool begin() { return true; }
  void end() { flags = 0; }
  void addService(BLEService &) {}
  void setAdvertisedService(BLEService &) {}
  void setAdvertisingData(BLEAdvertisingData &data) {
    flags = data.flags ? data.flags : USUAL_FLAGS;
  }
  void setLocalName(const char *name) { radio.advertisedName = name; }
  void setConnectionInterval(int shortest, int longest) {
    radio.shortestInterval = shortest, radio.longestInterval = longest;
  }
  void setSupervisionTimeout(int timeout) { radio.supervisionTimeout = timeout; }
  void setEventHandler(int event, void (*handler)(BLEDevice)) {
    handlers[event] = handler;
    radio.onDisconnect = [] { handlers[BLEDisconnected]({}); };
  }
  bool advertise() { return radio.advertisedFlags = flags, true; }
  void stopAdvertise() {}
  bool connected() { return radio.connected; }
  void disconnect() { radio.connected = false, radio.buffered.clear(); }  // it calls no handler
  void poll(int = 0) { HCI.poll(); }

  static const int USUAL_FLAGS = BLEFlagsGeneralDiscoverable | BLEFlagsBREDRNotSupported;
  static inline void (*handlers[2])(BLEDevice);
  int flags = USUAL_FLAGS;
} BLE;
