#include "imu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SUBSTEPS 8  // the filter is stepped this many times for each reading
#define NOISE_G 0.004
#define LOW_POWER_NOISE_G 0.0052  // 3 mg RMS, the LSM6DSO's at its widest range
#define NOISE_DPS 0.2

imu_t *imu_new(uint8_t id, uint8_t address, double clock_error) {
  static const float lying_still[6] = {0, 0, 1, 0, 0, 0};
  imu_t *imu = calloc(1, sizeof *imu);
  if (!imu) abort();
  imu->chip = id == 0x69 || id == 0x6A || id == 0x6C ? &imu_lsm6 : &imu_mpu;
  imu->id = id;
  imu->address = address;
  imu->clock_error = clock_error;
  imu_play(imu, lying_still, 1, 1);
  imu_power_on(imu, 0.03);
  return imu;
}

void imu_play(imu_t *imu, const float *motion, size_t rows, double rate_hz) {
  imu->motion = motion;
  imu->motion_rows = rows;
  imu->motion_hz = rate_hz;
  imu->motion_start_s = imu->now_s;
}

void imu_power_on(imu_t *imu, double ready_in_s) {
  memset(imu->registers, 0, sizeof imu->registers);
  imu_clear_fifo(imu);
  imu->ready_s = imu->now_s + ready_in_s;
  imu->chip->reset(imu);
}

void imu_set_fault(imu_t *imu, imu_fault_t fault) {
  if (imu->fault == IMU_UNPOWERED) imu_power_on(imu, 0.03);
  imu->fault = fault;
}

static double noise(imu_t *imu) {
  imu->noise = imu->noise * 1664525u + 1013904223u;
  return (imu->noise >> 8) / 8388608.0 - 1;
}

// Takes one reading. The low-pass filter has one pole, which is what the data sheets' delays imply,
// and is the gentlest that a chip could have.
static void sense(imu_t *imu, double period_s) {
  double pulls[2];  // for the accelerometer, and the gyroscope
  for (int part = 0; part < 2; part++) {
    pulls[part] = 1 - exp(-6.283185307 * imu->chip->filter_hz(imu, 3 * part) * period_s / SUBSTEPS);
  }
  double noise_g = imu->chip->is_low_power(imu) ? LOW_POWER_NOISE_G : NOISE_G;
  for (int step = 1; step <= SUBSTEPS; step++) {
    double time_s = imu->sampled_s + period_s * step / SUBSTEPS - imu->motion_start_s;
    double position = time_s > 0 ? time_s * imu->motion_hz : 0;
    size_t row = (size_t)position;
    double part = position - (double)row;
    const float *before = imu->motion + 6 * (row % imu->motion_rows);
    const float *after = imu->motion + 6 * ((row + 1) % imu->motion_rows);
    for (int axis = 0; axis < 6; axis++) {
      double value = before[axis] + part * (after[axis] - before[axis]);
      imu->filtered[axis] += pulls[axis >= 3] * (value - imu->filtered[axis]);
    }
  }
  for (int axis = 0; axis < 6; axis++) {
    double value = imu->filtered[axis] + noise(imu) * (axis < 3 ? noise_g : NOISE_DPS);
    double counts = value * imu->chip->counts_per_unit(imu, axis);
    imu->counts[axis] = (int16_t)(counts > 32767 ? 32767 : counts < -32768 ? -32768 : counts);
  }
}

void imu_advance(imu_t *imu, double now_s) {
  imu->now_s = now_s;
  double rate_hz = imu->chip->rate_hz(imu) * (1 + imu->clock_error);
  if (rate_hz <= 0 || imu->fault == IMU_UNPOWERED) {
    imu->sampled_s = now_s;
    return;
  }
  for (; imu->sampled_s + 1 / rate_hz <= now_s; imu->sampled_s += 1 / rate_hz) {
    if (imu->fault != IMU_FROZEN) sense(imu, 1 / rate_hz);
    imu->chip->store(imu);
  }
}

bool imu_select(imu_t *imu, uint8_t address) {
  imu->expects_pointer = true;
  return address == imu->address && imu->fault != IMU_UNPOWERED && imu->now_s >= imu->ready_s;
}

void imu_write(imu_t *imu, uint8_t byte) {
  if (imu->expects_pointer) {
    imu->pointer = byte;
  } else {
    imu->writes++;
    imu->chip->write(imu, byte);
  }
  imu->pointer &= 0x7F;
  imu->expects_pointer = false;
}

uint8_t imu_read(imu_t *imu) {
  uint8_t byte = imu->chip->read(imu);
  imu->pointer &= 0x7F;
  return byte;
}

void imu_push(imu_t *imu, uint8_t byte, size_t capacity) {
  if (imu->fifo_count == capacity) {
    imu_pop(imu);
    imu->overrun = true;
  }
  imu->fifo[(imu->fifo_first + imu->fifo_count++) % sizeof imu->fifo] = byte;
}

uint8_t imu_pop(imu_t *imu) {
  if (!imu->fifo_count) return 0;
  uint8_t byte = imu->fifo[imu->fifo_first];
  imu->fifo_first = (imu->fifo_first + 1) % sizeof imu->fifo;
  imu->fifo_count--;
  imu->fifo_taken++;
  return byte;
}

void imu_clear_fifo(imu_t *imu) {
  imu->fifo_count = imu->fifo_taken = 0;
  imu->overrun = false;
}
