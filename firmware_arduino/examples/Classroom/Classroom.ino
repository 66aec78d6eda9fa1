// Teach a motion sensor to tell resting, walking and playing apart.
//
// Open the Serial Monitor at 115200 baud. Type a letter, press the button, and move.
// Never put a breadboard or wires on an animal: use your ankle, or a soft toy.
//
// The sensor's SDA goes to A4 and its SCL to A5. The learning is in src/classroom/ck_taught.c.
#include <ck_uno.h>

const int GREEN_PIN = 5, YELLOW_PIN = 6, RED_PIN = 7, BUTTON_PIN = 2;

// What it can be taught: the letter to type, the name, and the LEDs to light.
const ck_activity_t ACTIVITIES[] PROGMEM = {
    {'r', "resting", CK_GREEN},
    {'w', "walking", CK_YELLOW},
    {'p', "playing", CK_RED},
    // {'s', "sleeping", CK_GREEN | CK_YELLOW},
};

// Every 2 seconds of movement are boiled down to a few whole numbers, called features.

// How much the total acceleration varies, in thousandths of a g.
int16_t strength(ck_movement_t *movement) {
  return ck_std(&movement->magnitude);
}

// How often it peaks, in hundredths of a peak per second.
int16_t rhythm(ck_movement_t *movement) {
  return ck_peak_rate(&movement->magnitude);
}

// Which way the sensor's top faces, in hundredths of a degree: 90 is up, 0 is sideways.
int16_t tilt(ck_movement_t *movement) {
  int16_t gravity[3];
  ck_window_means(movement->window, gravity);
  return ck_tilt(gravity, CK_AZ);
}

// The features in use: the name, the function, the unit, what the function returns for one whole
// unit, and the decimals to print.
const ck_feature_t FEATURES[] PROGMEM = {
    {"strength", strength, "g", 1000, 3},
    {"rhythm", rhythm, "/s", 100, 1},
    // {"tilt", tilt, "deg", 100, 0},
};

void setup() {
  ck_uno::wire(GREEN_PIN, YELLOW_PIN, RED_PIN, BUTTON_PIN);
  ck_uno::begin(ACTIVITIES, FEATURES);
}

void loop() {
  ck_uno::run();
}
