// ck_nina.h and ck_wire.h on stand-ins for Arduino's libraries. The argument names a scenario.
#include <assert.h>

#include <map>

#include "ck_nina.h"
#include "ck_wire.h"

static const uint8_t BYTES[600] = {0};

static void connect(unsigned mtu) {
  assert(ck_nina::state() == CK_ADVERTISING);
  radio.connected = radio.inRange = true;
  radio.mtu = mtu;
  radio.delivered.clear();
  BLE.handlers[BLEConnected]({});
  assert(ck_nina::state() == CK_CONNECTED);
}

static void expectAWorkingLink() {
  connect(23);
  for (int packet = 0; packet < 8; packet++) assert(ck_nina::send(BYTES, 20) == 20);
  assert(ck_nina::state() == CK_CONNECTED && radio.delivered.size() == 8);
}

static void outOfRange() {
  ck_nina::on("ck-0badcafe");
  connect(242);
  radio.inRange = false;
  while (ck_nina::state() == CK_CONNECTED) ck_nina::send(BYTES, 100);
  assert(HCI.waits == 0);
  ck_nina::advertise();
  expectAWorkingLink();
}

static void libraryWaitsAsTheLinkIsLost() {
  ck_nina::on("ck-0badcafe");
  connect(242);
  radio.inRange = false;
  for (int reply = 0; reply < 11; reply++) HCI.sendAclPkt("a reply of the library's own");
  assert(ck_nina::state() == CK_DROPPED);
}

static void visitsThatEndWithPacketsUnsent() {
  for (int visit = 0; visit < 12; visit++) {
    ck_nina::on("ck-0badcafe");
    expectAWorkingLink();
    radio.inRange = false;
    for (int packet = 0; packet < 3; packet++) ck_nina::send(BYTES, 20);
    if (visit % 2) radio.drop();
    ck_nina::off();
  }
}

static void fullPackets() {
  for (unsigned mtu : {23, 185, 242}) {
    ck_nina::on("ck-0badcafe");
    connect(mtu);
    assert(ck_nina::send(BYTES, sizeof BYTES) == mtu - 3);
    ck_nina::off();
  }
}

static void everyWakingsAdvertisement() {
  for (int waking = 0; waking < 3; waking++) {
    ck_nina::on("ck-0badcafe");
    assert(radio.advertisedFlags == 6 && radio.advertisedName == "ck-0badcafe");
    ck_nina::off();
  }
}

// Apple's Accessory Design Guidelines. Intervals count 1.25 ms, and the timeout 10 ms.
static void parametersThatAppleAllows() {
  ck_nina::on("ck-0badcafe");
  assert(radio.shortestInterval >= 12 && radio.longestInterval >= radio.shortestInterval + 12);
  assert(radio.supervisionTimeout >= 200 && radio.supervisionTimeout <= 600);
}

static void busyBus() {
  uint8_t id;
  ck_wire_begin();
  assert(ck_wire.read(0x6B, 0x0F, &id, 1) == CK_ABSENT);
  for (int pulses : {0, 5}) {
    PERIPH_WIRE.busy = !pulses;
    pulsesUntilSdaIsFree = pulses;
    assert(ck_wire.read(0x6A, 0x0F, &id, 1) == CK_BUS_STUCK);
    assert(ck_wire.read(0x6A, 0x0F, &id, 1) == CK_HEALTHY && Wire.clockHz == 400000);
  }
}

int main(int, char **arguments) {
  const std::map<std::string, void (*)()> scenarios = {
      {"out of range", outOfRange},
      {"the library waits as the link is lost", libraryWaitsAsTheLinkIsLost},
      {"visits that end with packets unsent", visitsThatEndWithPacketsUnsent},
      {"full packets", fullPackets},
      {"every waking's advertisement", everyWakingsAdvertisement},
      {"parameters that Apple allows", parametersThatAppleAllows},
      {"a busy bus", busyBus},
  };
  scenarios.at(arguments[1])();
  puts("done");
}
