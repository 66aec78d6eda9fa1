// The latest samples, cut into overlapping windows.
//
// A sample is ax, ay, az in thousandths of a g and, with six axes, gx, gy, gz in tenths of a
// degree per second. The buffer slides along rather than wrapping round, so that each axis is a
// plain array that the statistics read in place.
#ifndef CK_WINDOW_H
#define CK_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

#define CK_MAX_WINDOW 256  // keeps every sum within 32 bits

enum { CK_AX, CK_AY, CK_AZ, CK_GX, CK_GY, CK_GZ, CK_MAX_AXES };

// How the sensor is to be read.
typedef struct {
  uint8_t axes;  // 3 or 6
  uint8_t rate_hz;
  uint8_t accel_range_g;    // 2, 4, 8 or 16
  uint8_t filter_hz;        // the one that training copied, or 0 for one that suits the rate
  uint16_t gyro_range_dps;  // 250, 500, 1000 or 2000
} ck_sampling_t;

typedef struct {
  ck_sampling_t sampling;
  uint16_t length;   // in samples, at most CK_MAX_WINDOW
  uint16_t step;     // in samples, at most length
  int16_t *samples;  // holds axes * length values, one axis after another
  uint16_t filled;   // samples held so far
  uint8_t earlier;  // windows before this one since the last gap, up to 255
} ck_window_t;

// Clamps a sample to the sensor's range and adds it. Returns true if that completes a window, which
// stays valid until the next call.
bool ck_window_add(ck_window_t *window, const int16_t *sample);

// Call at a gap in the samples, so that no window spans the gap.
void ck_window_restart(ck_window_t *window);

static inline int16_t *ck_window_axis(const ck_window_t *window, uint8_t axis) {
  return window->samples + axis * window->length;
}

#endif
