// The classroom firmware: three LEDs, a button, typed letters, and the day's totals.
// It runs a model from a computer as it is; ck_teaching.h adds teaching on the board.
#ifndef CK_CLASSROOM_H
#define CK_CLASSROOM_H

#include "../common/ck_tracker.h"
#include "ck_eeprom.h"

enum { CK_GREEN = 1, CK_YELLOW = 2, CK_RED = 4, CK_BLINKING = 8 };

// The hardware that the classroom needs from a board.
typedef struct {
  const ck_bus_t *bus;
  const ck_driver_t *driver;  // for the sensor on that bus
  ck_stream_t serial;
  ck_eeprom_t eeprom;
  uint32_t (*now_ms)(void);
  bool (*tapped)(void);  // true once for each press of the button, however short or long
  void (*show)(uint8_t leds);
} ck_classroom_board_t;

// The classroom firmware's state.
typedef struct ck_classroom ck_classroom_t;

// Callbacks for what differs between a model taught on the board and one trained on a computer.
typedef struct {
  void (*help)(ck_classroom_t *classroom);                 // prints the instructions
  bool (*letter)(ck_classroom_t *classroom, char letter);  // false if it is not a command
  void (*tap)(ck_classroom_t *classroom);                  // the button was pressed
  void (*window)(ck_classroom_t *classroom);               // a window is complete
  uint8_t (*tick)(ck_classroom_t *classroom);  // called at each poll; returns the LEDs to show
  bool (*serve)(ck_link_t *link);              // may be NULL; false if it does not know the request
} ck_classroom_hooks_t;

struct ck_classroom {
  const ck_classroom_board_t *board;
  const ck_classroom_hooks_t *hooks;
  ck_tracker_t tracker;
  ck_link_t link;
  ck_minute_t minute;
  ck_today_t today;
  uint32_t clock_minute;  // since 1970 in UTC, or 0 if no computer has given the time
  uint16_t day_minute;    // since local midnight, likewise
  uint32_t typed_ms, tapped_ms, printed_ms;
  char typed;
  uint8_t typing;
  uint8_t health;  // the sensor's, as it was last reported
  bool lit_by_tap, live;
};

// Before calling this, set `board`, `hooks`, the tracker's `firmware` and `model`, and the
// `label_ms` arrays of `minute` and `today`. Those need an element for each class, and one for
// unknown.
void ck_classroom_begin(ck_classroom_t *classroom);

// Call at least every 20 ms, and at once for a serial byte or a tap.
void ck_classroom_poll(ck_classroom_t *classroom);

// The hooks for a model trained on a computer. `leds_in_flash` has the LEDs for each class.
const ck_classroom_hooks_t *ck_trained_hooks(const uint8_t *leds_in_flash);

// Shared between the files of this firmware.
void ck_classroom_report(ck_classroom_t *classroom);  // shows the tracker's new answer
void ck_classroom_say(ck_classroom_t *classroom, const char *text_in_flash);
void ck_classroom_say_class(ck_classroom_t *classroom, const char *before_in_flash, uint8_t label);

#endif
