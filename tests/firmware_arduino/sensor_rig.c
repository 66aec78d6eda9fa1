// A driver against a modelled chip, natively. Prints "time_ms health sample..." for each sample,
// "time_ms health gap" for each gap, and at the end "overflows writes low_power".
//
// usage: sensor_rig ID ADDRESS AXES RATE_HZ RANGE_G RANGE_DPS FAULT, with motion on standard input.
// The fault lasts from 2 s to 4 s; fault 9 is a processor too busy to poll from 2 s to 32 s.
// Fault 10 is the same, but begins with frames that have been counted and not yet read.
#include <stdio.h>
#include <stdlib.h>

#include "sensors/ck_sensor.h"
#include "imu.h"

static imu_t *imu;

static ck_health_t select_register(uint8_t address, uint8_t reg) {
  if (imu->fault == IMU_BUS_SHORTED) return CK_BUS_STUCK;
  if (!imu_select(imu, address)) return CK_ABSENT;
  imu_write(imu, reg);
  return CK_HEALTHY;
}

static ck_health_t bus_read(uint8_t address, uint8_t reg, uint8_t *bytes, uint8_t count) {
  ck_health_t health = select_register(address, reg);
  while (!health && count--) *bytes++ = imu_read(imu);
  return health;
}

static ck_health_t bus_write(uint8_t address, uint8_t reg, uint8_t value) {
  ck_health_t health = select_register(address, reg);
  if (!health) imu_write(imu, value);
  return health;
}

int main(int count, char **words) {
  static const ck_bus_t bus = {bus_read, bus_write, 255};
  static float motion[6 * 1000];
  int given[8] = {0};
  for (int i = 1; i < count && i < 8; i++) given[i] = atoi(words[i]);
  imu = imu_new((uint8_t)given[1], (uint8_t)given[2], 0);
  imu_play(imu, motion, fread(motion, 6 * sizeof(float), 1000, stdin), 1000);
  ck_sampling_t sampling = {(uint8_t)given[3], (uint8_t)given[4], (uint8_t)given[5], 0,
                            (uint16_t)given[6]};
  ck_sensor_t sensor;
  ck_sensor_begin(&sensor, &bus, given[2] >= 0x6A ? &ck_lsm6 : &ck_mpu6050, &sampling);

  for (uint32_t now_ms = 0; now_ms < (given[7] >= 9 ? 38000u : 8000u); now_ms++) {
    if (given[7] == 10 && now_ms == 1700) now_ms = 1999;
    if (given[7] >= 9 && now_ms == 2000) now_ms = 32000;
    imu_advance(imu, now_ms / 1000.0);
    if (now_ms == 2000 || now_ms == 4000) {
      imu_set_fault(imu, (imu_fault_t)(now_ms == 2000 ? given[7] : 0));
    }
    int16_t sample[CK_MAX_AXES];
    for (ck_reading_t reading; (reading = ck_sensor_poll(&sensor, now_ms, sample));) {
      printf("%u %d", now_ms, sensor.health);
      for (int axis = 0; reading == CK_SAMPLE && axis < sampling.axes; axis++) {
        printf(" %d", sample[axis]);
      }
      puts(reading == CK_GAP ? " gap" : "");
      if (given[7] == 10 && now_ms == 1999) break;
    }
  }
  printf("%u %u %d\n", sensor.overflows, imu->writes, imu->chip->is_low_power(imu));
  free(imu);
  return 0;
}
