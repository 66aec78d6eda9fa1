// The LSM6DS3 (id 0x69), whose FIFO is untagged words; the LSM6DS3TR-C (0x6A), whose FIFO is the
// same but half the size; and the LSM6DSOX (0x6C), whose FIFO is tagged entries. Only the
// continuous mode is modelled, with the FIFO at the sensors' own rate.
#include "imu.h"

static bool is_ds3(const imu_t *imu) { return imu->id != 0x6C; }

static void reset(imu_t *imu) {
  imu->registers[0x0F] = imu->id;
  imu->registers[0x12] = 0x04;
}

static double rate_hz(const imu_t *imu) {
  int code = imu->registers[0x10] >> 4;
  return code ? 6.5 * (1 << code) : 0;
}

static bool is_low_power(const imu_t *imu) { return imu->registers[0x15] & 0x10; }

// The accelerometer's filter follows its rate only in high-performance mode.
static double filter_hz(const imu_t *imu, int axis) {
  return axis < 3 && is_low_power(imu) ? 700 : rate_hz(imu) / 2;
}

static double counts_per_unit(const imu_t *imu, int axis) {
  static const double mg[4] = {0.061, 0.488, 0.122, 0.244};
  if (axis < 3) return 1000 / mg[imu->registers[0x10] >> 2 & 3];
  return 1000 / (8.75 * (1 << (imu->registers[0x11] >> 2 & 3)));
}

// Whether the gyroscope's readings, or else the accelerometer's, are set to go into the FIFO.
static bool is_batched(const imu_t *imu, bool gyro) {
  const uint8_t *registers = imu->registers;
  int rate = registers[gyro ? 0x11 : 0x10] >> 4;
  if (!rate || registers[0x0A] % 8 != 6) return false;
  if (is_ds3(imu)) {
    return registers[0x0A] >> 3 == rate && (registers[0x08] >> (gyro ? 3 : 0) & 7) == 1;
  }
  return (registers[0x09] >> (gyro ? 4 : 0) & 15) == rate;
}

static void store(imu_t *imu) {
  size_t capacity = imu->id == 0x69 ? 8190 : is_ds3(imu) ? 4092 : 7 * 438;
  for (int first = 3; first >= 0; first -= 3) {  // the gyroscope comes first
    if (!is_batched(imu, first)) continue;
    if (!is_ds3(imu)) imu_push(imu, first ? 1 << 3 : 2 << 3, capacity);
    for (int axis = first; axis < first + 3; axis++) {
      imu_push(imu, (uint8_t)imu->counts[axis], capacity);
      imu_push(imu, (uint8_t)((uint16_t)imu->counts[axis] >> 8), capacity);
    }
  }
}

static void write(imu_t *imu, uint8_t value) {
  uint8_t reg = imu->pointer++;
  if (reg == 0x12 && value & 1) {
    imu_power_on(imu, 0.015);
  } else if (reg != 0x0F) {
    imu->registers[reg] = value;
    if (reg == 0x0A && value % 8 == 0) imu_clear_fifo(imu);
  }
}

static uint8_t read(imu_t *imu) {
  uint8_t reg = imu->pointer;
  if (imu->registers[0x12] & 0x04) imu->pointer++;
  if (is_ds3(imu) ? reg == 0x3E || reg == 0x3F : reg >= 0x78 && reg <= 0x7E) {
    if (reg == 0x3F) imu->pointer = 0x3E;
    if (reg == 0x7E) imu->pointer = 0x78;
    return imu_pop(imu);
  }
  if (reg == 0x3A) {
    size_t entries = imu->fifo_count / (is_ds3(imu) ? 2 : 7);
    imu->registers[0x3A] = (uint8_t)entries;
    imu->registers[0x3B] = (uint8_t)(entries >> 8 | (imu->overrun ? 0x40 : 0));
    if (is_ds3(imu)) {
      imu->registers[0x3C] = (uint8_t)(imu->fifo_taken / 2 % (is_batched(imu, true) ? 6 : 3));
    }
  }
  return imu->registers[reg];
}

const imu_chip_t imu_lsm6 = {
    reset, rate_hz, is_low_power, filter_hz, counts_per_unit, store, write, read,
};
