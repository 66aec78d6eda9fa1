// Counting events, and running their models beside the main one.
#include "ck_math.h"
#include "ck_pipeline.h"

// Counts the event if this window shows a new occurrence. Overlapping windows can show the same
// one, so it is new only after a window's length in which the label has not appeared.
static void count_if_new(ck_watch_t *watch, uint8_t event, const ck_window_t *window,
                         ck_answer_t answer) {
  ck_event_t *state = &watch->events[event];
  if (answer.label != state->label) {
    if (state->overlap) state->overlap--;
    return;
  }
  if (!state->overlap) {
    state->words[0] = (int16_t)(((uint16_t)state->words[0] + 1u) & INT16_MAX);
    if (watch->on_event) watch->on_event(event, answer.confidence);
  }
  // Even with no overlap, one window straight after another is the same event.
  uint16_t later = (uint16_t)((window->length - 1) / window->step);
  state->overlap = (uint8_t)(later ? later : 1);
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
  count_if_new(watch, event, model->window, answer);
}

static void restart(const ck_model_t *model) {
  ck_watch_t *watch = model->watch;
  watch->summed = 0;
  for (uint8_t event = 0; event < model->events; event++) {
    ck_event_t *state = &watch->events[event];
    state->overlap = 0;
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
    if (!watch->events[event].model) count_if_new(watch, event, model->window, *answer);
  }
  return true;
}

const ck_watch_calls_t ck_watch_calls = {add, restart};
