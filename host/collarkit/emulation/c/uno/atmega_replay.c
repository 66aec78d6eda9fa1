// Runs the replay program in simavr, serving the two registers that replay/port_avr.c uses.
#include <stdbool.h>

#include "atmega.h"

enum { GPIOR1 = 0x4A, GPIOR2 = 0x4B };

#define PATIENCE_CYCLES (10 * ATMEGA_HZ)  // with no byte read or written, the program has hung

typedef struct {
  const uint8_t *input;
  size_t input_bytes;
  uint8_t *output;
  size_t output_room, static_bytes;
  // Results.
  size_t read, written, stack_bytes;
  uint64_t cycles;
} replay_t;

static uint8_t give(avr_t *avr, avr_io_addr_t address, void *context) {
  replay_t *job = context;
  (void)address;
  job->cycles = avr->cycle;
  return job->read < job->input_bytes ? job->input[job->read++] : 0;
}

static void take(avr_t *avr, avr_io_addr_t address, uint8_t byte, void *context) {
  replay_t *job = context;
  (void)address;
  job->cycles = avr->cycle;
  if (job->written == job->output_room) {
    avr->state = cpu_Crashed;
  } else {
    job->output[job->written++] = byte;
  }
}

// True if the program ran to its end.
bool atmega_replay(const uint8_t *flash, size_t size, replay_t *job) {
  avr_t *avr = atmega_new(flash, size);
  atmega_on_read(avr, GPIOR1, give, job);
  atmega_on_write(avr, GPIOR2, take, job);
  while (avr_run(avr) == cpu_Running && avr->cycle - job->cycles < PATIENCE_CYCLES) {}
  bool ended = avr->state == cpu_Done;
  job->stack_bytes = atmega_stack_bytes(avr, job->static_bytes);
  atmega_free(avr);
  return ended;
}
