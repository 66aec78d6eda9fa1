// The emulator loads the program, maps both streams into memory and calls `start`.
#include "replay.h"

// The emulator checks that this advances, to tell a long run from one that has hung.
const int16_t *replay_next_word;
static int16_t *output;

int16_t replay_read(void) { return *replay_next_word++; }

void replay_write(int16_t word) { *output++ = word; }

// Returns the end of the output.
int16_t *start(const int16_t *from, int16_t *to) {
  replay_next_word = from;
  output = to;
  replay();
  return output;
}
