// The collar's minutes, in a ring of flash that survives a power cut at any write or erase.
// docs/formats.md has the layout.
//
// A row of flash takes only eight writes between erases, and each minute must be written as it
// ends. So minutes go first to a small journal, a write each; when enough have gathered to fill a
// row, they are packed into one in the archive.
#ifndef CK_LOG_H
#define CK_LOG_H

#include <stdbool.h>
#include <stdint.h>

#define CK_LOG_VERSION 1
#define CK_LOG_PAGE_BYTES 64
#define CK_LOG_ROW_BYTES 256
#define CK_LOG_ROWS 384
#define CK_LOG_JOURNAL_ROWS 72  // five years of busy minutes erase each 9,200 times
#define CK_LOG_MAX_COUNTERS 39  // 32 classes, unknown, and 6 kinds of event

// Offsets are from the log's start. After a power cut, what was being changed may be anything.
typedef struct {
  void (*read)(uint32_t offset, void *bytes, uint16_t count);
  void (*erase_row)(uint32_t offset);
  void (*write)(uint32_t offset, const void *bytes, uint8_t count);  // whole words, within one page
} ck_log_flash_t;

// Minutes that follow each other. Each is a bit for every counter, then those that are not zero.
typedef struct {
  uint32_t log_id;    // a new one after the flash has been wiped
  uint32_t sequence;  // of the first minute, within the log
  uint32_t boot_id;   // a new one after the clock has been lost
  uint32_t uptime;    // of the first minute, in minutes by that clock
  uint8_t length;
  uint8_t minutes[CK_LOG_ROW_BYTES - 17];  // and after them, a CRC
} ck_block_t;

typedef struct {
  const ck_log_flash_t *flash;
  uint32_t model_id;  // minutes from another model are not believed
  uint8_t counters;
  uint32_t next_sequence;
  ck_block_t open;  // the latest minutes, which are in the journal only
  uint32_t journal_offset;
  uint16_t archive_row;
} ck_log_t;

// Set the first three fields first. `new_id` names the log if the flash holds none.
void ck_log_load(ck_log_t *log, uint32_t new_id);

void ck_log_add(ck_log_t *log, uint32_t boot_id, uint32_t uptime, const uint8_t *counters);

// The oldest minutes from this sequence number on. False if there are none.
bool ck_log_read(const ck_log_t *log, uint32_t from, ck_block_t *block);

// Erases the journal's next row, writes to it and reads that back. No minute is lost.
bool ck_log_test_flash(ck_log_t *log);

uint8_t ck_block_minutes(const ck_log_t *log, const ck_block_t *block);

#endif
