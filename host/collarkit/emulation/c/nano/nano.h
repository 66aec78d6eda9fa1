// A modelled Nano 33 IoT for the collar's logic to run on: sensor, flash, radio, clock, watchdog
// and battery. It builds for both the computer and ARMv6-M, and is driven by numbered commands.
#ifndef NANO_H
#define NANO_H

#include <stdbool.h>
#include <stdint.h>

#include "collar/ck_collar.h"

// The buffer that holds a command's data, and afterwards its result. It has at least `size` bytes.
uint8_t *nano_buffer(uint32_t size);

// Returns the size of the result. nano.py describes the commands.
uint32_t nano_command(uint32_t command, int32_t a, int32_t b, uint32_t size);

// The rest is shared by the files here.

#define NANO_QUEUE_BYTES 65536

typedef struct {
  uint8_t bytes[NANO_QUEUE_BYTES];
  uint32_t first, count;
} nano_queue_t;

void nano_push(nano_queue_t *queue, const uint8_t *bytes, uint32_t count);
int16_t nano_pop(nano_queue_t *queue);  // -1 if it is empty

typedef enum {
  HANG_NOWHERE,
  HANG_BUS,
  HANG_RADIO_START,
  HANG_RADIO_SEND,
  RADIO_BROKEN,
  HANG_STANDBY,
} nano_hang_t;

extern nano_hang_t nano_hang;
void nano_hang_if(nano_hang_t place);

typedef struct {
  bool powered, in_range;
  ck_radio_state_t state;
  char name[12];
  nano_queue_t delivered;  // packets that have reached the computer, each preceded by its length
} nano_radio_t;

extern nano_radio_t nano_radio;
extern const ck_radio_port_t nano_radio_calls;

void nano_radio_connect(uint32_t packet_bytes, uint32_t interval_us, uint32_t packets_an_interval);
void nano_radio_disconnect(void);
void nano_radio_hear(const uint8_t *bytes, uint32_t count);
void nano_radio_advance(uint64_t now_us);

typedef struct {
  uint8_t cells[CK_LOG_ROWS * CK_LOG_ROW_BYTES];
  uint32_t erases[CK_LOG_ROWS];
  uint8_t writes[CK_LOG_ROWS];  // since the row was erased
  uint32_t bytes_written;
  uint32_t changes_to_cut;  // counts down at each write or erase; power fails as it reaches 0
  bool worn_out;            // writes change nothing
} nano_flash_t;

extern nano_flash_t nano_flash;
extern const ck_log_flash_t nano_flash_calls;

void nano_flash_wipe(void);
void nano_spend_us(uint32_t microseconds);  // does not return if the watchdog runs out
void nano_lose_power(void);  // does not return
uint32_t nano_random(void);

#endif
