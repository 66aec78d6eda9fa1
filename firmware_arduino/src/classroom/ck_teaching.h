// Teaching on the board: the letters, the rounds of examples, saving and undoing. The learning
// itself is in the sketch, and ck_lesson.h is what the sketch sees of this.
#ifndef CK_TEACHING_H
#define CK_TEACHING_H

#include "../boards/ck_uno_board.h"

extern "C" {
#include "../common/ck_crc.h"
#include "../pipeline/ck_flash.h"
}

// The sketch defines these. `collarkit live` draws what they return.
float centroid(int activity, int f);
float spread(int f);

const int NONE = -1;  // no activity

// The totals that the sketch's learn() adds to.
static ck_examples_t taught;

namespace ck_teaching {

using ck_uno::classroom;

#define CK_SAY(text) ck_classroom_say(&classroom, CK_TEXT(text))

const uint8_t RATE_HZ = 25;
const uint8_t WINDOW_SAMPLES = 50;
const uint8_t ROUND_WINDOWS = 8;
const uint8_t NAME_BYTES = 16;

// A row of the sketch's table of activities, as it is kept in flash.
struct Row {
  char letter;
  uint8_t leds;
  char name[NAME_BYTES];
};

// A row of the sketch's table of features.
struct Measure {
  const char *name;
  float (*measure)();
  const char *unit;
  uint8_t decimals;

  // The protocol sends a feature as a 16-bit number, with this many steps in one unit.
  uint16_t steps() const { return decimals == 3 ? 1000 : decimals ? 100 : 1; }
};

static const Row *activities;
static const Measure *features;
static float checks[CK_MAX_FEATURES];  // what this sketch's features make of the fixed window
static int8_t chosen = NONE;           // the activity whose letter was typed
static uint8_t windowsLeft;            // in the round under way
static bool windowIsReady, hasMistake, wasDiscarded;

static int16_t samples[3 * WINDOW_SAMPLES], reported[CK_MAX_FEATURES];

// The members that these two leave out start at zero. Pupils should see only their own warnings.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// The widest range, so that a harder shake never reads as a weaker one.
static ck_window_t sampleWindow = {
    {3, RATE_HZ, 16, 0, 250}, WINDOW_SAMPLES, WINDOW_SAMPLES, samples};

static const char *name(uint8_t activity) { return activities[activity].name; }
static char letterOf(uint8_t activity) { return CK_FLASH_BYTE(&activities[activity].letter); }

// The sketch's loop() answers each window. Until it has, the last answer stands.
static void measureLater(const ck_window_t *, int16_t *) {}
static ck_answer_t lastAnswer(const int16_t *) { return classroom.tracker.answer; }

static ck_model_t model = {0, 0, 0, &sampleWindow, reported, measureLater, lastAnswer, name};
#pragma GCC diagnostic pop

static void answer(int activity, uint16_t confidence) {
  classroom.tracker.answer = {(uint8_t)(activity == NONE ? model.classes : activity), confidence};
}

static uint8_t activitiesTaught() {
  uint8_t count = 0;
  for (uint8_t a = 0; a < model.classes; a++) count += taught.count[a] > 0;
  return count;
}

// Call after the examples change. Discards them if they were taught with other features or other
// activities, though adding an activity at the end is fine. Then updates the model's id.
static void adoptExamples() {
  uint16_t signature = CK_CRC_START, names = CK_CRC_START;
  for (uint8_t f = 0; f < model.feature_count; f++) {
    signature = ck_crc_bytes(signature, features[f].name, strlen(features[f].name) + 1);
  }
  wasDiscarded = false;
  for (uint8_t a = 0; a < CK_MAX_ACTIVITIES; a++) {
    bool sameRow = a < model.classes && taught.letters[a] == letterOf(a);
    if (taught.count[a] && !(sameRow && taught.signature == signature)) wasDiscarded = true;
  }
  if (wasDiscarded || !activitiesTaught()) {
    memset(&taught, 0, sizeof taught);
    memcpy(taught.checks, checks, sizeof checks);
  }
  taught.signature = signature;
  for (uint8_t a = 0; a < model.classes; a++) {
    taught.letters[a] = letterOf(a);
    names = ck_crc_text(names, name(a));
  }
  model.id = (uint32_t)names << 16 | ck_crc_bytes(signature, taught.sum, sizeof taught.sum);
}

static bool load(bool earlier) {
  bool found = ck_examples_load(&classroom.board->eeprom, &taught, earlier);
  if (taught.version == 1) {
    uint16_t steps[CK_MAX_FEATURES];
    for (uint8_t f = 0; f < CK_MAX_FEATURES; f++) {
      steps[f] = f < model.feature_count ? features[f].steps() : 1;
    }
    ck_examples_upgrade(&taught, steps, checks);
  }
  adoptExamples();
  return found;
}

static void sayText(const char *textInRam) {
  while (*textInRam) ck_print_letter(&classroom.link, *textInRam++);
}

static void sayActivity(const char *beforeInFlash, uint8_t activity) {
  ck_classroom_say_class(&classroom, beforeInFlash, activity);
}

static void tellWhatIsMissing() {
  uint8_t known = activitiesTaught(), told = 0;
  if (wasDiscarded) CK_SAY("The activities or features have changed, so teach it again.\n");
  for (uint8_t f = 0; f < model.feature_count; f++) {
    if (!(fabs(taught.checks[f] - checks[f]) > fabs(checks[f]) / 1000)) continue;
    CK_SAY("The code of ");
    sayText(features[f].name);
    CK_SAY(" has changed since it was taught. Type x, and teach it again.\n");
  }
  if (!known || known == model.classes) return;
  for (uint8_t a = 0; a < model.classes; a++) {
    if (!taught.count[a]) sayActivity(told++ ? CK_TEXT(", ") : CK_TEXT("Not taught yet: "), a);
  }
  if (known == 1) CK_SAY(". It needs two activities to choose between");
  CK_SAY(".\n");
}

static void save(const char *messageInFlash) {
  adoptExamples();
  ck_examples_save(&classroom.board->eeprom, &taught);
  if (activitiesTaught() < 2) answer(NONE, 0);
  ck_classroom_say(&classroom, messageInFlash);
  tellWhatIsMissing();
}

// Prints the activities' names or letters as a list, such as "r, w or p".
static void sayList(bool names) {
  for (uint8_t a = 0; a < model.classes; a++) {
    if (a) ck_classroom_say(&classroom, a + 1 < model.classes ? CK_TEXT(", ") : CK_TEXT(" or "));
    if (names) ck_classroom_say(&classroom, name(a));
    if (!names) ck_print_letter(&classroom.link, letterOf(a));
  }
}

static void help(ck_classroom_t *) {
  CK_SAY("Type ");
  sayList(false);
  CK_SAY(" and press the button to teach it ");
  sayList(true);
  CK_SAY(".\nType x to forget all it was taught, or u to undo.\n");
  tellWhatIsMissing();
}

static void stopRound() {
  windowsLeft = 0;
  chosen = NONE;
  load(false);
  answer(NONE, 0);
  CK_SAY("Stopped. Nothing was learned from that round.\n");
}

// Call when the sketch has learned from a window of the round.
static void countExample() {
  if (--windowsLeft) return;
  chosen = NONE;
  save(CK_TEXT("Done and saved.\n"));
}

static void sayBusy() {
  sayActivity(CK_TEXT("Still recording "), chosen);
  CK_SAY(". Type u to stop.\n");
}

static void undo() {
  if (windowsLeft) {
    stopRound();
  } else if (load(true)) {
    save(CK_TEXT("Undone. Type u again to bring it back.\n"));
  } else {
    load(false);
    CK_SAY("There is nothing to undo.\n");
  }
}

static bool letter(ck_classroom_t *, char typed) {
  uint8_t activity = 0;
  while (activity < model.classes && letterOf(activity) != typed) activity++;
  if (typed == 'u') {
    undo();
  } else if (typed != 'x' && activity == model.classes) {
    return false;
  } else if (windowsLeft) {
    sayBusy();
  } else if (typed != 'x') {
    chosen = activity;
    sayActivity(CK_TEXT("Ready to record "), chosen);
    CK_SAY(". Press the button when you are.\n");
  } else if (activitiesTaught()) {
    memset(&taught, 0, sizeof taught);
    save(CK_TEXT("Forgotten. Type u to undo that.\n"));
  } else {
    CK_SAY("There is nothing to forget.\n");  // a save would overwrite what undo restores
  }
  return true;
}

static bool isSensing() { return !classroom.health && classroom.tracker.mode == CK_CLASSIFYING; }

static void tap(ck_classroom_t *) {
  if (windowsLeft) {
    sayBusy();
  } else if (!isSensing()) {
    CK_SAY("It cannot record without the sensor.\n");
  } else if (chosen == NONE) {
    CK_SAY("First type ");
    sayList(false);
    CK_SAY(".\n");
  } else {
    windowsLeft = ROUND_WINDOWS;
    ck_window_restart(&sampleWindow);  // discard the samples from before the press
    answer(chosen, 0);
    sayActivity(CK_TEXT("Recording "), chosen);
    CK_SAY("...\n");
  }
}

static void onWindow(ck_classroom_t *) { windowIsReady = true; }

static uint8_t tick(ck_classroom_t *) {
  if (windowsLeft && !isSensing()) stopRound();
  if (windowsLeft) return CK_FLASH_BYTE(&activities[chosen].leds) | CK_BLINKING;
  if (hasMistake) return CK_GREEN | CK_YELLOW | CK_RED | CK_BLINKING;
  uint8_t label = classroom.tracker.answer.label;
  return label < model.classes ? CK_FLASH_BYTE(&activities[label].leds) : 0;
}

static int16_t inSteps(float value, uint8_t f) {
  return lround(fmin(fmax(value * features[f].steps(), -INT16_MAX), INT16_MAX));
}

// A field cannot be empty, so a unit of "" goes as a space.
static void sendText(ck_link_t *link, const char *textInRam) {
  if (!*textInRam) textInRam = " ";
  ck_send_bytes(link, textInRam, strlen(textInRam));
}

static void sendFeature(ck_link_t *link, uint8_t f) {
  sendText(link, features[f].name);
  sendText(link, features[f].unit);
  ck_send_number(link, features[f].steps());
  ck_send_number(link, (uint16_t)inSteps(activitiesTaught() ? spread(f) : 1, f));
}

static void sendCentroid(ck_link_t *link, uint8_t activity) {
  int16_t means[CK_MAX_FEATURES];
  for (uint8_t f = 0; f < model.feature_count; f++) {
    means[f] = taught.count[activity] ? inSteps(centroid(activity, f), f) : 0;
  }
  ck_send_number(link, taught.count[activity]);
  ck_send_bytes(link, means, 2 * model.feature_count);
}

// Answers the `feature` and `centroid` requests, with which `collarkit live` draws what was taught.
// It refuses `feed`, because only loop() can answer a window.
static bool serve(ck_link_t *link) {
  bool feature = ck_request_is(link, CK_TEXT("feature"));
  bool feed = !feature && ck_request_is(link, CK_TEXT("feed"));
  if (!feature && !feed && !ck_request_is(link, CK_TEXT("centroid"))) return false;
  uint32_t index = ck_request_number(link);
  if (feed || link->malformed || index >= (feature ? model.feature_count : model.classes)) {
    ck_send_error(link, CK_TEXT("request"));
    return true;
  }
  ck_send_begin(link, feature ? CK_TEXT("feature") : CK_TEXT("centroid"));
  ck_send_number(link, index);
  (feature ? sendFeature : sendCentroid)(link, index);
  ck_send_end(link);
  return true;
}

// Runs each feature on a fixed, irregular window. The results are saved with the examples, so they
// show when a feature's code has been changed since.
static void findChecks() {
  for (int i = 0; i < 3 * WINDOW_SAMPLES; i++) samples[i] = i * i % 61 * 20 - 400;
  for (uint8_t f = 0; f < model.feature_count; f++) checks[f] = features[f].measure();
}

static void begin(const Row *rowsInFlash, uint8_t rows, const Measure *measures, uint8_t count) {
  static const ck_classroom_hooks_t hooks = {help, letter, tap, onWindow, tick, serve};
  static uint16_t minuteMs[CK_MAX_ACTIVITIES + 1];
  static uint32_t todayMs[CK_MAX_ACTIVITIES + 1];
  activities = rowsInFlash;
  features = measures;
  model.classes = rows;
  model.feature_count = count;
  findChecks();
  // On a new board, save an empty set of examples, so that the first round can be undone.
  if (!load(false)) ck_examples_save(&classroom.board->eeprom, &taught);
  classroom.hooks = &hooks;
  classroom.tracker.firmware = CK_TEXT("uno-lesson");
  classroom.tracker.model = &model;
  classroom.minute.label_ms = minuteMs;
  classroom.today.label_ms = todayMs;
  ck_classroom_begin(&classroom);
}

}  // namespace ck_teaching

#endif
