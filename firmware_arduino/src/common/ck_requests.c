// The requests that every firmware answers. docs/protocol.md lists them.
#include "../pipeline/ck_flash.h"
#include "ck_tracker.h"

static void send_answer(const ck_model_t *model, ck_answer_t answer, ck_link_t *link) {
  ck_send_number(link, answer.label);
  ck_send_number(link, answer.confidence);
  ck_send_bytes(link, model->features, 2u * model->feature_count);
}

void ck_tracker_send_label(const ck_tracker_t *tracker, ck_link_t *link) {
  ck_send_begin(link, CK_TEXT("label"));
  send_answer(tracker->model, tracker->answer, link);
  ck_send_end(link);
}

bool ck_serve_live(ck_link_t *link) {
  bool live = ck_request_number(link) == 1;
  ck_send_begin(link, CK_TEXT("live"));
  ck_send_number(link, live);
  ck_send_end(link);
  return live;
}

static void hello(const ck_tracker_t *tracker, ck_link_t *link) {
  const ck_model_t *model = tracker->model;
  ck_send_begin(link, CK_TEXT("hello"));
  ck_send_word(link, tracker->firmware);
  ck_send_number(link, tracker->collar_id);
  ck_send_number(link, model ? model->id : 0);
  ck_send_number(link, ck_tracker_unknown(tracker));
  ck_send_number(link, model ? model->event_counters : 0);
  ck_send_number(link, tracker->sensor.health);
  ck_send_number(link, tracker->sensor.overflows);
  ck_send_end(link);
}

CK_NOINLINE static bool class_name(const ck_tracker_t *tracker, ck_link_t *link) {
  uint32_t label = ck_request_number(link);
  const ck_model_t *model = tracker->model;
  if (link->malformed || !model) return false;
  if (label >= (uint8_t)(model->classes + model->event_counters)) return false;
  const char *text = (uint8_t)(label + 1) == model->classes ? model->still_name : NULL;
  if (!text) text = model->name((uint8_t)label);
  uint8_t name[CK_MAX_NAME_BYTES], length = 0;
  while (length < sizeof name && (name[length] = CK_FLASH_BYTE(text + length))) length++;
  ck_send_begin(link, CK_TEXT("class"));
  ck_send_number(link, label);
  ck_send_bytes(link, name, length);
  ck_send_end(link);
  return true;
}

static bool mode(ck_tracker_t *tracker, ck_link_t *link) {
  uint32_t wanted = ck_request_number(link);
  if (link->malformed || wanted > (tracker->model ? CK_REPLAYING : CK_RECORDING)) return false;
  // Asking again keeps a recording going, but starts a replay afresh.
  if (wanted != tracker->mode || wanted == CK_REPLAYING) {
    ck_tracker_set_mode(tracker, (ck_mode_t)wanted, link);
  }
  tracker->client = link;
  ck_send_begin(link, CK_TEXT("mode"));
  ck_send_number(link, wanted);
  ck_send_end(link);
  return true;
}

// If the computer repeats a block because the reply was lost, the reply is sent again, but the
// samples do not go through the model again.
static bool feed(ck_tracker_t *tracker, ck_link_t *link) {
  if (tracker->mode != CK_REPLAYING) return false;
  const ck_model_t *model = tracker->model;
  uint32_t number = ck_request_number(link);
  uint8_t axes = ck_model_sampling(model)->axes;
  uint8_t bytes = ck_request_bytes(link, tracker->block, sizeof tracker->block);
  if (link->malformed || !number || number - tracker->number > 1 || bytes % (2 * axes)) {
    return false;
  }
  if (number != tracker->number) {
    tracker->number = number;
    for (uint8_t at = 0; at < bytes / 2; at = (uint8_t)(at + axes)) {
      tracker->block_answered = ck_model_add(model, tracker->block + at, &tracker->block_answer);
    }
  }
  ck_send_begin(link, CK_TEXT("feed"));
  ck_send_number(link, number);
  if (tracker->block_answered) send_answer(model, tracker->block_answer, link);
  ck_send_end(link);
  return true;
}

void ck_tracker_serve(ck_tracker_t *tracker, ck_link_t *link, uint32_t now_ms) {
  bool done = true;
  if (ck_request_is(link, CK_TEXT("hello"))) {
    hello(tracker, link);
  } else if (ck_request_is(link, CK_TEXT("class"))) {
    done = class_name(tracker, link);
  } else if (ck_request_is(link, CK_TEXT("mode"))) {
    if ((done = mode(tracker, link))) tracker->asked_ms = now_ms;
  } else if (ck_request_is(link, CK_TEXT("feed"))) {
    if ((done = feed(tracker, link))) tracker->asked_ms = now_ms;
  } else {
    done = false;
  }
  if (!done) ck_send_error(link, CK_TEXT("request"));
}
