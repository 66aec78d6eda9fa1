// Teach a motion sensor to tell resting, walking and playing apart.
//
// Open the Serial Monitor at 115200 baud. Type a letter, press the button, and move.
// Never put a breadboard or wires on an animal: use your ankle, or a soft toy.
//
// All of the learning is in this file, in four steps. To see them in use, read loop(), at the end.
// The library only looks after the sensor, the button, the LEDs and saving.
#include <ck_lesson.h>

// The sensor's SDA goes to A4, and its SCL to A5.
const int GREEN_PIN = 5, YELLOW_PIN = 6, RED_PIN = 7, BUTTON_PIN = 2;

// What it can be taught: the letter to type, the name, and the LEDs to light.
// In the code, an activity is the number of its row, counting from 0.
constexpr Activity ACTIVITIES[] = {
    {'r', "resting", GREEN},
    {'w', "walking", YELLOW},
    {'p', "playing", RED},
    // {'s', "sleeping", GREEN | YELLOW},
};
const int ACTIVITY_COUNT = rowsOf(ACTIVITIES);

// ---- Step 1. Describe the movement with a few numbers, called features ----
//
// A window is 2 seconds of movement: 50 samples. Sample i is the acceleration in three directions,
// window.x(i), window.y(i) and window.z(i). It is in g, where 1 g is the pull of gravity.

// The three directions together, by Pythagoras. At rest it is 1 g, whichever way up the sensor is.
float total(int i) {
  return sqrt(sq(window.x(i)) + sq(window.y(i)) + sq(window.z(i)));  // sq(a) means a times a
}

float averageTotal() {
  float sum = 0;
  for (int i = 0; i < window.samples; i++) {
    sum += total(i);
  }
  return sum / window.samples;
}

// How hard is it moving? This is how far a typical sample is from the average, which is called
// the standard deviation. Squaring stops the ups and the downs from cancelling out.
float strength() {
  float average = averageTotal();
  float sum = 0;
  for (int i = 0; i < window.samples; i++) {
    sum += sq(total(i) - average);
  }
  return sqrt(sum / window.samples);
}

// How quick is the beat? This is the number of peaks in each second. A step makes one peak.
float rhythm() {
  float high = averageTotal() + 0.08;  // a smaller bump is only a tremble
  int peaks = 0;
  for (int i = 1; i < window.samples - 1; i++) {
    bool isTop = total(i) > total(i - 1) && total(i) >= total(i + 1);
    if (isTop && total(i) > high) peaks++;
  }
  return peaks / window.seconds;
}

// Which way does the sensor's top face? 90 degrees is up, 0 is sideways, and -90 is down.
float tilt() {
  float x = 0, y = 0, z = 0;  // added up, the shaking cancels out and gravity is left
  for (int i = 0; i < window.samples; i++) {
    x += window.x(i);
    y += window.y(i);
    z += window.z(i);
  }
  return degrees(atan2(z, sqrt(sq(x) + sq(y))));
}

// The features in use: the name, the function, the unit, and how many decimals to print.
constexpr Feature FEATURES[] = {
    {"strength", strength, "g", 3},
    {"rhythm", rhythm, "/s", 1},
    // {"tilt", tilt, "deg", 1},
};
const int FEATURE_COUNT = rowsOf(FEATURES);

// ---- Step 2. Learn from examples ----
//
// The board never keeps an example. It only adds it to three totals, which the library saves:
//   taught.count[activity]    how many examples that activity has had
//   taught.sum[activity][f]   feature number f, added up over those examples
//   taught.squares[f]         feature number f squared, added up over every activity's examples

void learn(int activity, float features[]) {
  taught.count[activity] += 1;
  for (int f = 0; f < FEATURE_COUNT; f++) {
    taught.sum[activity][f] += features[f];
    taught.squares[f] += sq(features[f]);
  }
}

// Picture each example as a dot on a graph of strength against rhythm. The middle of an activity's
// dots is its centroid. That is simply the average of each feature.
float centroid(int activity, int f) {
  return taught.sum[activity][f] / taught.count[activity];
}

// ---- Step 3. Scale the features, so that each has a fair say ----
//
// Rhythm's numbers are about ten times as big as strength's, so rhythm would decide everything.
// The cure is to divide each feature by its spread: how much it varies over all the examples.

float spread(int f) {
  float examples = 0, sum = 0;
  for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
    examples += taught.count[activity];
    sum += taught.sum[activity][f];
  }
  // This is a standard deviation again, by a short cut that needs only the totals: the average of
  // the squares, minus the square of the average.
  float spreadSquared = taught.squares[f] / examples - sq(sum / examples);
  if (spreadSquared < sq(0.05)) return 0.05;  // dividing by almost 0 would magnify every tremble
  return sqrt(spreadSquared);
}

// ---- Step 4. Classify: choose the activity whose centroid is nearest ----

// How far a new dot is from an activity's centroid. This is Pythagoras again.
float distance(int activity, float features[]) {
  float sum = 0;
  for (int f = 0; f < FEATURE_COUNT; f++) {
    float gap = features[f] - centroid(activity, f);
    sum += sq(gap / spread(f));
  }
  return sqrt(sum);
}

int classify(float features[]) {
  if (lesson.activitiesTaught() < 2) return NONE;  // there is nothing to choose between
  int nearest = NONE;
  for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
    if (taught.count[activity] == 0) continue;  // it has no centroid yet, so skip it
    if (nearest == NONE || distance(activity, features) < distance(nearest, features)) {
      nearest = activity;
    }
  }
  return nearest;
}

// ---- Putting the steps together ----

void setup() {
  // lesson.useSerialPlotter();
  START_LESSON(ACTIVITIES, FEATURES, GREEN_PIN, YELLOW_PIN, RED_PIN, BUTTON_PIN);
}

// This runs once for each window, so every 2 seconds.
void loop() {
  lesson.waitForWindow();  // meanwhile, the library answers the letters and the button

  float features[FEATURE_COUNT];
  for (int f = 0; f < FEATURE_COUNT; f++) {
    features[f] = FEATURES[f].measure();
  }

  int activity = lesson.recording();  // the activity that you are teaching it now, or NONE
  if (activity == NONE) {
    activity = classify(features);
  } else {
    learn(activity, features);
  }
  lesson.show(activity, features);  // on the LEDs, in the Serial Monitor, and in today's totals

  // Your own ideas go here. This one needs a buzzer between pin 8 and GND.
  // if (activity == named("playing")) tone(8, 880, 200);
}
