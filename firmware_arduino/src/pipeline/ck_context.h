// Features computed from other features. They let a model compare this window with earlier ones.
#ifndef CK_CONTEXT_H
#define CK_CONTEXT_H

#include "ck_window.h"

// log2(|value| + 2) in 1024ths. The 2 keeps a still sensor's noise from looking like change.
int16_t ck_level(int16_t value);

int16_t ck_difference(int16_t one, int16_t two);

// A running average that gives the new value a weight of 1 / `windows`. `last` is its previous
// result. Just after a gap it is the plain mean of the windows so far, so that the first of them
// does not get too much weight.
int16_t ck_average(const ck_window_t *window, int16_t value, uint8_t windows, int16_t last);

// How far one unit vector lies from another, in 16384ths.
int16_t ck_distance(int16_t x, int16_t y, int16_t z, int16_t from_x, int16_t from_y,
                    int16_t from_z);

#endif
