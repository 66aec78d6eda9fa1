// Teaching on the board: type an activity's letter, press the button, and move.
#ifndef CK_LESSON_H
#define CK_LESSON_H

#include "ck_classroom.h"
#include "ck_taught.h"

#define CK_LESSON_RATE_HZ 25
#define CK_LESSON_WINDOW 50  // samples: 2 seconds
#define CK_LESSON_EXAMPLES 8  // windows in a round

// A row of the sketch's table of activities.
typedef struct {
  char letter;  // lower case, and not c, u or x
  char name[16];
  uint8_t leds;
} ck_activity_t;

// One window of movement.
typedef struct {
  const ck_window_t *window;
  ck_channel_t magnitude;  // the total acceleration at each sample, in thousandths of a g
} ck_movement_t;

// A row of the sketch's table of features.
typedef struct {
  char name[12];
  int16_t (*measure)(ck_movement_t *movement);
  char unit[6];
  int16_t steps;  // what `measure` gives for one whole unit
  uint8_t decimals;
} ck_feature_t;

// Starts the lesson. Both tables must be in flash. A program can have only one lesson.
void ck_lesson_begin(ck_classroom_t *classroom, const ck_activity_t *activities,
                     uint8_t activity_count, const ck_feature_t *features, uint8_t feature_count);

#endif
