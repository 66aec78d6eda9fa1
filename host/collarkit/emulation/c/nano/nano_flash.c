// The SAMD21's flash. Breaking one of its rules ends the program.
#include <assert.h>
#include <string.h>

#include "nano.h"

#define ERASE_US 6000
#define WRITE_US 2500

nano_flash_t nano_flash;

static bool is_cut(void) { return nano_flash.changes_to_cut && !--nano_flash.changes_to_cut; }

// A mask of the bits that really change in one byte when a write or erase is cut short. `way` is
// 0 to 3, for none, a few, about half, or all of them.
static uint8_t torn_bits(uint32_t way) {
  uint8_t some = (uint8_t)nano_random();
  return (uint8_t)(way == 0 ? 0 : way == 1 ? (some < 8) << some % 8 : way == 2 ? some : 0xFF);
}

static void read(uint32_t offset, void *bytes, uint16_t count) {
  assert(offset + count <= sizeof nano_flash.cells);
  memcpy(bytes, nano_flash.cells + offset, count);
}

static void erase_row(uint32_t offset) {
  assert(offset % CK_LOG_ROW_BYTES == 0 && offset < sizeof nano_flash.cells);
  bool cut = is_cut();
  uint32_t way = cut ? nano_random() % 4 : 3;
  for (uint32_t i = 0; i < CK_LOG_ROW_BYTES; i++) nano_flash.cells[offset + i] |= torn_bits(way);
  nano_flash.erases[offset / CK_LOG_ROW_BYTES]++;
  nano_flash.writes[offset / CK_LOG_ROW_BYTES] = cut ? 8 : 0;  // half erased, it cannot be trusted
  if (cut) nano_lose_power();
  nano_spend_us(ERASE_US);
}

static void write(uint32_t offset, const void *bytes, uint8_t count) {
  uint8_t *writes = &nano_flash.writes[offset / CK_LOG_ROW_BYTES];
  assert(offset % 4 == 0 && count % 4 == 0 && offset < sizeof nano_flash.cells);
  assert(offset % CK_LOG_PAGE_BYTES + count <= CK_LOG_PAGE_BYTES && *writes < 8);
  if (nano_flash.worn_out) return;
  bool cut = is_cut();
  uint32_t way = cut ? nano_random() % 4 : 3;
  for (uint8_t i = 0; i < count; i++) {
    assert(nano_flash.cells[offset + i] == 0xFF);
    nano_flash.cells[offset + i] = (uint8_t)(((const uint8_t *)bytes)[i] | ~torn_bits(way));
  }
  *writes = (uint8_t)(cut ? 8 : *writes + 1);
  nano_flash.bytes_written += count;
  if (cut) nano_lose_power();
  nano_spend_us(WRITE_US);
}

void nano_flash_wipe(void) {
  memset(nano_flash.cells, 0xFF, sizeof nano_flash.cells);
  memset(nano_flash.writes, 0, sizeof nano_flash.writes);
}

const ck_log_flash_t nano_flash_calls = {read, erase_row, write};
