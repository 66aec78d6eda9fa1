// The sensor's bus, driven directly through an ATmega's I2C registers at 100 kHz. Arduino's Wire
// library does the same, but its buffers take a tenth of the RAM.
#ifndef CK_TWI_H
#define CK_TWI_H

#include <util/twi.h>

#include "ck_bus_clear.h"

extern "C" {
#include "../sensors/ck_sensor.h"
}

namespace ck_twi {

const uint16_t TIMEOUT_LOOPS = 10000;  // about 5 ms

static ck_health_t health;  // of the transfer under way; after a failure the rest is skipped

static void begin() {
  TWCR = 0;
  ck_bus_clear();
  TWSR = 0;
  TWBR = (F_CPU / 100000 - 16) / 2;
}

static void await(uint8_t bit, uint8_t wanted) {
  for (uint16_t left = TIMEOUT_LOOPS; (TWCR & bit) != wanted;) {
    if (--left) continue;
    health = CK_BUS_STUCK;
    return;
  }
}

static void step(uint8_t control, uint8_t expected) {
  if (health) return;
  TWCR = _BV(TWINT) | _BV(TWEN) | control;
  await(_BV(TWINT), _BV(TWINT));
  if (health || TW_STATUS == expected) return;
  // A line that is held low looks like another master, or like a broken start.
  health = TW_STATUS == TW_MT_ARB_LOST || TW_STATUS == TW_BUS_ERROR ? CK_BUS_STUCK : CK_ABSENT;
}

static void send(uint8_t byte, uint8_t expected) {
  if (!health) TWDR = byte;
  step(0, expected);
}

static void select(uint8_t address, uint8_t reg) {
  health = CK_HEALTHY;
  step(_BV(TWSTA), TW_START);
  send(address << 1 | TW_WRITE, TW_MT_SLA_ACK);
  send(reg, TW_MT_DATA_ACK);
}

static ck_health_t finish() {
  if (health != CK_BUS_STUCK) {
    TWCR = _BV(TWINT) | _BV(TWEN) | _BV(TWSTO);
    await(_BV(TWSTO), 0);
  }
  if (health == CK_BUS_STUCK) begin();
  return health;
}

static ck_health_t read(uint8_t address, uint8_t reg, uint8_t *bytes, uint8_t count) {
  select(address, reg);
  step(_BV(TWSTA), TW_REP_START);
  send(address << 1 | TW_READ, TW_MR_SLA_ACK);
  while (count--) {
    step(count ? _BV(TWEA) : 0, count ? TW_MR_DATA_ACK : TW_MR_DATA_NACK);
    *bytes++ = TWDR;
  }
  return finish();
}

static ck_health_t write(uint8_t address, uint8_t reg, uint8_t value) {
  select(address, reg);
  send(value, TW_MT_DATA_ACK);
  return finish();
}

static const ck_bus_t bus = {read, write, 0};

}  // namespace ck_twi

#endif
