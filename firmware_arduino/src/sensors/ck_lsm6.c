// The two chips that ship on the Nano 33 IoT. They measure alike, but their FIFOs differ: the
// LSM6DS3's is a stream of words in a fixed pattern, and the LSM6DSOX's is a queue of tagged
// entries, one for each sensor. The LSM6DS3TR-C, as on the XIAO nRF52840 Sense, is driven as an
// LSM6DS3. In the registers used here it differs only in its FIFO's count, which has 11 bits.
//
// The processor is awake for as long as the bus is busy, so frames are read in bursts. A long read
// of either FIFO wraps round to its first data register by itself.
#include <string.h>

#include "../pipeline/ck_flash.h"
#include "ck_sensor.h"

enum {
  DS3_FIFO_SOURCES = 0x08,
  DSOX_FIFO_RATES = 0x09,
  FIFO_MODE = 0x0A,
  WHO_AM_I = 0x0F,
  ACCEL_CONTROL = 0x10,
  GYRO_CONTROL = 0x11,
  CONTROL = 0x12,
  ACCEL_POWER = 0x15,
  GYRO_POWER = 0x16,
  FIFO_STATUS = 0x3A,
  DS3_FIFO_DATA = 0x3E,
  DSOX_FIFO_TAG = 0x78,
};

#define DS3_ID 0x69
#define DS3TRC_ID 0x6A
#define DSOX_ID 0x6C
#define CONTROL_RESET 0x01
#define CONTROL_WHOLE_READS 0x44  // block data update, and address auto-increment
#define ACCEL_LOW_POWER 0x10      // XL_HM_MODE
#define GYRO_LOW_POWER 0x80       // G_HM_MODE
#define FIFO_CONTINUOUS 0x06
#define FIFO_OVERRUN 0x40
#define TAG_GYRO 1
#define TAG_ACCEL 2

#ifdef __AVR__
#define BURST_BYTES 14  // one frame, to save RAM
#else
#define BURST_BYTES 252
#endif

// This is not in ck_sensor_t, where it would cost an UNO RAM. So a program can have only one LSM6.
static struct {
  uint8_t bytes[BURST_BYTES];
  uint8_t next, frames;  // the offset of the next frame, and how many are left
  uint8_t filtered;      // frames since the FIFO was cleared, counted up to 2
  int16_t previous[3];
} burst;

CK_LOOP_INLINE bool is_ds3(const ck_sensor_t *sensor) { return sensor->id != DSOX_ID; }

CK_LOOP_INLINE bool has_gyro(const ck_sensor_t *sensor) { return sensor->sampling.axes == 6; }

// Low-power mode is noisier, and has almost no filter. A model can bear that if its samples are
// averages of several frames. Faster models, and recordings, get the high-performance mode.
CK_LOOP_INLINE bool is_low_power(const ck_sensor_t *sensor) {
  return ck_frames_per_sample(&sensor->sampling) > 1;
}

// 3 for 52 Hz, 4 for 104 Hz.
static uint8_t rate_code(const ck_sensor_t *sensor) {
  return sensor->sampling.rate_hz * ck_frames_per_sample(&sensor->sampling) < 80 ? 3 : 4;
}

static bool reset(ck_sensor_t *sensor) {
  if (sensor->id != DS3_ID && sensor->id != DS3TRC_ID && sensor->id != DSOX_ID) return false;
  ck_sensor_write(sensor, CONTROL, CONTROL_RESET);
  return true;
}

static void configure(ck_sensor_t *sensor) {
  static const uint8_t accel_codes[] = {0, 2, 3, 1};  // 2, 4, 8 and 16 g
  uint8_t rate = rate_code(sensor);
  uint8_t accel = accel_codes[ck_doublings(sensor->sampling.accel_range_g, 2)];
  uint8_t gyro = ck_doublings(sensor->sampling.gyro_range_dps, 250);
  ck_sensor_write(sensor, CONTROL, CONTROL_WHOLE_READS);
  if (is_low_power(sensor)) {
    ck_sensor_write(sensor, ACCEL_POWER, ACCEL_LOW_POWER);
    ck_sensor_write(sensor, GYRO_POWER, GYRO_LOW_POWER);
  }
  ck_sensor_write(sensor, ACCEL_CONTROL, (uint8_t)(rate << 4 | accel << 2));
  // The gyroscope draws most of the chip's current, so it stays off unless it is read.
  if (has_gyro(sensor)) ck_sensor_write(sensor, GYRO_CONTROL, (uint8_t)(rate << 4 | gyro << 2));
  if (is_ds3(sensor)) {
    ck_sensor_write(sensor, DS3_FIFO_SOURCES, has_gyro(sensor) ? 0x09 : 0x01);
  } else {
    ck_sensor_write(sensor, DSOX_FIFO_RATES, (uint8_t)(has_gyro(sensor) ? rate << 4 | rate : rate));
  }
}

static void clear_fifo(ck_sensor_t *sensor) {
  uint8_t rate = (uint8_t)(is_ds3(sensor) ? rate_code(sensor) << 3 : 0);
  ck_sensor_write(sensor, FIFO_MODE, 0);
  ck_sensor_write(sensor, FIFO_MODE, rate | FIFO_CONTINUOUS);
  burst.frames = burst.filtered = 0;
}

static int16_t count_frames(ck_sensor_t *sensor) {
  uint8_t status[4];
  bool ds3 = is_ds3(sensor);
  ck_sensor_read(sensor, FIFO_STATUS, status, ds3 ? 4 : 2);
  if (status[1] & FIFO_OVERRUN) return -1;
  uint8_t high_bits = sensor->id == DS3_ID ? 0x0F : ds3 ? 0x07 : 0x03;
  int16_t entries = (int16_t)((status[1] & high_bits) << 8 | status[0]);
  if (!ds3) return (int16_t)(burst.frames + (has_gyro(sensor) ? entries / 2 : entries));
  if (entries && status[2]) return -1;  // the next word is not the first of the pattern
  return (int16_t)(burst.frames + entries / sensor->sampling.axes);
}

CK_LOOP_INLINE void unpack(const uint8_t *bytes, int16_t *three) {
  for (uint8_t axis = 0; axis < 3; axis++, bytes += 2) {
    three[axis] = (int16_t)((uint16_t)bytes[1] << 8 | bytes[0]);
  }
}

// The next frame's bytes. If the last burst is used up, this reads another.
CK_LOOP_INLINE const uint8_t *next_frame(ck_sensor_t *sensor) {
  bool ds3 = is_ds3(sensor);
  uint8_t frame_bytes = (uint8_t)((ds3 ? 6 : 7) << has_gyro(sensor));
  if (!burst.frames) {
    uint8_t room = sensor->bus->burst_bytes;
    if (room > BURST_BYTES) room = BURST_BYTES;
    burst.frames = (uint8_t)(room / frame_bytes);
    if (burst.frames > sensor->waiting) burst.frames = (uint8_t)sensor->waiting;
    if (!burst.frames) burst.frames = 1;
    burst.next = 0;
    ck_sensor_read(sensor, ds3 ? DS3_FIFO_DATA : DSOX_FIFO_TAG, burst.bytes,
                   (uint8_t)(burst.frames * frame_bytes));
  }
  const uint8_t *bytes = burst.bytes + burst.next;
  burst.next = (uint8_t)(burst.next + frame_bytes);
  burst.frames--;
  return bytes;
}

CK_LOOP_INLINE bool unpack_tagged(const uint8_t *bytes, bool gyro, int16_t *frame) {
  uint8_t seen = 0;
  for (uint8_t entries = gyro ? 2 : 1; entries; entries--, bytes += 7) {
    uint8_t tag = bytes[0] >> 3;
    if (tag != TAG_ACCEL && tag != TAG_GYRO) return false;
    unpack(bytes + 1, tag == TAG_GYRO ? frame + CK_GX : frame);
    seen |= tag;
  }
  return seen == (gyro ? TAG_ACCEL | TAG_GYRO : TAG_ACCEL);
}

// Models are trained for the accelerometer's 26 Hz filter, which low-power mode lacks. Mixing in an
// eighth of the previous frame gives the same gain, within 2 %, up to 21 Hz. The first frame from a
// cleared FIFO cannot be trusted, so it is not mixed into the second.
CK_LOOP_INLINE void restore_filter(int16_t *frame) {
  if (burst.filtered < 2) {
    burst.filtered++;
    memcpy(burst.previous, frame, sizeof burst.previous);
  }
  for (uint8_t axis = 0; axis < 3; axis++) {
    int16_t value = frame[axis];
    frame[axis] = (int16_t)(value + (((int32_t)burst.previous[axis] - value + 4) >> 3));
    burst.previous[axis] = value;
  }
}

CK_UNROLLED static bool read_frame(ck_sensor_t *sensor, int16_t *frame) {
  const uint8_t *bytes = next_frame(sensor);
  if (is_ds3(sensor)) {
    if (has_gyro(sensor)) unpack(bytes, frame + CK_GX);
    unpack(has_gyro(sensor) ? bytes + 6 : bytes, frame);
  } else if (!unpack_tagged(bytes, has_gyro(sensor), frame)) {
    return false;
  }
  if (is_low_power(sensor)) restore_filter(frame);
  return true;
}

// At the 2000 dps range a count is 0.07 dps, so full scale is really 2294 dps.
const ck_driver_t ck_lsm6 = {
    0x6A, WHO_AM_I, 22938, reset, configure, clear_fifo, count_frames, read_frame,
};
