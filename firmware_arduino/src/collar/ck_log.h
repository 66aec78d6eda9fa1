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
#define CK_LOG_JOURNAL_ROWS 72  // in five years of busy minutes, each row is erased 9,200 times
#define CK_LOG_MAX_COUNTERS 52  // 33 labels, unknown, and three for each of 6 kinds of event

// The board's callbacks for its flash. Offsets are from the log's start. After a power cut, the
// bytes that were being written or erased may hold anything.
typedef struct {
  void (*read)(uint32_t offset, void *bytes, uint16_t count);
  void (*erase_row)(uint32_t offset);
  void (*write)(uint32_t offset, const void *bytes, uint8_t count);  // whole words, within one page
} ck_log_flash_t;

// A block of consecutive minutes. Each minute is a bit mask, with a bit set for every counter that
// is not zero, followed by one byte for each of those counters.
typedef struct {
  uint32_t log_id;    // a new one after the flash has been wiped
  uint32_t sequence;  // of the first minute, within the log
  uint32_t boot_id;   // a new one after the clock has been lost
  uint32_t uptime;    // of the first minute, in minutes by that clock
  uint8_t length;     // the bytes of `minutes` in use
  uint8_t minutes[CK_LOG_ROW_BYTES - 17];  // and after them, a CRC
} ck_block_t;

typedef struct {
  const ck_log_flash_t *flash;
  uint32_t model_id;  // part of every CRC, so that minutes from another model are ignored
  uint8_t counters;   // in each minute
  uint32_t next_sequence;
  ck_block_t open;  // the latest minutes, which are in the journal only
  uint32_t journal_offset;
  uint16_t archive_row;
} ck_log_t;

// Finds where the log left off. Set the first three fields before calling it. `new_id` becomes the
// log's id if the flash holds no log.
void ck_log_load(ck_log_t *log, uint32_t new_id);

void ck_log_add(ck_log_t *log, uint32_t boot_id, uint32_t uptime, const uint8_t *counters);

// Reads the oldest stored minutes whose sequence number is `from` or later, up to the end of their
// block. Returns false if there are none.
bool ck_log_read(const ck_log_t *log, uint32_t from, ck_block_t *block);

// Erases the journal's next row, writes to it and reads that back. No minute is lost.
bool ck_log_test_flash(ck_log_t *log);

// How many minutes the block holds.
uint8_t ck_block_minutes(const ck_log_t *log, const ck_block_t *block);

#endif
