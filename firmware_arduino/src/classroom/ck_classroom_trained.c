// The classroom with a model from a computer. The button has nothing to teach, so it tells which
// LEDs mean what.
#include "../pipeline/ck_flash.h"
#include "../pipeline/ck_math.h"
#include "ck_classroom.h"

#define NOW_EVERY_MS 1900  // the lesson's pace, though windows overlap and come faster

static const uint8_t *class_leds;

static void help(ck_classroom_t *room) {
  static const char colours[] CK_FLASH = " green\0 yellow\0 red\0 blinking";
  for (uint8_t label = 0; label < room->tracker.model->classes; label++) {
    ck_classroom_say_class(room, CK_TEXT("LEDs for "), label);
    ck_print_letter(&room->link, ':');
    for (uint8_t bit = 0; bit < 4; bit++) {
      if (CK_FLASH_BYTE(class_leds + label) >> bit & 1) {
        ck_classroom_say(room, ck_flash_text(colours, bit));
      }
    }
    ck_print_letter(&room->link, '\n');
  }
  ck_classroom_say(room, CK_TEXT("This model was trained on a computer, and cannot be taught.\n"));
}

static bool letter(ck_classroom_t *room, char typed) {
  (void)room, (void)typed;
  return false;
}

// The model has its own features. These two are shown because the worksheet asks for them.
static CK_NOINLINE void window(ck_classroom_t *room) {
  uint32_t now_ms = room->board->now_ms();
  if (now_ms - room->told_ms < NOW_EVERY_MS) return;
  room->told_ms = now_ms;
  const ck_window_t *samples = room->tracker.model->window;
  int16_t scratch[samples->length];
  ck_channel_t magnitude;
  ck_channel_magnitude(&magnitude, samples, scratch);
  ck_classroom_say_class(room, CK_TEXT("Now: "), room->tracker.answer.label);
  ck_classroom_say(room, CK_TEXT("  (strength "));
  ck_print_number(&room->link, ck_std(&magnitude), 3);
  ck_classroom_say(room, CK_TEXT(", rhythm "));
  ck_print_number(&room->link, ck_divide(ck_peak_rate(&magnitude), 10), 1);
  ck_classroom_say(room, CK_TEXT(")\n"));
}

static uint8_t leds(ck_classroom_t *room) {
  uint8_t label = room->tracker.answer.label;
  return label < room->tracker.model->classes ? CK_FLASH_BYTE(class_leds + label) : 0;
}

const ck_classroom_way_t *ck_trained_way(const uint8_t *leds_in_flash) {
  static const ck_classroom_way_t way = {help, letter, help, window, leds, NULL};
  class_leds = leds_in_flash;
  return &way;
}
