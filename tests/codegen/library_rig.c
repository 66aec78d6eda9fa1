// Drives an exported library named Pet, through the ports of the replay program.
//
// Each record begins with a word: END; BEGIN and a rate; SAMPLE, the milliseconds since the last
// one, and the axes; RESTART; or SELF_TEST. The clock starts just before it wraps round.
#include "Pet.h"
#include "replay.h"

enum { END, BEGIN, SAMPLE, RESTART, SELF_TEST };

static void add(void) {
  static uint32_t now_ms = UINT32_MAX - 3000;
  int16_t sample[PET_AXES];
  Pet_answer_t answer;
  now_ms += (uint16_t)replay_read();
  for (uint8_t axis = 0; axis < PET_AXES; axis++) sample[axis] = replay_read();
  if (!Pet_add(sample, now_ms, &answer)) return;
  replay_write(answer.label);
  replay_write((int16_t)answer.confidence);
  replay_write(answer.settled_label);
  replay_write((int16_t)answer.measured_rate_hz);
#ifdef HAS_EVENTS
  for (uint8_t event = 0; event < PET_EVENTS; event++) {
    replay_write((int16_t)answer.events[event]);
    replay_write((int16_t)answer.event_ms[event]);
  }
#endif
}

void replay(void) {
  for (int16_t word = replay_read(); word != END; word = replay_read()) {
    if (word == BEGIN) replay_write(Pet_begin((uint16_t)replay_read()));
    if (word == SAMPLE) add();
    if (word == RESTART) Pet_restart();
    if (word == SELF_TEST) replay_write(Pet_self_test());
  }
}
