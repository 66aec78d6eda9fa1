// A modelled motion sensor: its registers, ranges, filter, FIFO, noise, clock error and faults.
// It is written from data sheets and the vendors' drivers, and has never been compared with a chip.
#ifndef IMU_H
#define IMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  IMU_WORKING,
  IMU_UNPOWERED,  // when power returns, it has forgotten its settings
  IMU_FROZEN,     // it repeats its last reading
  IMU_BUS_SHORTED,
  IMU_HOLDING_SDA,  // it holds SDA low until SCL is pulsed
} imu_fault_t;

typedef struct imu imu_t;

// What differs between chips.
typedef struct {
  void (*reset)(imu_t *imu);
  double (*rate_hz)(const imu_t *imu);  // 0 while it sleeps
  bool (*is_low_power)(const imu_t *imu);  // of the accelerometer
  double (*filter_hz)(const imu_t *imu, int axis);
  double (*counts_per_unit)(const imu_t *imu, int axis);
  void (*store)(imu_t *imu);  // takes `counts` into its registers and FIFO
  void (*write)(imu_t *imu, uint8_t value);
  uint8_t (*read)(imu_t *imu);  // `write` and `read` also advance `pointer`
} imu_chip_t;

struct imu {
  const imu_chip_t *chip;
  uint8_t id, address;
  double clock_error;  // 0.05 runs 5 % fast
  imu_fault_t fault;

  const float *motion;  // rows of six, in g and degrees per second, played in a loop
  size_t motion_rows;
  double motion_hz, motion_start_s;

  double now_s, sampled_s, ready_s;
  double filtered[6];
  int16_t counts[6];
  uint32_t noise;

  uint8_t registers[128], pointer;
  bool expects_pointer, overrun;
  uint8_t fifo[8192];
  size_t fifo_first, fifo_count, fifo_taken;
  uint32_t writes;
};

extern const imu_chip_t imu_mpu, imu_lsm6;

// The id picks the family: an LSM6 for 0x69, 0x6A and 0x6C, an MPU for any other.
imu_t *imu_new(uint8_t id, uint8_t address, double clock_error);
void imu_play(imu_t *imu, const float *motion, size_t rows, double rate_hz);
void imu_set_fault(imu_t *imu, imu_fault_t fault);
void imu_advance(imu_t *imu, double now_s);

// An I2C transfer is imu_select, which returns true if the address is acknowledged, and then bytes.
bool imu_select(imu_t *imu, uint8_t address);
void imu_write(imu_t *imu, uint8_t byte);
uint8_t imu_read(imu_t *imu);

// Helpers for imu_lsm6.c and imu_mpu.c.
void imu_power_on(imu_t *imu, double ready_in_s);
void imu_push(imu_t *imu, uint8_t byte, size_t capacity);
uint8_t imu_pop(imu_t *imu);
void imu_clear_fifo(imu_t *imu);

#endif
