#include "ck_lesson.h"

#include "../common/ck_crc.h"
#include "../pipeline/ck_flash.h"
#include "../pipeline/ck_math.h"

#define NONE 0xFF
#define SAY(text) ck_classroom_say(classroom, CK_TEXT(text))

static const ck_activity_t *activities;
static const ck_feature_t *feature_table;
static ck_taught_t taught;
static uint8_t chosen = NONE;  // the activity whose letter was typed
static uint8_t examples_left;  // in the round under way

static char letter_of(uint8_t activity) {
  return (char)CK_FLASH_BYTE(&activities[activity].letter);
}

static const char *name(uint8_t activity) { return activities[activity].name; }

static void measure(const ck_window_t *window, int16_t *features) {
  int16_t scratch[CK_LESSON_WINDOW];
  ck_movement_t movement;
  movement.window = window;
  ck_channel_magnitude(&movement.magnitude, window, scratch);
  for (uint8_t k = 0; k < taught.features; k++) {
    int16_t (*function)(ck_movement_t *);
    CK_FLASH_COPY(&function, &feature_table[k].measure, sizeof function);
    features[k] = function(&movement);
  }
}

// During a round of teaching, the answer is simply the activity that is being recorded.
static ck_answer_t classify(const int16_t *features) {
  return examples_left ? (ck_answer_t){chosen, 1000} : ck_taught_classify(&taught, features);
}

static int16_t samples[3 * CK_LESSON_WINDOW], values[CK_MAX_FEATURES];

// The widest range, so that a harder shake never reads as a weaker one.
static ck_window_t window = {{3, CK_LESSON_RATE_HZ, 16, 250}, CK_LESSON_WINDOW, CK_LESSON_WINDOW,
                             samples, 0, false};

static ck_model_t model = {
    .window = &window, .features = values, .measure = measure, .classify = classify, .name = name};

// Call after the examples change. Discards them if they were taught with other features or other
// activities, though adding an activity at the end is fine. Then updates the model's id and
// centroids.
static void adopt_examples(void) {
  ck_examples_t *examples = &taught.examples;
  uint16_t signature = CK_CRC_START;
  for (uint8_t k = 0; k < taught.features; k++) {
    signature = ck_crc_text(signature, feature_table[k].name);
  }
  bool ours = examples->signature == signature;
  for (uint8_t a = 0; a < CK_MAX_ACTIVITIES; a++) {
    if (examples->counts[a] && (a >= taught.activities || examples->letters[a] != letter_of(a))) {
      ours = false;
    }
  }
  if (!ours) memset(examples, 0, sizeof *examples);
  examples->signature = signature;
  uint16_t names = CK_CRC_START;
  for (uint8_t a = 0; a < taught.activities; a++) {
    examples->letters[a] = letter_of(a);
    names = ck_crc_text(names, name(a));
  }
  model.id = (uint32_t)names << 16 | ck_crc_bytes(signature, examples->sums, sizeof examples->sums);
  ck_taught_prepare(&taught);
}

static bool load(const ck_classroom_t *classroom, bool earlier) {
  bool found = ck_examples_load(&classroom->board->eeprom, &taught.examples, earlier);
  adopt_examples();
  return found;
}

static void tell_what_is_missing(ck_classroom_t *classroom) {
  uint8_t known = ck_taught_known(&taught), told = 0;
  if (!known || known == taught.activities) return;
  for (uint8_t a = 0; a < taught.activities; a++) {
    if (taught.examples.counts[a]) continue;
    ck_classroom_say_class(classroom, told++ ? CK_TEXT(", ") : CK_TEXT("Not taught yet: "), a);
  }
  if (known == 1) SAY(". It needs two activities to choose between");
  SAY(".\n");
}

static void save(ck_classroom_t *classroom, const char *message_in_flash) {
  adopt_examples();
  ck_examples_save(&classroom->board->eeprom, &taught.examples);
  classroom->tracker.answer = classify(values);
  ck_classroom_say(classroom, message_in_flash);
  tell_what_is_missing(classroom);
}

// Prints the activities' names or letters as a list, such as "r, w or p".
static void say_list(ck_classroom_t *classroom, bool names) {
  for (uint8_t a = 0; a < taught.activities; a++) {
    if (a) ck_classroom_say(classroom, a + 1 < taught.activities ? CK_TEXT(", ") : CK_TEXT(" or "));
    if (names) ck_classroom_say(classroom, name(a));
    if (!names) ck_print_letter(&classroom->link, letter_of(a));
  }
}

static void help(ck_classroom_t *classroom) {
  SAY("Type ");
  say_list(classroom, false);
  SAY(" and press the button to teach it ");
  say_list(classroom, true);
  SAY(".\nType x to forget all it was taught, or u to undo.\n");
  tell_what_is_missing(classroom);
}

static void stop_round(ck_classroom_t *classroom) {
  examples_left = 0;
  chosen = NONE;
  load(classroom, false);
  classroom->tracker.answer.label = taught.activities;
  SAY("Stopped. Nothing was learned from that round.\n");
}

static void say_busy(ck_classroom_t *classroom) {
  ck_classroom_say_class(classroom, CK_TEXT("Still recording "), chosen);
  SAY(". Type u to stop.\n");
}

static void undo(ck_classroom_t *classroom) {
  if (examples_left) {
    stop_round(classroom);
  } else if (load(classroom, true)) {
    save(classroom, CK_TEXT("Undone. Type u again to bring it back.\n"));
  } else {
    load(classroom, false);
    SAY("There is nothing to undo.\n");
  }
}

static bool letter(ck_classroom_t *classroom, char typed) {
  uint8_t activity = 0;
  while (activity < taught.activities && letter_of(activity) != typed) activity++;
  if (typed == 'u') {
    undo(classroom);
  } else if (typed != 'x' && activity == taught.activities) {
    return false;
  } else if (examples_left) {
    say_busy(classroom);
  } else if (typed != 'x') {
    chosen = activity;
    ck_classroom_say_class(classroom, CK_TEXT("Ready to record "), chosen);
    SAY(". Press the button when you are.\n");
  } else if (ck_taught_known(&taught)) {
    memset(&taught.examples, 0, sizeof taught.examples);
    save(classroom, CK_TEXT("Forgotten. Type u to undo that.\n"));
  } else {
    SAY("There is nothing to forget.\n");  // a save would overwrite what undo restores
  }
  return true;
}

static bool is_sensing(const ck_classroom_t *classroom) {
  return !classroom->health && classroom->tracker.mode == CK_CLASSIFYING;
}

static void tap(ck_classroom_t *classroom) {
  if (examples_left) {
    say_busy(classroom);
  } else if (!is_sensing(classroom)) {
    SAY("It cannot record without the sensor.\n");
  } else if (chosen == NONE) {
    SAY("First type ");
    say_list(classroom, false);
    SAY(".\n");
  } else {
    examples_left = CK_LESSON_EXAMPLES;
    ck_window_restart(&window);  // discard the samples from before the press
    classroom->tracker.answer = classify(values);
    ck_classroom_say_class(classroom, CK_TEXT("Recording "), chosen);
    SAY("...\n");
  }
}

static void say_features(ck_classroom_t *classroom, bool units) {
  for (uint8_t k = 0; k < taught.features; k++) {
    const ck_feature_t *feature = &feature_table[k];
    uint8_t decimals = CK_FLASH_BYTE(&feature->decimals) & 3;
    int32_t shown = values[k];
    for (uint8_t place = 0; place < decimals; place++) shown *= 10;
    if (k) SAY(", ");
    ck_classroom_say(classroom, feature->name);
    SAY(" ");
    ck_print_number(&classroom->link, ck_divide(shown, CK_FLASH_INT16(&feature->steps)), decimals);
    if (!units) continue;
    SAY(" ");
    ck_classroom_say(classroom, feature->unit);
  }
}

static void learn(ck_classroom_t *classroom) {
  ck_taught_learn(&taught, chosen, values);
  ck_classroom_say_class(classroom, CK_TEXT("Recorded "), chosen);
  SAY(": ");
  say_features(classroom, true);
  SAY("\n");
  if (--examples_left) return;
  chosen = NONE;
  save(classroom, CK_TEXT("Done and saved.\n"));
}

static void on_window(ck_classroom_t *classroom) {
  if (examples_left) {
    learn(classroom);
  } else if (classroom->tracker.answer.label < taught.activities) {
    ck_classroom_say_class(classroom, CK_TEXT("Now: "), classroom->tracker.answer.label);
    SAY("  (");
    say_features(classroom, false);
    SAY(")\n");
  }
}

static uint8_t tick(ck_classroom_t *classroom) {
  if (examples_left && !is_sensing(classroom)) stop_round(classroom);
  uint8_t label = examples_left ? chosen : classroom->tracker.answer.label;
  if (label == taught.activities) return 0;
  return (uint8_t)(CK_FLASH_BYTE(&activities[label].leds) | (examples_left ? CK_BLINKING : 0));
}

// A field cannot be empty, so a unit of "" goes as a space.
static void send_text(ck_link_t *link, const char *text_in_flash) {
  uint8_t text[sizeof feature_table->name] = {' '}, length = 0;
  for (; length < sizeof text && CK_FLASH_BYTE(text_in_flash + length); length++) {
    text[length] = CK_FLASH_BYTE(text_in_flash + length);
  }
  ck_send_bytes(link, text, length ? length : 1);
}

static void send_feature(ck_link_t *link, uint8_t k) {
  send_text(link, feature_table[k].name);
  send_text(link, feature_table[k].unit);
  ck_send_number(link, (uint16_t)CK_FLASH_INT16(&feature_table[k].steps));
  int16_t spread = ck_taught_known(&taught) ? taught.spreads[k] : 0;
  ck_send_number(link, (uint16_t)(spread ? spread : taught.least_spreads[k]));
}

static void send_centroid(ck_link_t *link, uint8_t activity) {
  uint16_t count = taught.examples.counts[activity];
  int16_t means[CK_MAX_FEATURES];
  for (uint8_t k = 0; k < taught.features; k++) {
    means[k] = count ? (int16_t)ck_divide(taught.examples.sums[activity][k], count) : 0;
  }
  ck_send_number(link, count);
  ck_send_bytes(link, means, (uint16_t)(2 * taught.features));
}

// Answers the `feature` and `centroid` requests, with which `collarkit live` draws what was taught.
static bool serve(ck_link_t *link) {
  bool feature = ck_request_is(link, CK_TEXT("feature"));
  if (!feature && !ck_request_is(link, CK_TEXT("centroid"))) return false;
  uint32_t index = ck_request_number(link);
  if (link->malformed || index >= (feature ? taught.features : taught.activities)) {
    ck_send_error(link, CK_TEXT("request"));
    return true;
  }
  ck_send_begin(link, feature ? CK_TEXT("feature") : CK_TEXT("centroid"));
  ck_send_number(link, index);
  (feature ? send_feature : send_centroid)(link, (uint8_t)index);
  ck_send_end(link);
  return true;
}

void ck_lesson_begin(ck_classroom_t *classroom, const ck_activity_t *activity_rows,
                     uint8_t activity_count, const ck_feature_t *features, uint8_t feature_count) {
  static const ck_classroom_hooks_t hooks = {help, letter, tap, on_window, tick, serve};
  static uint16_t minute_ms[CK_MAX_ACTIVITIES + 1];
  static uint32_t today_ms[CK_MAX_ACTIVITIES + 1];
  activities = activity_rows;
  feature_table = features;
  taught.activities = model.classes = activity_count;
  taught.features = model.feature_count = feature_count;
  for (uint8_t k = 0; k < feature_count; k++) {
    taught.least_spreads[k] = (int16_t)((CK_FLASH_INT16(&features[k].steps) + 19) / 20);
  }
  // On a new board, save an empty set of examples, so that the first round can be undone.
  if (!load(classroom, false)) ck_examples_save(&classroom->board->eeprom, &taught.examples);
  classroom->hooks = &hooks;
  classroom->tracker.firmware = CK_TEXT("uno-lesson");
  classroom->tracker.model = &model;
  classroom->minute.label_ms = minute_ms;
  classroom->today.label_ms = today_ms;
  ck_classroom_begin(classroom);
}
