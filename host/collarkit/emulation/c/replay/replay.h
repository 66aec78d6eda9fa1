// Runs samples through a model and reports every number, for comparison with the host's.
//
// The input is 16-bit words. Each record begins with one of these:
//   REPLAY_SAMPLE    followed by a word for each axis
//   REPLAY_GAP       restarts the model, as a gap in the samples does
//   REPLAY_FEATURES  followed by a word for each feature, which go straight to the classifier
//   REPLAY_END       ends the program
// The output for each window is the features, any event counts and checksums, the label and the
// confidence.
#ifndef REPLAY_H
#define REPLAY_H

#include <stdint.h>

enum { REPLAY_END, REPLAY_SAMPLE, REPLAY_GAP, REPLAY_FEATURES };

void replay(void);

// Each processor's port supplies these.
int16_t replay_read(void);
void replay_write(int16_t word);

#endif
