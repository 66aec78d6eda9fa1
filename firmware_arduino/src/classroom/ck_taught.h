// A nearest-centroid classifier that learns on the board.
//
// It keeps only running totals. An activity's centroid is its average example, and a new window
// goes to the nearest. Each difference is first divided by that feature's spread over all the
// examples, or else the feature with the biggest numbers would decide everything.
#ifndef CK_TAUGHT_H
#define CK_TAUGHT_H

#include "../pipeline/ck_decide.h"
#include "ck_eeprom.h"

#define CK_MAX_ACTIVITIES 5
#define CK_MAX_FEATURES 4

// The running totals of all the examples. In this order the fields have no padding, so the struct
// is saved to EEPROM as it is.
typedef struct {
  uint64_t squares[CK_MAX_FEATURES];
  int32_t sums[CK_MAX_ACTIVITIES][CK_MAX_FEATURES];
  uint16_t counts[CK_MAX_ACTIVITIES];
  uint16_t signature;               // a CRC of the features' names
  char letters[CK_MAX_ACTIVITIES];  // which activity each row was taught as
  uint8_t version, number;          // the format's version, and a count that finds the newer save
} ck_examples_t;

typedef struct {
  uint8_t activities, features;
  int16_t least_spreads[CK_MAX_FEATURES];  // a floor on each spread, so that noise is not magnified
  ck_examples_t examples;
  // ck_taught_prepare computes the rest. Centroids are in 256ths of a spread from the mean.
  int16_t means[CK_MAX_FEATURES], spreads[CK_MAX_FEATURES];
  int16_t centroids[CK_MAX_ACTIVITIES][CK_MAX_FEATURES];
} ck_taught_t;

// Adds one window's features as an example. Does nothing once the activity has 65,535 examples.
void ck_taught_learn(ck_taught_t *taught, uint8_t activity, const int16_t *features);

// Call after the examples change.
void ck_taught_prepare(ck_taught_t *taught);

// How many activities have examples.
uint8_t ck_taught_known(const ck_taught_t *taught);

// Finds the nearest centroid. If fewer than two activities have examples there is nothing to choose
// between, and the label is `activities`, which means unknown.
ck_answer_t ck_taught_classify(const ck_taught_t *taught, const int16_t *features);

// The EEPROM holds the last two saves. A power cut during a save leaves the newer of them.
void ck_examples_save(const ck_eeprom_t *eeprom, ck_examples_t *examples);

// Loads the last save or, if `earlier` is set, the one before it. If there is none, it clears
// `examples` and returns false.
bool ck_examples_load(const ck_eeprom_t *eeprom, ck_examples_t *examples, bool earlier);

#endif
