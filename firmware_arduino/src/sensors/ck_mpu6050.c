// The MPU-6050, and the relatives that many GY-521 modules carry in its place.
#include "ck_sensor.h"

enum {
  RATE_DIVIDER = 0x19,
  FILTER = 0x1A,
  GYRO_RANGE = 0x1B,
  ACCEL_RANGE = 0x1C,
  ACCEL_FILTER = 0x1D,  // only on the relatives
  FIFO_SOURCES = 0x23,
  USER_CONTROL = 0x6A,
  POWER = 0x6B,
  FIFO_COUNT = 0x72,
  FIFO_DATA = 0x74,
  WHO_AM_I = 0x75,
};

#define MPU6050_ID 0x68
#define POWER_RESET 0x80
#define POWER_GYRO_CLOCK 0x01  // awake, on the gyroscope's clock: good to 1 % rather than 5 %
#define FIFO_ON 0x40
#define FIFO_RESET 0x04
#define FIFO_ACCEL 0x08
#define FIFO_GYRO 0x70
// The smallest FIFO of these chips holds 512 bytes. A full one drops bytes rather than whole
// frames, after which the axes are misaligned.
#define FIFO_SAFE_BYTES 492

static bool reset(ck_sensor_t *sensor) {
  uint8_t id = sensor->id;
  if (id != MPU6050_ID && id != 0x98 && (id < 0x70 || id > 0x75)) return false;
  ck_sensor_write(sensor, POWER, POWER_RESET);  // or an earlier sketch's settings would remain
  return true;
}

static void configure(ck_sensor_t *sensor) {
  const ck_sampling_t *sampling = &sensor->sampling;
  uint8_t frame_hz = (uint8_t)(sampling->rate_hz * ck_frames_per_sample(sampling));
  // The filter is the nearest of 10, 21 and 44 Hz to the one that the model was trained for.
  uint8_t filter = sampling->rate_hz < 40 ? 5 : sampling->rate_hz < 80 ? 4 : 3;
  if (sampling->filter_hz) filter = sampling->filter_hz < 16 ? 5 : sampling->filter_hz < 32 ? 4 : 3;
  ck_sensor_write(sensor, POWER, POWER_GYRO_CLOCK);
  ck_sensor_write(sensor, RATE_DIVIDER, (uint8_t)((1000 + frame_hz / 2) / frame_hz - 1));
  ck_sensor_write(sensor, FILTER, filter);
  if (sensor->id != MPU6050_ID) ck_sensor_write(sensor, ACCEL_FILTER, filter);
  ck_sensor_write(sensor, GYRO_RANGE, (uint8_t)(ck_doublings(sampling->gyro_range_dps, 250) << 3));
  ck_sensor_write(sensor, ACCEL_RANGE, (uint8_t)(ck_doublings(sampling->accel_range_g, 2) << 3));
  ck_sensor_write(sensor, FIFO_SOURCES, sampling->axes == 6 ? FIFO_ACCEL | FIFO_GYRO : FIFO_ACCEL);
}

static void clear_fifo(ck_sensor_t *sensor) {
  ck_sensor_write(sensor, USER_CONTROL, 0);  // the FIFO only resets while it is off
  ck_sensor_write(sensor, USER_CONTROL, FIFO_RESET);
  ck_sensor_write(sensor, USER_CONTROL, FIFO_ON);
}

static uint16_t big_endian(const uint8_t *bytes) {
  return (uint16_t)((uint16_t)bytes[0] << 8 | bytes[1]);
}

static int16_t count_frames(ck_sensor_t *sensor) {
  uint8_t bytes[2];
  ck_sensor_read(sensor, FIFO_COUNT, bytes, 2);
  uint16_t count = big_endian(bytes);
  if (count > FIFO_SAFE_BYTES) return -1;
  return (int16_t)((uint8_t)(count / 2) / sensor->sampling.axes);
}

static bool read_frame(ck_sensor_t *sensor, int16_t *frame) {
  uint8_t bytes[2 * CK_MAX_AXES];
  uint8_t axes = sensor->sampling.axes;
  ck_sensor_read(sensor, FIFO_DATA, bytes, (uint8_t)(2 * axes));
  for (uint8_t axis = 0; axis < axes; axis++) frame[axis] = (int16_t)big_endian(bytes + 2 * axis);
  return true;
}

const ck_driver_t ck_mpu6050 = {
    0x68, WHO_AM_I, 20000, reset, configure, clear_fifo, count_frames, read_frame,
};
