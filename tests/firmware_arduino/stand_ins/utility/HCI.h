// Stands in for ArduinoBLE 2.0.1's HCI, and for the radio behind it. Like the real one, it waits
// for a free buffer with no time limit, and only a packet's delivery ever frees one.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <deque>
#include <string>

inline struct {
  bool connected, inRange = true;
  unsigned mtu = 23, pollsOutOfRange;
  std::deque<std::string> buffered, delivered;
  std::string advertisedName;
  int advertisedFlags, shortestInterval, longestInterval, supervisionTimeout = 960;
  void (*onDisconnect)();

  void drop() {
    connected = false;
    buffered.clear();
    pollsOutOfRange = 0;
    onDisconnect();
  }
} radio;

class HCIClass {
 public:
  // Each poll stands for 10 ms, which is also the supervision timeout's unit.
  void poll() {
    if (radio.connected && !radio.inRange &&
        int(++radio.pollsOutOfRange) > radio.supervisionTimeout) {
      radio.drop();
    }
    for (; radio.inRange && !radio.buffered.empty(); radio.buffered.pop_front()) {
      radio.delivered.push_back(radio.buffered.front());
      if (_pendingPkt) _pendingPkt--;
    }
  }

  void sendAclPkt(const std::string &packet) {
    for (int polls = 0; _pendingPkt >= _maxPkt; polls++, waits++) {
      if (polls == 800) exit(puts("The watchdog reset the board."));
      poll();
    }
    _pendingPkt++;
    if (radio.connected) radio.buffered.push_back(packet);
  }

  int waits;

 private:
  uint8_t _maxPkt = 10, _pendingPkt = 0;
};

inline HCIClass HCI{};
