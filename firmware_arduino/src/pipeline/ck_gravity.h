// Channels in gravity's frame. They stay the same however the collar is turned, and accelerations
// are divided by the measured size of gravity, so a badly calibrated sensor matters less.
// `scratch` is as in ck_channels.h.
#ifndef CK_GRAVITY_H
#define CK_GRAVITY_H

#include "ck_channels.h"

typedef struct {
  int16_t up[3];  // a unit vector, in 16384ths
  uint16_t size;  // in thousandths of a g, and at least half a g
} ck_gravity_t;

// Estimates gravity from the result of ck_window_means.
void ck_find_gravity(ck_gravity_t *gravity, const int16_t *means);

static inline int16_t ck_up(const ck_gravity_t *gravity, uint8_t axis) { return gravity->up[axis]; }

// The acceleration along gravity, less 1 g, and the length of the acceleration across gravity.
void ck_channel_vertical(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                         const ck_gravity_t *gravity);
void ck_channel_horizontal(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                           const ck_gravity_t *gravity);

// The rate of rotation about the vertical (spin), and about horizontal axes (sway).
void ck_channel_spin(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                     const ck_gravity_t *gravity);
void ck_channel_sway(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                     const ck_gravity_t *gravity);

// How fast the acceleration changes, in fiftieths of a g per second. It has one value fewer than
// the window has samples. `jerk_3d` is not divided by gravity.
void ck_channel_jerk(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch,
                     const ck_gravity_t *gravity);
void ck_channel_jerk_3d(ck_channel_t *channel, const ck_window_t *window, int16_t *scratch);

#endif
