// Counting events, and running their models beside the main one.
#include "ck_math.h"
#include "ck_pipeline.h"

#define MAX_CHANGE_MG 16383  // keeps the sum of three squares within 30 bits
#define LONG_AGO (-16384)    // a position before the window, further back than any spacing

// Whether the acceleration has moved at least this far between sample `at` and the one before.
static bool is_sharp(const ck_window_t *window, int16_t at, int16_t size_mg) {
  const int16_t *value = window->samples + at;
  int32_t squares = 0;
  for (uint8_t axis = 0; axis < 3; axis++) {
    const int16_t *own = value + axis * window->length;
    int16_t change = ck_clamp(own[0] - own[-1], MAX_CHANGE_MG);
    squares += (int32_t)change * change;
  }
  return squares >= (int32_t)size_mg * size_mg;
}

static void add_to_word(int16_t *word, uint16_t amount) {
  *word = (int16_t)(((uint16_t)*word + amount) & INT16_MAX);
}

// If the window shows the event, counts the impulses that begin in it. Windows overlap, so the
// search starts after the last sharp sample that was found. The event's time runs from one sharp
// sample to the next, unless they are separate events and more than a window apart.
static void count_impulses(ck_watch_t *watch, uint8_t event, const ck_window_t *window,
                           ck_answer_t answer) {
  ck_event_t *state = &watch->events[event];
  int16_t length = (int16_t)window->length;
  if (!window->earlier) state->last = LONG_AGO;
  if (state->last > LONG_AGO) state->last = (int16_t)(state->last - (int16_t)window->step);
  if (answer.label != state->label) return;
  uint16_t samples = 0;
  for (int16_t at = (int16_t)(state->last > 0 ? state->last + 1 : 1); at < length; at++) {
    if (!is_sharp(window, at, state->size_mg)) continue;
    int16_t pause = (int16_t)(at - state->last);
    state->last = at;
    if (pause > state->spacing_samples) {
      add_to_word(state->words, 1);
      if (watch->on_event) watch->on_event(event, answer.confidence);
      if (pause > length) pause = 1;
    }
    samples = (uint16_t)(samples + (uint16_t)pause);
  }
  if (!state->time) return;
  add_to_word(state->time, samples);
  if (watch->on_time) watch->on_time(event, samples, window->sampling.rate_hz);
}

static void add_to_checksum(int16_t *checksum, int16_t word) {
  *checksum = (int16_t)(((uint16_t)*checksum * 31u + (uint16_t)word) & INT16_MAX);
}

static void run_event_model(ck_watch_t *watch, uint8_t event, const int16_t *sample) {
  const ck_model_t *model = watch->events[event].model;
  if (!ck_window_add(model->window, sample)) return;
  ck_answer_t answer = ck_model_answer(model);
  int16_t *checksum = &watch->events[event].words[1];
  for (uint8_t i = 0; i < model->feature_count; i++) add_to_checksum(checksum, model->features[i]);
  add_to_checksum(checksum, answer.label);
  add_to_checksum(checksum, (int16_t)answer.confidence);
  count_impulses(watch, event, model->window, answer);
}

static void restart(const ck_model_t *model) {
  ck_watch_t *watch = model->watch;
  watch->summed = 0;
  for (uint8_t event = 0; event < model->events; event++) {
    ck_event_t *state = &watch->events[event];
    if (state->time) *state->time = 0;
    state->words[0] = 0;
    if (!state->model) continue;
    state->words[1] = 0;
    ck_window_restart(state->model->window);
  }
}

static bool add(const ck_model_t *model, const int16_t *sample, ck_answer_t *answer) {
  ck_watch_t *watch = model->watch;
  for (uint8_t event = 0; event < model->events; event++) {
    if (watch->events[event].model) run_event_model(watch, event, sample);
  }
  int16_t mean[CK_MAX_AXES];
  if (watch->ratio > 1) {
    uint8_t axes = model->window->sampling.axes;
    for (uint8_t axis = 0; axis < axes; axis++) {
      watch->sums[axis] = (watch->summed ? watch->sums[axis] : 0) + sample[axis];
    }
    if (++watch->summed < watch->ratio) return false;
    watch->summed = 0;
    for (uint8_t axis = 0; axis < axes; axis++) {
      mean[axis] = (int16_t)ck_divide(watch->sums[axis], watch->ratio);
    }
    sample = mean;
  }
  if (!ck_window_add(model->window, sample)) return false;
  *answer = ck_model_answer(model);
  for (uint8_t event = 0; event < model->events; event++) {
    if (!watch->events[event].model) count_impulses(watch, event, model->window, *answer);
  }
  return true;
}

const ck_watch_calls_t ck_watch_calls = {add, restart};
