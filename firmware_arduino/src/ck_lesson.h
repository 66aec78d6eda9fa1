// What the lesson's sketch can use: `window`, `lesson`, `named` and the rows of its two tables.
//
// Pupils change that sketch, so nothing from it is trusted. A mistake in a table stops the build
// with a message. Any other is named in the Serial Monitor while all three LEDs blink, and nothing
// is learned or counted from that window. The names here have no prefix, to keep the sketch plain.
#ifndef CK_LESSON_H
#define CK_LESSON_H

#include "classroom/ck_teaching.h"

// The sketch defines this. The confidence that `collarkit live` shows comes from it.
float distance(int activity, float features[]);

const int GREEN = CK_GREEN, YELLOW = CK_YELLOW, RED = CK_RED;

struct Activity {
  char letter;
  const char *name;
  int leds;
};

struct Feature : ck_teaching::Measure {
  constexpr Feature(const char *name, float (*measure)(), const char *unit, int decimals)
      : Measure{name, measure, unit, (uint8_t)(decimals < 0 || decimals > 3 ? 255 : decimals)} {}

  // Arduino's compiler would accept any other kind of function in silence, and call it wrongly.
  template <typename Other>
  constexpr Feature(const char *, Other, const char *, int) : Measure{} {
    static_assert(!sizeof(Other), "A feature must be a function like this: float strength()");
  }
};

template <typename Row, int ROWS>
constexpr int rowsOf(const Row (&)[ROWS]) {
  return ROWS;
}

namespace ck_lesson {

using namespace ck_teaching;

const float DOUBLINGS = 8;  // how often the odds double for a lead of one squared spread

static bool plotting, mistakeInWindow, awaitsShow;
static uint16_t examplesBefore;  // of the activity being recorded, before this window
static uint16_t overflowsTold;

// Starts a message about the sketch. Only the first mistake in a window is told, since any others
// probably follow from it.
static bool mistake(const char *textInFlash) {
  if (mistakeInWindow) return false;
  mistakeInWindow = true;
  if (!classroom.hooks) return false;  // before the greeting. The first window will show it again
  ck_uno::quiet = false;
  CK_SAY("Check the sketch: ");
  ck_classroom_say(&classroom, textInFlash);
  return true;
}

static float sample(uint8_t axis, int i) {
  if (i >= 0 && i < WINDOW_SAMPLES) return samples[axis * WINDOW_SAMPLES + i] / 1000.0;
  if (mistake(CK_TEXT("the window's samples go from 0 to 49, but it asked for "))) {
    ck_print_number(&classroom.link, i, 0);
    CK_SAY(".\n");
  }
  return 0;
}

static void checkFeatures(const float *values) {
  for (uint8_t f = 0; f < model.feature_count; f++) {
    reported[f] = inSteps(values[f], f);
    if (fabs(values[f]) * features[f].steps() <= INT16_MAX) continue;
    if (!mistake(CK_TEXT("the feature "))) continue;
    sayText(features[f].name);
    if (isfinite(values[f])) {
      CK_SAY(" is too big. Give it fewer decimals, or divide it to make it smaller.\n");
    } else {
      CK_SAY(" is not a number. Does it divide by 0, or take the sqrt of less than 0?\n");
    }
  }
}

static void checkLearning() {
  bool sound = taught.count[chosen] == examplesBefore + 1ul;
  for (uint8_t f = 0; f < model.feature_count; f++) {
    sound &= isfinite(taught.sum[chosen][f] + taught.squares[f]);
  }
  if (!sound) mistake(CK_TEXT("learn() must count each example once, and add up real numbers.\n"));
}

// In thousandths, and never 0, which tells a computer that the window was recorded.
static uint16_t confidence(int activity, float *values) {
  if (activity < 0 || activity >= model.classes || !taught.count[activity]) {
    mistake(CK_TEXT("classify() must return an activity that was taught, or NONE.\n"));
    return 0;
  }
  float own = distance(activity, values), odds = 0;
  for (uint8_t a = 0; a < model.classes; a++) {
    if (!taught.count[a]) continue;
    float other = distance(a, values);
    if (!isfinite(other)) mistake(CK_TEXT("a distance is not a number. Is a spread 0?\n"));
    odds += exp(M_LN2 * DOUBLINGS * (own * own - other * other));
  }
  return lround(fmax(1000 / odds, 1));
}

static void sayValue(const float *values, uint8_t f) {
  float shown = values[f];
  for (uint8_t place = 0; place < features[f].decimals; place++) shown *= 10;
  ck_print_number(&classroom.link, lround(shown), features[f].decimals);
}

static void sayFeatures(const float *values, bool units) {
  for (uint8_t f = 0; f < model.feature_count; f++) {
    if (f) CK_SAY(", ");
    sayText(features[f].name);
    CK_SAY(" ");
    sayValue(values, f);
    if (!units) continue;
    CK_SAY(" ");
    sayText(features[f].unit);
  }
}

// The Serial Plotter reads "name:value,name:value", and splits a name at a space.
static void plot(const float *values) {
  ck_uno::quiet = false;
  for (uint8_t f = 0; f < model.feature_count; f++) {
    if (f) CK_SAY(",");
    for (const char *at = features[f].name; *at; at++) {
      ck_print_letter(&classroom.link, *at == ' ' || *at == ',' || *at == ':' ? '_' : *at);
    }
    CK_SAY(":");
    sayValue(values, f);
  }
  CK_SAY("\n");
  ck_uno::quiet = true;
}

static void show(int activity, float *values) {
  uint16_t sure = 0;
  awaitsShow = false;
  checkFeatures(values);
  if (windowsLeft) {
    checkLearning();
    activity = chosen;
  } else if (activity != NONE) {
    sure = confidence(activity, values);
  }
  if (mistakeInWindow) return;
  if (plotting) plot(values);
  hasMistake = false;
  answer(activity, sure);
  if (windowsLeft) {
    sayActivity(CK_TEXT("Recorded "), activity);
    CK_SAY(": ");
    sayFeatures(values, true);
    CK_SAY("\n");
  } else if (activity != NONE) {
    sayActivity(CK_TEXT("Now: "), activity);
    CK_SAY("  (");
    sayFeatures(values, false);
    CK_SAY(")\n");
  }
  ck_classroom_report(&classroom);
  if (windowsLeft) countExample();
}

static void waitForWindow() {
  if (awaitsShow) mistake(CK_TEXT("loop() must call lesson.show() for every window.\n"));
  if (mistakeInWindow) {
    hasMistake = true;
    answer(NONE, 0);
    if (windowsLeft) stopRound();
  }
  ck_uno::quiet = plotting;
  for (windowIsReady = false; !windowIsReady;) ck_uno::run();
  if (classroom.tracker.sensor.overflows > overflowsTold) {
    CK_SAY("Some movement was missed. Does loop() have a delay() of a second or more?\n");
  }
  overflowsTold = classroom.tracker.sensor.overflows;
  examplesBefore = windowsLeft ? taught.count[chosen] : 0;
  mistakeInWindow = false;
  awaitsShow = true;
}

// The rest of this namespace is run by the compiler, which allows only one statement in a function.

constexpr int length(const char *text) { return *text ? 1 + length(text + 1) : 0; }
constexpr bool same(const char *a, const char *b) {
  return *a == *b && (!*a || same(a + 1, b + 1));
}

constexpr bool hasFreeLetter(Activity a) {
  return a.letter != 'c' && a.letter != 'u' && a.letter != 'x';
}
constexpr bool hasSmallLetter(Activity a) {
  return (a.letter >= 'a' && a.letter <= 'z') || (a.letter >= '0' && a.letter <= '9');
}
constexpr bool hasName(Activity a) {
  return length(a.name) && length(a.name) < NAME_BYTES && !same(a.name, "unknown");
}
constexpr bool hasLeds(Activity a) { return a.leds > 0 && a.leds < 2 * CK_BLINKING && a.leds & 7; }
constexpr bool differ(Activity a, Activity b) {
  return a.letter != b.letter && a.leds != b.leds && !same(a.name, b.name);
}
constexpr bool isComplete(Feature f) { return length(f.name) && f.decimals <= 3; }

template <typename Row, int ROWS>
constexpr bool each(const Row (&rows)[ROWS], bool (*test)(Row), int at = 0) {
  return at == ROWS || (test(rows[at]) && each(rows, test, at + 1));
}

template <int ROWS>
constexpr bool allDiffer(const Activity (&rows)[ROWS], int a = 1, int b = 0) {
  return a >= ROWS || (a == b ? allDiffer(rows, a + 1, 0)
                              : differ(rows[a], rows[b]) && allDiffer(rows, a, b + 1));
}

// A bit for the pin, or none if the serial port or the sensor needs it.
constexpr long pinBit(int pin) { return pin >= 2 && pin < SDA ? 1l << pin : 0; }

constexpr char letterAt(const char *text, int at) { return at < length(text) ? text[at] : 0; }

#define CK_FOUR(text, at) \
  letterAt(text, at), letterAt(text, at + 1), letterAt(text, at + 2), letterAt(text, at + 3)
constexpr Row row(Activity a) {
  return {a.letter,
          (uint8_t)a.leds,
          {CK_FOUR(a.name, 0), CK_FOUR(a.name, 4), CK_FOUR(a.name, 8), CK_FOUR(a.name, 12)}};
}

template <int ROWS>
constexpr Row row(const Activity (&rows)[ROWS], int at) {
  return row(rows[at < ROWS ? at : 0]);
}

}  // namespace ck_lesson

// The latest 2 seconds of movement. x, y and z give sample i's acceleration, in g.
struct Window {
  const int samples = ck_teaching::WINDOW_SAMPLES;
  const float seconds = (float)ck_teaching::WINDOW_SAMPLES / ck_teaching::RATE_HZ;
  float x(int i) const { return ck_lesson::sample(CK_AX, i); }
  float y(int i) const { return ck_lesson::sample(CK_AY, i); }
  float z(int i) const { return ck_lesson::sample(CK_AZ, i); }
};
constexpr Window window{};

struct Lesson {
  // Call before START_LESSON. The features are then printed for the IDE's Serial Plotter, and the
  // usual messages are not, because the plotter would try to draw them.
  void useSerialPlotter() const { ck_uno::quiet = ck_lesson::plotting = true; }

  // Returns when `window` holds the next 2 seconds. Meanwhile it answers letters and the button.
  void waitForWindow() const { ck_lesson::waitForWindow(); }

  // The activity that this window is an example of, or NONE if no round is under way.
  int recording() const { return ck_teaching::windowsLeft ? ck_teaching::chosen : NONE; }

  // How many activities have examples.
  int activitiesTaught() const { return ck_teaching::activitiesTaught(); }

  // Lights the activity's LEDs, prints it with the features, and counts time under it from now on.
  // After the last window of a round, it saves `taught`.
  void show(int activity, float features[]) const { ck_lesson::show(activity, features); }
};
constexpr Lesson lesson{};

// The number of the activity that has this name.
static inline int named(const char *name) {
  using namespace ck_lesson;
  for (uint8_t a = 0; a < model.classes; a++) {
    if (!strcmp_P(name, activities[a].name)) return a;
  }
  if (mistake(CK_TEXT("no activity is named "))) {
    sayText(name);
    CK_SAY(".\n");
  }
  return CK_MAX_ACTIVITIES;
}

// Call from setup(). It is a macro so that the compiler can check the tables and the pins, and copy
// the activities' names to flash, where the rest of the library reads them.
#define START_LESSON(ACTIVITIES, FEATURES, GREEN_PIN, YELLOW_PIN, RED_PIN, BUTTON_PIN)             \
  do {                                                                                             \
    namespace ck = ck_lesson;                                                                      \
    static_assert(rowsOf(ACTIVITIES) >= 2 && rowsOf(ACTIVITIES) <= CK_MAX_ACTIVITIES,              \
                  "Have 2 to 5 activities.");                                                      \
    static_assert(rowsOf(FEATURES) <= CK_MAX_FEATURES, "Have at most 4 features.");                \
    static_assert(ck::each(ACTIVITIES, ck::hasFreeLetter),                                         \
                  "The letters c, u and x are commands. Give the activity another letter.");       \
    static_assert(ck::each(ACTIVITIES, ck::hasSmallLetter),                                        \
                  "The letter of an activity must be a small letter or a digit.");                 \
    static_assert(ck::each(ACTIVITIES, ck::hasName),                                               \
                  "Each activity needs a name of 1 to 15 letters, other than unknown.");           \
    static_assert(ck::each(ACTIVITIES, ck::hasLeds),                                               \
                  "Each activity needs LEDs, such as RED, or GREEN | RED for both.");              \
    static_assert(ck::allDiffer(ACTIVITIES),                                                       \
                  "Two activities have the same letter, the same name or the same LEDs.");         \
    static_assert(ck::each(FEATURES, ck::isComplete),                                              \
                  "Each feature needs a name, and 0 to 3 decimals.");                              \
    static_assert(BUTTON_PIN == 2 || BUTTON_PIN == 3, "The button must be on pin 2 or 3.");        \
    static_assert(__builtin_popcountl(ck::pinBit(GREEN_PIN) | ck::pinBit(YELLOW_PIN) |             \
                                      ck::pinBit(RED_PIN) | ck::pinBit(BUTTON_PIN)) == 4,          \
                  "Each LED needs a pin of its own, from 2 to 13 or A0 to A3.");                   \
    static constexpr ck::Row rows[CK_MAX_ACTIVITIES] PROGMEM = {                                   \
        ck::row(ACTIVITIES, 0), ck::row(ACTIVITIES, 1), ck::row(ACTIVITIES, 2),                    \
        ck::row(ACTIVITIES, 3), ck::row(ACTIVITIES, 4)};                                           \
    ck_uno::wire(GREEN_PIN, YELLOW_PIN, RED_PIN, BUTTON_PIN);                                      \
    ck::begin(rows, rowsOf(ACTIVITIES), FEATURES, rowsOf(FEATURES));                               \
  } while (false)

#endif
