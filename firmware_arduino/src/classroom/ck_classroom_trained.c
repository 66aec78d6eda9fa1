// The classroom with a model trained on a computer. Such a model cannot be taught, so the button
// prints which LEDs stand for which class.
#include "../pipeline/ck_flash.h"
#include "../pipeline/ck_math.h"
#include "../pipeline/ck_statistics.h"
#include "ck_classroom.h"

#define NOW_EVERY_MS 1900  // print no more often than the lesson, though windows come faster

static const uint8_t *class_leds;

static void help(ck_classroom_t *classroom) {
  static const char colours[] CK_FLASH = " green\0 yellow\0 red\0 blinking";
  for (uint8_t label = 0; label < classroom->tracker.model->classes; label++) {
    ck_classroom_say_class(classroom, CK_TEXT("LEDs for "), label);
    ck_print_letter(&classroom->link, ':');
    for (uint8_t bit = 0; bit < 4; bit++) {
      if (CK_FLASH_BYTE(class_leds + label) >> bit & 1) {
        ck_classroom_say(classroom, ck_flash_text(colours, bit));
      }
    }
    ck_print_letter(&classroom->link, '\n');
  }
  ck_classroom_say(classroom,
                   CK_TEXT("This model was trained on a computer, and cannot be taught.\n"));
}

static bool letter(ck_classroom_t *classroom, char typed) {
  (void)classroom, (void)typed;
  return false;
}

// Prints strength and rhythm because the worksheet asks for them, whichever features the model
// uses.
static CK_NOINLINE void print_now(ck_classroom_t *classroom) {
  uint32_t now_ms = classroom->board->now_ms();
  if (now_ms - classroom->printed_ms < NOW_EVERY_MS) return;
  classroom->printed_ms = now_ms;
  const ck_window_t *samples = classroom->tracker.model->window;
  int16_t scratch[samples->length];
  ck_channel_t magnitude;
  ck_channel_magnitude(&magnitude, samples, scratch);
  ck_classroom_say_class(classroom, CK_TEXT("Now: "), classroom->tracker.answer.label);
  ck_classroom_say(classroom, CK_TEXT("  (strength "));
  ck_print_number(&classroom->link, ck_std(&magnitude), 3);
  ck_classroom_say(classroom, CK_TEXT(", rhythm "));
  ck_print_number(&classroom->link, ck_divide(ck_peak_rate(&magnitude), 10), 1);
  ck_classroom_say(classroom, CK_TEXT(")\n"));
}

static void window(ck_classroom_t *classroom) {
  print_now(classroom);
  ck_classroom_report(classroom);
}

static uint8_t leds(ck_classroom_t *classroom) {
  uint8_t label = classroom->tracker.answer.label;
  return label < classroom->tracker.model->classes ? CK_FLASH_BYTE(class_leds + label) : 0;
}

const ck_classroom_hooks_t *ck_trained_hooks(const uint8_t *leds_in_flash) {
  static const ck_classroom_hooks_t hooks = {help, letter, help, window, leds, NULL};
  class_leds = leds_in_flash;
  return &hooks;
}
