// The emulated Nano, with one more command: a negative one fills its flash with the given bytes.
#include <assert.h>
#include <string.h>

#include "nano.h"

static uint32_t command_or_fill(uint32_t command, int32_t a, int32_t b, uint32_t size) {
  if (command <= INT32_MAX) return nano_command(command, a, b, size);
  assert(size == sizeof nano_flash.cells);
  memcpy(nano_flash.cells, nano_buffer(size), size);
  memset(nano_flash.writes, 8, sizeof nano_flash.writes);  // so each row needs an erase first
  return 0;
}

#define nano_command command_or_fill
#include "nano_pipe.c"
