// The lesson's classifier over arrays of (strength, rhythm), for classroom.py.
#include "classroom/ck_taught.h"

void teach(const int16_t *examples, const uint8_t *activities, const int16_t *windows,
           uint8_t *labels, int example_count, int window_count) {
  ck_taught_t taught = {.activities = 3, .features = 2, .least_spreads = {50, 5}};
  for (int i = 0; i < example_count; i++) ck_taught_learn(&taught, activities[i], examples + 2 * i);
  ck_taught_prepare(&taught);
  for (int i = 0; i < window_count; i++) {
    labels[i] = ck_taught_classify(&taught, windows + 2 * i).label;
  }
}
