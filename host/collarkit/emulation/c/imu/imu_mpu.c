// The MPU-6050. Any other id stands for a relative, with the MPU-6500's smaller FIFO and its
// separate accelerometer filter.
#include "imu.h"

static bool is_relative(const imu_t *imu) { return imu->id != 0x68; }

static void reset(imu_t *imu) {
  imu->registers[0x6B] = 0x40;  // asleep
  imu->registers[0x75] = imu->id;
}

static double rate_hz(const imu_t *imu) {
  if (imu->registers[0x6B] & 0x40) return 0;
  return (imu->registers[0x1A] % 8 % 7 ? 1000.0 : 8000.0) / (1 + imu->registers[0x19]);
}

static bool is_low_power(const imu_t *imu) {
  (void)imu;
  return false;
}

static double filter_hz(const imu_t *imu, int axis) {
  (void)axis;
  static const double corners_hz[8] = {260, 184, 94, 44, 21, 10, 5, 260};
  return corners_hz[imu->registers[is_relative(imu) ? 0x1D : 0x1A] % 8];
}

static double counts_per_unit(const imu_t *imu, int axis) {
  int range = imu->registers[axis < 3 ? 0x1C : 0x1B] >> 3 & 3;
  return (axis < 3 ? 16384.0 : 131.0) / (1 << range);
}

static void store(imu_t *imu) {
  static const uint8_t source_bits[6] = {0x08, 0x08, 0x08, 0x40, 0x20, 0x10};
  for (int axis = 0; axis < 6; axis++) {
    uint8_t *bytes = imu->registers + 0x3B + 2 * axis + (axis < 3 ? 0 : 2);
    bytes[0] = (uint8_t)((uint16_t)imu->counts[axis] >> 8);
    bytes[1] = (uint8_t)imu->counts[axis];
    if (!(imu->registers[0x6A] & 0x40) || !(imu->registers[0x23] & source_bits[axis])) continue;
    for (int i = 0; i < 2; i++) imu_push(imu, bytes[i], is_relative(imu) ? 512 : 1024);
  }
}

static void write(imu_t *imu, uint8_t value) {
  uint8_t reg = imu->pointer++;
  if (reg == 0x6B && value & 0x80) {
    imu_power_on(imu, 0.1);
  } else if (reg == 0x6A) {
    if (value & 0x04 && !(imu->registers[reg] & 0x40)) imu_clear_fifo(imu);
    imu->registers[reg] = value & 0xF8;
  } else if (reg == 0x6B || (reg != 0x75 && !(imu->registers[0x6B] & 0x40))) {
    imu->registers[reg] = value;  // asleep, it takes no other settings
  }
}

static uint8_t read(imu_t *imu) {
  if (imu->pointer == 0x74) return imu_pop(imu);
  if (imu->pointer == 0x72) {
    imu->registers[0x72] = (uint8_t)(imu->fifo_count >> 8);
    imu->registers[0x73] = (uint8_t)imu->fifo_count;
  }
  return imu->registers[imu->pointer++];
}

const imu_chip_t imu_mpu = {
    reset, rate_hz, is_low_power, filter_hz, counts_per_unit, store, write, read,
};
