// A motion sensor on an I2C bus, read through its FIFO so that a busy moment loses nothing.
//
// Poll it often. Polling finds the chip, sets it up, monitors its health and restarts it after any
// fault, all without blocking. What differs between chips is in a driver.
#ifndef CK_SENSOR_H
#define CK_SENSOR_H

#include "../pipeline/ck_flash.h"
#include "../pipeline/ck_window.h"

typedef enum {
  CK_HEALTHY,
  CK_STARTING,
  CK_ABSENT,     // nothing answers
  CK_FOREIGN,    // something answers, but it is not a chip that the driver knows
  CK_ASLEEP,     // it answers but gives no samples, as after a dip in its power
  CK_FROZEN,     // it repeats one sample exactly, which a live sensor's noise never allows
  CK_BUS_STUCK,  // a wire is held low
} ck_health_t;

typedef enum {
  CK_NOTHING_NEW,
  CK_SAMPLE,
  CK_GAP,  // samples were lost, so restart the window
} ck_reading_t;

// The board's I2C callbacks. Each must return CK_HEALTHY, CK_ABSENT or CK_BUS_STUCK within about 30
// ms.
typedef struct {
  ck_health_t (*read)(uint8_t address, uint8_t reg, uint8_t *bytes, uint8_t count);
  ck_health_t (*write)(uint8_t address, uint8_t reg, uint8_t value);
  uint8_t burst_bytes;  // the most that one read can take; with 0, frames are read one at a time
} ck_bus_t;

typedef struct ck_sensor ck_sensor_t;

// The driver for one family of chips. A frame is one reading of all the axes, in the chip's own
// counts. Several frames may be averaged into one sample.
typedef struct {
  uint8_t first_address;  // the chip is at this I2C address or the next
  uint8_t id_register;
  uint16_t gyro_full_scale;  // 32768 counts at the 2000 dps range, in tenths of a degree a second
  bool (*reset)(ck_sensor_t *sensor);  // false if sensor->id is not this driver's chip
  void (*configure)(ck_sensor_t *sensor);
  void (*clear_fifo)(ck_sensor_t *sensor);
  int16_t (*count_frames)(ck_sensor_t *sensor);           // -1 if the FIFO has overflowed
  bool (*read_frame)(ck_sensor_t *sensor, int16_t *frame);  // false if the FIFO is misaligned
} ck_driver_t;

struct ck_sensor {
  const ck_bus_t *bus;
  const ck_driver_t *driver;
  ck_sampling_t sampling;
  ck_health_t health;
  uint8_t address, id;
  uint16_t overflows;
  int16_t waiting;  // frames that are known to be in the FIFO
  // The rest is private.
  ck_health_t bus_health;
  uint8_t phase, repeats, summed;
  bool settled;
  uint32_t acted_ms, heard_ms;
  int16_t last[3];
  int16_t sums[CK_MAX_AXES];
  uint16_t scales[2];  // 65536 counts in a sample's units: acceleration, then rotation
};

extern const ck_driver_t ck_mpu6050;  // and its relatives
extern const ck_driver_t ck_lsm6;     // LSM6DS3, LSM6DS3TR-C and LSM6DSOX

// Starts looking for the sensor. Call it again to change the sampling.
void ck_sensor_begin(ck_sensor_t *sensor, const ck_bus_t *bus, const ck_driver_t *driver,
                     const ck_sampling_t *sampling);

// Powers the chip down. It reports CK_ASLEEP until ck_sensor_begin is called again.
void ck_sensor_stop(ck_sensor_t *sensor);

// How long the FIFO may be left unread. This fills under two thirds of the smallest FIFO.
uint16_t ck_sensor_rest_ms(const ck_sensor_t *sensor);

// At least every ck_sensor_rest_ms, call this until it returns CK_NOTHING_NEW. `sample` must hold
// six values.
ck_reading_t ck_sensor_poll(ck_sensor_t *sensor, uint32_t now_ms, int16_t *sample);

// For drivers. After one transfer fails the rest are skipped, and reads give zeros.
void ck_sensor_read(ck_sensor_t *sensor, uint8_t reg, uint8_t *bytes, uint8_t count);
void ck_sensor_write(ck_sensor_t *sensor, uint8_t reg, uint8_t value);

// The chips' low-pass filters are too weak to stop a fast vibration from aliasing into what looks
// like a slow step. So at low rates the chip runs at about 52 Hz, and this many frames are
// averaged.
CK_LOOP_INLINE uint8_t ck_frames_per_sample(const ck_sampling_t *sampling) {
  return sampling->rate_hz < 20 ? 4 : sampling->rate_hz < 40 ? 2 : 1;
}

// 0, 1, 2 or 3 for a range that is 1, 2, 4 or 8 times the smallest.
uint8_t ck_doublings(uint16_t value, uint16_t smallest);

#endif
