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
  uint8_t classes;  // the number of labels, including any that only the rules give
  uint8_t feature_count;
  ck_window_t *window;
  // The features, followed by each event's `words`, each `time`, and any settled label.
  // feature_count has them all.
  int16_t *features;
  // Computes the features. Call it for every window with the same array, because some features,
  // such as running averages, depend on their previous value.
  void (*measure)(const ck_window_t *window, int16_t *features);
  // The label equals `classes` if there is no answer.
  ck_answer_t (*classify)(const int16_t *features);
  const char *(*name)(uint8_t label);  // UTF-8, in flash; the event counters' follow the classes'
  // The rest is optional. `rules` may change each window's answer after it has been classified.
  void (*rules)(const ck_window_t *window, ck_answer_t *answer);
  // The settled label: a steadier one than the answer's, about 2 s behind it, for totals of time.
  const int16_t *settled;
  // If the last label is the `off` of a long stillness: the protocol's name for it, in flash.
  const char *still_name;
  uint32_t activity_id;  // the id that the model would have without its events
  uint8_t events;        // how many kinds of event are counted
  // The bytes that a logged minute has for them: one for each, and two more for each that is timed.
  uint8_t event_counters;
  ck_watch_t *watch;  // NULL if there are no events
} ck_model_t;

// An event, such as a jump: a label in whose windows the separate impulses are counted.
typedef struct {
  const ck_model_t *model;  // its own model, or NULL if it is a label of the main model
  uint8_t label;
  // A sample is sharp if the acceleration has moved at least `size_mg` since the sample before. It
  // begins a new event if the last sharp one was more than `spacing_samples` earlier.
  int16_t size_mg, spacing_samples;
  // Values that are reported after the features, for a computer to compare with its own. words[0]
  // is the count since the last gap. If the event has its own model, words[1] is a checksum of
  // every feature, label and confidence that the model has computed since then.
  int16_t *words;
  int16_t *time;  // reported likewise: its samples since the last gap. NULL if it is not timed
  int16_t last;   // the last sharp sample's position in the window, negative once it has left
} ck_event_t;

// The event code is called through pointers, so that a program with no events links none of it.
typedef struct {
  bool (*add)(const ck_model_t *model, const int16_t *sample, ck_answer_t *answer);
  void (*restart)(const ck_model_t *model);
} ck_watch_calls_t;

extern const ck_watch_calls_t ck_watch_calls;

// The state for counting a model's events. Event models may need a faster rate than the main one.
struct ck_watch {
  const ck_watch_calls_t *calls;
  ck_event_t *events;
  void (*on_event)(uint8_t event, uint16_t confidence);  // may be NULL
  void (*on_time)(uint8_t event, uint16_t samples, uint8_t rate_hz);  // may be NULL
  ck_sampling_t sampling;  // the sensor's, which suits every model
  // The main model takes the mean of every `ratio` samples. `summed` of them are in `sums` so far.
  uint8_t ratio, summed;
  int32_t *sums;
};

// Computes the features of the window that has just been completed, and classifies it.
ck_answer_t ck_model_answer(const ck_model_t *model);

// How the sensor is to be read.
static inline const ck_sampling_t *ck_model_sampling(const ck_model_t *model) {
  return model->watch ? &model->watch->sampling : &model->window->sampling;
}

// Adds a sample. Returns true if that completes a window, and then sets `answer`.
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
