// A model as the firmware sees it, whether it was exported from a computer or taught on the board.
#ifndef CK_PIPELINE_H
#define CK_PIPELINE_H

#include "ck_decide.h"
#include "ck_window.h"

#define CK_MAX_NAME_BYTES 48
#define CK_MAX_EVENTS 6

typedef struct ck_watch ck_watch_t;

typedef struct {
  uint32_t id;
  uint8_t classes;  // with any that only the rules give
  uint8_t feature_count;
  ck_window_t *window;
  int16_t *features;  // and after them, counted with them, each event's words
  // Call it for every window, with the same array: some features carry on from their last value.
  void (*measure)(const ck_window_t *window, int16_t *features);
  // The label equals `classes` if there is no answer.
  ck_answer_t (*classify)(const int16_t *features);
  const char *(*name)(uint8_t label);  // UTF-8, in flash; the events' names follow the classes'
  // These may be left out. `rules` has the last word on each window's label.
  uint8_t (*rules)(const ck_window_t *window, uint8_t label);
  uint8_t events;
  ck_watch_t *watch;
} ck_model_t;

// A label that is counted each time that it begins.
typedef struct {
  const ck_model_t *model;  // one that runs beside the main one, or NULL for that itself
  uint8_t label;
  // For a computer to compare with its own: the count since the last gap, and with a model of its
  // own, a check of every number that that has worked out.
  int16_t *words;
  uint8_t overlap;  // windows to come that would still show the last event
} ck_event_t;

// Behind pointers, so that a program with no events links none of their code.
typedef struct {
  bool (*add)(const ck_model_t *model, const int16_t *sample, ck_answer_t *answer);
  void (*restart)(const ck_model_t *model);
} ck_watch_calls_t;

extern const ck_watch_calls_t ck_watch_calls;

struct ck_watch {
  const ck_watch_calls_t *calls;
  ck_event_t *events;
  void (*on_event)(uint8_t event, uint16_t confidence);  // may be NULL
  ck_sampling_t sampling;  // the sensor's, which suits every model
  uint8_t ratio, summed;   // the main model takes the mean of so many samples
  int32_t *sums;
};

// For the window that has just been completed.
ck_answer_t ck_model_answer(const ck_model_t *model);

// How the sensor is to be read.
static inline const ck_sampling_t *ck_model_sampling(const ck_model_t *model) {
  return model->watch ? &model->watch->sampling : &model->window->sampling;
}

// Takes a sample. True when it completes a window, and then `answer` is that window's.
static inline bool ck_model_add(const ck_model_t *model, const int16_t *sample,
                                ck_answer_t *answer) {
  if (model->watch) return model->watch->calls->add(model, sample, answer);
  if (!ck_window_add(model->window, sample)) return false;
  *answer = ck_model_answer(model);
  return true;
}

// Call at a gap in the samples.
static inline void ck_model_restart(const ck_model_t *model) {
  ck_window_restart(model->window);
  if (model->watch) model->watch->calls->restart(model);
}

#endif
