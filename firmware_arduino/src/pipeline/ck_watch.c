// Counting events, and running their models beside the main one.
#include "ck_math.h"
#include "ck_pipeline.h"

// Windows that overlap show one event, so a count needs a window's length of quiet before it.
static void note(ck_watch_t *watch, uint8_t event, const ck_window_t *window, ck_answer_t answer) {
  ck_event_t *own = &watch->events[event];
  if (answer.label != own->label) {
    if (own->overlap) own->overlap--;
    return;
  }
  if (!own->overlap) {
    own->words[0] = (int16_t)(((uint16_t)own->words[0] + 1u) & INT16_MAX);
    if (watch->on_event) watch->on_event(event, answer.confidence);
  }
  // Even with no overlap, one window straight after another is the same event.
  uint16_t later = (uint16_t)((window->length - 1) / window->step);
  own->overlap = (uint8_t)(later ? later : 1);
}

static void fold(int16_t *check, int16_t word) {
  *check = (int16_t)(((uint16_t)*check * 31u + (uint16_t)word) & INT16_MAX);
}

static void run_beside(ck_watch_t *watch, uint8_t event, const int16_t *sample) {
  const ck_model_t *model = watch->events[event].model;
  if (!ck_window_add(model->window, sample)) return;
  ck_answer_t answer = ck_model_answer(model);
  int16_t *check = &watch->events[event].words[1];
  for (uint8_t i = 0; i < model->feature_count; i++) fold(check, model->features[i]);
  fold(check, answer.label);
  fold(check, (int16_t)answer.confidence);
  note(watch, event, model->window, answer);
}

static void restart(const ck_model_t *model) {
  ck_watch_t *watch = model->watch;
  watch->summed = 0;
  for (uint8_t event = 0; event < model->events; event++) {
    ck_event_t *own = &watch->events[event];
    own->overlap = 0;
    own->words[0] = 0;
    if (!own->model) continue;
    own->words[1] = 0;
    ck_window_restart(own->model->window);
  }
}

static bool add(const ck_model_t *model, const int16_t *sample, ck_answer_t *answer) {
  ck_watch_t *watch = model->watch;
  for (uint8_t event = 0; event < model->events; event++) {
    if (watch->events[event].model) run_beside(watch, event, sample);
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
    if (!watch->events[event].model) note(watch, event, model->window, *answer);
  }
  return true;
}

const ck_watch_calls_t ck_watch_calls = {add, restart};
