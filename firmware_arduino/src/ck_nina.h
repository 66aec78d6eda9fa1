// The Nano 33 IoT's radio, as a pipe of bytes (Nordic's UART service), on ArduinoBLE 2.0.1.
#ifndef CK_NINA_H
#define CK_NINA_H

#include <ArduinoBLE.h>
#include <spi_drv.h>
#include <utility/HCI.h>

#include "collarkit.h"

namespace ck_nina {

// The radio has a few buffers for outgoing packets. ArduinoBLE counts those in use, and when none
// is left, it waits for one with no time limit. It also never frees the buffers of packets that
// were unsent when a link was lost. So we must read its two counts and reset one, but both are
// private. An explicit template instantiation is the one place where C++ lets a private member be
// named.
uint8_t &buffersInUse();
uint8_t buffersInAll();

template <uint8_t HCIClass::*inUse, uint8_t HCIClass::*inAll>
struct BufferCounts {
  friend uint8_t &buffersInUse() { return HCI.*inUse; }
  friend uint8_t buffersInAll() { return HCI.*inAll; }
};
template struct BufferCounts<&HCIClass::_pendingPkt, &HCIClass::_maxPkt>;

const uint8_t SPARE_BUFFERS = 2;  // for the library's own replies to the computer
const uint8_t LONGEST_PACKET = 244;

// Neither characteristic is readable, so a stranger cannot fetch the last packet.
static BLEService service("6e400001-b5a3-f393-e0a9-e50e24dcca9e");
static BLECharacteristic inward("6e400002-b5a3-f393-e0a9-e50e24dcca9e",
                                BLEWrite | BLEWriteWithoutResponse, LONGEST_PACKET);
static BLECharacteristic outward("6e400003-b5a3-f393-e0a9-e50e24dcca9e", BLENotify, LONGEST_PACKET);

static arduino::RingBufferN<256> received;
static ck_radio_state_t current;
static bool started;

static void onConnect(BLEDevice) {
  buffersInUse() = 0;  // this also covers a radio that was turned off with packets unsent
  current = current == CK_ADVERTISING ? CK_CONNECTED : CK_DROPPED;
}

static void onDisconnect(BLEDevice) {
  buffersInUse() = 0;  // the library may be waiting for a buffer at this moment
  current = CK_DROPPED;
}

static void onWrite(BLEDevice, BLECharacteristic written) {
  for (int i = 0; i < written.valueLength(); i++) received.store_char(written.value()[i]);
}

static bool on(const char *name) {
  static char keptName[12];  // the library keeps only a pointer
  strncpy(keptName, name, sizeof keptName - 1);
  current = CK_ADVERTISING;
  received.clear();
  if (!(started = BLE.begin())) return false;
  // BLE.end() empties the service and the advertisement, so both are put together afresh.
  service.addCharacteristic(inward);
  service.addCharacteristic(outward);
  BLE.addService(service);
  BLEAdvertisingData advertisement;
  advertisement.setFlags(BLEFlagsGeneralDiscoverable | BLEFlagsBREDRNotSupported);
  advertisement.setAdvertisedService(service);
  BLE.setAdvertisingData(advertisement);
  BLE.setLocalName(keptName);
  inward.setEventHandler(BLEWritten, onWrite);
  BLE.setEventHandler(BLEConnected, onConnect);
  BLE.setEventHandler(BLEDisconnected, onDisconnect);
  BLE.setConnectionInterval(12, 24);  // 15 to 30 ms, the fastest range that Apple's devices accept
  BLE.setSupervisionTimeout(400);     // 4 s, so that a lost link ends well within the watchdog's 8
  return BLE.advertise();
}

static ck_radio_state_t state() {
  BLE.poll();
  return current;
}

// The library advertises again by itself after a drop, so a computer may already be back.
static void advertise() {
  received.clear();
  current = BLE.connected() ? CK_CONNECTED : CK_ADVERTISING;
}

static void off() {
  if (started) {
    BLE.stopAdvertise();
    BLE.disconnect();
    BLE.poll(50);  // gives the disconnection time to be sent
    BLE.end();
  }
  SpiDrv::end();  // BLE.end() alone leaves the radio powered
}

static int16_t read() { return received.read_char(); }

// The library cuts a packet to the link's MTU, and returns the length that it sent.
static uint16_t send(const uint8_t *bytes, uint16_t count) {
  bool canSend = !buffersInUse() || buffersInUse() + SPARE_BUFFERS < buffersInAll();
  return current == CK_CONNECTED && canSend ? outward.writeValue(bytes, count) : 0;
}

}  // namespace ck_nina

#endif
