// The tracker is the core of every firmware: it reads the sensor and runs the samples through the
// model. A computer can switch it to two other modes. In recording, it sends the raw samples to the
// computer. In replaying, it classifies samples that the computer sends, to verify the answers.
#ifndef CK_TRACKER_H
#define CK_TRACKER_H

#include "../pipeline/ck_pipeline.h"
#include "../sensors/ck_sensor.h"
#include "ck_link.h"

#define CK_BLOCK_WORDS 24  // the most 16-bit sample values in one protocol line

typedef enum { CK_CLASSIFYING, CK_RECORDING, CK_REPLAYING } ck_mode_t;

typedef struct {
  const char *firmware;  // its name, in flash
  uint32_t collar_id;
  const ck_model_t *model;  // may be NULL: then it can only record
  // Optional. May change each sample from the sensor before the model gets it, as calibration does.
  // Recorded samples are sent raw.
  void (*prepare)(int16_t *sample);
  ck_sensor_t sensor;
  ck_answer_t answer;  // the animal's current label, or ck_tracker_unknown if there is none
  uint8_t mode;
  ck_link_t *client;  // the link that asked for the current mode
  uint32_t asked_ms;  // when the last `mode` or `feed` request came
  uint32_t number;  // of the next sample to send, or of the last block that was fed
  uint16_t run;     // goes up at each gap in a recording
  uint8_t block_words;
  // The answer to the last block that was fed, kept in case the computer repeats that request.
  bool block_answered;
  ck_answer_t block_answer;
  int16_t block[CK_BLOCK_WORDS];
} ck_tracker_t;

// Set firmware, collar_id and model first.
void ck_tracker_begin(ck_tracker_t *tracker, const ck_bus_t *bus, const ck_driver_t *driver);

// Call until it returns false. Each true means that a window from the sensor is complete, and that
// `answer` is new. While recording, a call sends one block at most, so call it at least every 20
// ms.
bool ck_tracker_poll(ck_tracker_t *tracker, uint32_t now_ms);

void ck_tracker_set_mode(ck_tracker_t *tracker, ck_mode_t mode, ck_link_t *client);

// Answers the requests that all firmwares share, and any other with an error.
void ck_tracker_serve(ck_tracker_t *tracker, ck_link_t *link, uint32_t now_ms);

// Answers a `live` request. Returns true if it turns live labels on.
bool ck_serve_live(ck_link_t *link);

// Sends the current answer as a `label` event.
void ck_tracker_send_label(const ck_tracker_t *tracker, ck_link_t *link);

// The label for time that is not observed. It comes after the model's own.
static inline uint8_t ck_tracker_unknown(const ck_tracker_t *tracker) {
  return tracker->model ? tracker->model->classes : 0;
}

// The label that the passing time is counted under.
static inline uint8_t ck_tracker_counted(const ck_tracker_t *tracker) {
  uint8_t label = tracker->answer.label;
  if (label == ck_tracker_unknown(tracker) || !tracker->model->settled) return label;
  return (uint8_t)*tracker->model->settled;
}

#endif
