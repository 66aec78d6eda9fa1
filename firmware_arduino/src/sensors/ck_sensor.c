#include "ck_sensor.h"

#include "../pipeline/ck_flash.h"
#include "../pipeline/ck_math.h"

enum { FIND, CONFIGURE, CLEAR_FIFO, RUN };

#define SETTLE_MS 110  // between the steps of starting: a chip needs up to 100 ms
#define POLL_MS 40
#define SILENCE_MS 300
#define FROZEN_FRAMES 16
#define REST_VALUES 156  // a second of three axes at 52 Hz

void ck_sensor_begin(ck_sensor_t *sensor, const ck_bus_t *bus, const ck_driver_t *driver,
                     const ck_sampling_t *sampling) {
  memset(sensor, 0, sizeof *sensor);
  sensor->bus = bus;
  sensor->driver = driver;
  sensor->sampling = *sampling;
  sensor->health = CK_STARTING;
  uint8_t gyro_halvings = ck_doublings(2000, sampling->gyro_range_dps);
  sensor->scales[0] = (uint16_t)(sampling->accel_range_g * 2000u);
  sensor->scales[1] = (uint16_t)(2u * driver->gyro_full_scale >> gyro_halvings);
}

void ck_sensor_read(ck_sensor_t *sensor, uint8_t reg, uint8_t *bytes, uint8_t count) {
  if (!sensor->bus_health) {
    sensor->bus_health = sensor->bus->read(sensor->address, reg, bytes, count);
  }
  if (sensor->bus_health) memset(bytes, 0, count);
}

void ck_sensor_write(ck_sensor_t *sensor, uint8_t reg, uint8_t value) {
  if (!sensor->bus_health) sensor->bus_health = sensor->bus->write(sensor->address, reg, value);
}

uint8_t ck_doublings(uint16_t value, uint16_t smallest) {
  uint8_t count = 0;
  for (; value > smallest; value /= 2) count++;
  return count;
}

static ck_reading_t fail(ck_sensor_t *sensor, ck_health_t health) {
  sensor->health = health;
  sensor->phase = FIND;
  sensor->waiting = 0;
  return CK_GAP;
}

// Nothing is written to a chip until its id register has been recognised, because a real-time clock
// module can have the same address.
static ck_health_t find(ck_sensor_t *sensor) {
  ck_health_t found = CK_ABSENT;
  for (uint8_t offset = 0; offset < 2; offset++) {
    uint8_t id;
    sensor->address = (uint8_t)(sensor->driver->first_address + offset);
    sensor->bus_health = CK_HEALTHY;
    ck_sensor_read(sensor, sensor->driver->id_register, &id, 1);
    if (sensor->bus_health == CK_BUS_STUCK) return CK_BUS_STUCK;
    if (sensor->bus_health) continue;
    sensor->id = id;
    if (sensor->driver->reset(sensor)) return sensor->bus_health;
    found = CK_FOREIGN;
  }
  return found;
}

// A chip that has just been reset is powered down.
void ck_sensor_stop(ck_sensor_t *sensor) {
  find(sensor);
  fail(sensor, CK_ASLEEP);
}

uint16_t ck_sensor_rest_ms(const ck_sensor_t *sensor) {
  const ck_sampling_t *sampling = &sensor->sampling;
  uint32_t values_hz =
      (uint32_t)sampling->axes * sampling->rate_hz * ck_frames_per_sample(sampling);
  return (uint16_t)(values_hz > REST_VALUES ? 1000ul * REST_VALUES / values_hz : 1000);
}

static void clear_fifo(ck_sensor_t *sensor, uint32_t now_ms) {
  sensor->driver->clear_fifo(sensor);
  sensor->waiting = 0;
  sensor->summed = 0;
  memset(sensor->sums, 0, sizeof sensor->sums);
  sensor->settled = false;
  sensor->heard_ms = now_ms;
}

static ck_reading_t start(ck_sensor_t *sensor, uint32_t now_ms) {
  if (now_ms - sensor->acted_ms < SETTLE_MS) return CK_NOTHING_NEW;
  sensor->acted_ms = now_ms;
  if (sensor->phase == FIND) sensor->bus_health = find(sensor);
  if (sensor->phase == CONFIGURE) sensor->driver->configure(sensor);
  if (sensor->phase == CLEAR_FIFO) clear_fifo(sensor, now_ms);
  if (sensor->bus_health) return fail(sensor, sensor->bus_health);
  sensor->phase++;
  sensor->repeats = 0;
  return CK_NOTHING_NEW;
}

// Adds a frame's share to the running average. If that completes a sample, this converts it from
// the chip's counts to the pipeline's units, starts the next, and returns true.
CK_INLINE bool average(ck_sensor_t *sensor, const int16_t *frame, int16_t *sample) {
  uint8_t frames = ck_frames_per_sample(&sensor->sampling), halvings = frames / 2;  // of 1, 2 or 4
  uint8_t axes = sensor->sampling.axes;
  bool is_last = ++sensor->summed == frames;
  for (uint8_t axis = 0; axis < CK_MAX_AXES && axis < axes; axis++) {
    int16_t sum = (int16_t)(sensor->sums[axis] + (frame[axis] >> halvings));
    if (is_last) sample[axis] = ck_scale(sum, sensor->scales[axis >= CK_GX]);
    sensor->sums[axis] = is_last ? 0 : sum;
  }
  if (is_last) sensor->summed = 0;
  return is_last;
}

CK_INLINE bool is_new(ck_sensor_t *sensor, const int16_t *frame) {
  bool same = frame[0] == sensor->last[0] && frame[1] == sensor->last[1] &&
              frame[2] == sensor->last[2];
  for (uint8_t axis = 0; axis < 3; axis++) sensor->last[axis] = frame[axis];
  sensor->repeats = same ? (uint8_t)(sensor->repeats + 1) : 0;
  return !same;
}

CK_UNROLLED CK_NOINLINE ck_reading_t ck_sensor_poll(ck_sensor_t *sensor, uint32_t now_ms,
                                                    int16_t *sample) {
  if (sensor->phase != RUN) return start(sensor, now_ms);
  // Frames are counted again even if some are unread, since the FIFO may have overflowed meanwhile.
  if (now_ms - sensor->acted_ms >= POLL_MS) {
    sensor->acted_ms = now_ms;
    sensor->waiting = sensor->driver->count_frames(sensor);
    if (sensor->bus_health) return fail(sensor, sensor->bus_health);
    if (sensor->waiting) sensor->heard_ms = now_ms;
    if (now_ms - sensor->heard_ms > SILENCE_MS) return fail(sensor, CK_ASLEEP);
  }
  while (sensor->waiting) {
    int16_t frame[CK_MAX_AXES];
    bool in_step = sensor->waiting > 0 && sensor->driver->read_frame(sensor, frame);
    if (sensor->bus_health) return fail(sensor, sensor->bus_health);
    if (!in_step) {
      sensor->overflows++;
      clear_fifo(sensor, now_ms);
      return CK_GAP;
    }
    sensor->waiting--;
    if (!sensor->settled) {  // the first frame from a cleared FIFO cannot be trusted
      sensor->settled = true;
      continue;
    }
    // After a fault, the readings must change before the chip counts as healthy again.
    if (is_new(sensor, frame)) sensor->health = CK_HEALTHY;
    if (sensor->repeats >= FROZEN_FRAMES) return fail(sensor, CK_FROZEN);
    if (sensor->health == CK_HEALTHY && average(sensor, frame, sample)) return CK_SAMPLE;
  }
  return CK_NOTHING_NEW;
}
