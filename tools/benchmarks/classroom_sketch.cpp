// Runs the lesson's own sketch over arrays of windows, for classroom.py. It stands in for
// ck_lesson.h, with only what the sketch uses.
#include <math.h>
#include <stdint.h>

#define START_LESSON(...)

enum { NONE = -1, GREEN = 1, YELLOW = 2, RED = 4 };

struct Activity {
  char letter;
  const char *name;
  int leds;
};

struct Feature {
  const char *name;
  float (*measure)();
  const char *unit;
  int decimals;
};

template <typename Row, int ROWS>
constexpr int rowsOf(const Row (&)[ROWS]) {
  return ROWS;
}

static float sq(float value) { return value * value; }
static float degrees(float radians) { return radians * 180 / M_PI; }

static struct {
  float squares[4], sum[5][4];
  int count[5];
} taught;

static struct {
  const int samples = 50;
  const float seconds = 2;
  const float (*values)[3];
  float x(int i) { return values[i][0]; }
  float y(int i) { return values[i][1]; }
  float z(int i) { return values[i][2]; }
} window;

static struct {
  int teaching, shown;
  void waitForWindow() {}
  int recording() { return teaching; }
  int activitiesTaught() { return 3; }
  void show(int activity, float *) { shown = activity; }
} lesson;

#include "Classroom.ino"

// Teaches the windows whose indexes are in `examples`, and then labels every window.
extern "C" void teach(const float (*windows)[50][3], const int32_t *examples, const uint8_t *truth,
                      uint8_t *labels, int example_count, int window_count) {
  taught = {};
  for (int i = 0; i < example_count; i++) {
    window.values = windows[examples[i]];
    lesson.teaching = truth[examples[i]];
    loop();
  }
  lesson.teaching = NONE;
  for (int i = 0; i < window_count; i++) {
    window.values = windows[i];
    loop();
    labels[i] = lesson.shown;
  }
}
