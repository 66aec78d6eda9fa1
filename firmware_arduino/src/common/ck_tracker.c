#include "ck_tracker.h"

#include "../pipeline/ck_flash.h"

// Recording and replaying end this long after the last request for them, so that a computer that
// falls silent does not stop the collar from classifying.
#define MODE_TIMEOUT_MS 10000

static void start_sensor(ck_tracker_t *tracker, const ck_bus_t *bus, const ck_driver_t *driver) {
  ck_sampling_t raw = {6, 104, 16, 0, 2000};
  bool for_model = tracker->model && tracker->mode != CK_RECORDING;
  const ck_sampling_t *sampling = for_model ? ck_model_sampling(tracker->model) : &raw;
  ck_sensor_begin(&tracker->sensor, bus, driver, sampling);
}

static void restart_model(ck_tracker_t *tracker) {
  if (tracker->model) ck_model_restart(tracker->model);
  tracker->answer.label = ck_tracker_unknown(tracker);
  tracker->answer.confidence = 0;
}

void ck_tracker_begin(ck_tracker_t *tracker, const ck_bus_t *bus, const ck_driver_t *driver) {
  start_sensor(tracker, bus, driver);
  restart_model(tracker);
}

void ck_tracker_set_mode(ck_tracker_t *tracker, ck_mode_t mode, ck_link_t *client) {
  tracker->mode = (uint8_t)mode;
  tracker->client = client;
  tracker->number = 0;
  tracker->run++;
  tracker->block_words = 0;
  ck_tracker_begin(tracker, tracker->sensor.bus, tracker->sensor.driver);
}

static void send_block(ck_tracker_t *tracker) {
  ck_link_t *link = tracker->client;
  ck_send_begin(link, CK_TEXT("samples"));
  ck_send_number(link, tracker->run);
  ck_send_number(link, tracker->number);
  ck_send_number(link, (uint16_t)tracker->sensor.waiting);
  ck_send_bytes(link, tracker->block, 2u * tracker->block_words);
  ck_send_end(link);
  tracker->number += tracker->block_words / CK_MAX_AXES;
  tracker->block_words = 0;
}

// Adds a sample to the block, and sends the block when it is full. A gap sends what there is, and
// starts a new run.
static void record(ck_tracker_t *tracker, ck_reading_t reading, const int16_t *sample) {
  if (reading == CK_SAMPLE) {
    for (uint8_t axis = 0; axis < CK_MAX_AXES; axis++) {
      tracker->block[tracker->block_words++] = sample[axis];
    }
    if (tracker->block_words == CK_BLOCK_WORDS) send_block(tracker);
    return;
  }
  if (tracker->block_words) send_block(tracker);
  if (tracker->number) tracker->run++;
  tracker->number = 0;
}

bool ck_tracker_poll(ck_tracker_t *tracker, uint32_t now_ms) {
  if (tracker->mode != CK_CLASSIFYING && now_ms - tracker->asked_ms > MODE_TIMEOUT_MS) {
    ck_tracker_set_mode(tracker, CK_CLASSIFYING, NULL);
  }
  if (tracker->mode == CK_REPLAYING) return false;
  int16_t sample[CK_MAX_AXES];
  for (ck_reading_t reading; (reading = ck_sensor_poll(&tracker->sensor, now_ms, sample));) {
    if (tracker->mode == CK_RECORDING) {
      record(tracker, reading, sample);
      if (!tracker->block_words) break;
    } else if (reading == CK_GAP) {
      restart_model(tracker);
    } else {
      if (tracker->prepare) tracker->prepare(sample);
      if (tracker->model && ck_model_add(tracker->model, sample, &tracker->answer)) return true;
    }
  }
  return false;
}
