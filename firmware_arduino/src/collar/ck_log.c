#include "ck_log.h"

#include <stddef.h>
#include <string.h>

#include "../common/ck_crc.h"

#define HEAD_BYTES offsetof(ck_block_t, minutes)
#define MAX_LENGTH (CK_LOG_ROW_BYTES - HEAD_BYTES - 2)
#define SLOT_BYTES (CK_LOG_ROW_BYTES / 8)
#define JOURNAL_BYTES ((uint32_t)CK_LOG_JOURNAL_ROWS * CK_LOG_ROW_BYTES)
#define LOG_BYTES ((uint32_t)CK_LOG_ROWS * CK_LOG_ROW_BYTES)
#define NOWHERE UINT32_MAX

static uint8_t mask_bytes(const ck_log_t *log) { return (uint8_t)((log->counters + 7) / 8); }

static uint8_t minute_bytes(const ck_log_t *log, const uint8_t *minute) {
  uint8_t bytes = mask_bytes(log);
  for (uint8_t i = 0; i < log->counters; i++) {
    bytes = (uint8_t)(bytes + (minute[i / 8] >> i % 8 & 1));
  }
  return bytes;
}

uint8_t ck_block_minutes(const ck_log_t *log, const ck_block_t *block) {
  uint8_t count = 0;
  for (uint16_t at = 0; at + mask_bytes(log) <= block->length; count++) {
    at = (uint16_t)(at + minute_bytes(log, block->minutes + at));
  }
  return count;
}

static uint16_t checksum(const ck_log_t *log, const ck_block_t *block) {
  uint16_t crc = ck_crc_bytes(ck_crc(CK_CRC_START, CK_LOG_VERSION), &log->model_id, 4);
  return ck_crc_bytes(crc, block, (uint16_t)(HEAD_BYTES + block->length));
}

static uint16_t stored_bytes(const ck_block_t *block) {
  return (uint16_t)((HEAD_BYTES + block->length + 2 + 3) / 4 * 4);
}

static void store(const ck_log_t *log, uint32_t offset, ck_block_t *block) {
  uint16_t crc = checksum(log, block), count = stored_bytes(block);
  memcpy(block->minutes + block->length, &crc, 2);
  for (uint16_t at = 0; at < count; at = (uint16_t)(at + CK_LOG_PAGE_BYTES)) {
    uint8_t part = (uint8_t)(count - at < CK_LOG_PAGE_BYTES ? count - at : CK_LOG_PAGE_BYTES);
    log->flash->write(offset + at, (const uint8_t *)block + at, part);
  }
}

// Reads the block at `offset`. Returns false if there is none, or if it is damaged.
static bool fetch(const ck_log_t *log, uint32_t offset, ck_block_t *block) {
  log->flash->read(offset, block, HEAD_BYTES);
  if (!block->length || block->length > MAX_LENGTH) return false;
  if (offset % CK_LOG_ROW_BYTES + stored_bytes(block) > CK_LOG_ROW_BYTES) return false;
  log->flash->read(offset, block, stored_bytes(block));
  uint16_t crc = checksum(log, block);
  return !memcmp(block->minutes + block->length, &crc, 2);
}

// Finds the intact block, in the journal or the archive, whose first minute is nearest to
// `sequence` from above or from below. Reads it into `block` and returns its offset, or NOWHERE.
// Candidates are ranked by their headers, so that usually only one CRC has to be computed.
static uint32_t nearest(const ck_log_t *log, bool journal, uint32_t sequence, bool above,
                        ck_block_t *block) {
  uint32_t start = journal ? 0 : JOURNAL_BYTES, end = journal ? JOURNAL_BYTES : LOG_BYTES;
  uint32_t failed_distance = 0, failed_offset = NOWHERE;
  for (;;) {
    uint32_t best = NOWHERE, best_distance = 0;
    for (uint32_t at = start; at < end; at += journal ? SLOT_BYTES : CK_LOG_ROW_BYTES) {
      uint32_t own;
      log->flash->read(at + offsetof(ck_block_t, sequence), &own, 4);
      if (own == UINT32_MAX || (above ? own < sequence : own > sequence)) continue;
      uint32_t distance = above ? own - sequence : sequence - own;
      bool tried =
          failed_offset != NOWHERE &&
          (distance < failed_distance || (distance == failed_distance && at <= failed_offset));
      if (!tried && (best == NOWHERE || distance < best_distance)) {
        best = at, best_distance = distance;
      }
    }
    if (best == NOWHERE || fetch(log, best, block)) return best;
    failed_offset = best, failed_distance = best_distance;
  }
}

// Writes the open block to the archive's next row, and empties it.
static void archive(ck_log_t *log) {
  if (!log->open.length) return;
  uint32_t offset = JOURNAL_BYTES + (uint32_t)log->archive_row * CK_LOG_ROW_BYTES;
  log->flash->erase_row(offset);
  store(log, offset, &log->open);
  log->archive_row = (uint16_t)((log->archive_row + 1) % (CK_LOG_ROWS - CK_LOG_JOURNAL_ROWS));
  log->open.length = 0;
}

// A minute can join the open block only if it directly follows the last one, and there is space.
static void archive_unless_it_fits(ck_log_t *log, const ck_block_t *minute) {
  const ck_block_t *open = &log->open;
  uint8_t count = ck_block_minutes(log, open);
  bool follows = minute->boot_id == open->boot_id && minute->uptime == open->uptime + count &&
                 minute->sequence == open->sequence + count;
  if (!follows || open->length + minute->length > (int)MAX_LENGTH) archive(log);
}

static void add_to_open_block(ck_log_t *log, const ck_block_t *minute) {
  ck_block_t *open = &log->open;
  uint8_t length = open->length;
  if (!length) memcpy(open, minute, HEAD_BYTES);
  memcpy(open->minutes + length, minute->minutes, minute->length);
  open->length = (uint8_t)(length + minute->length);
  log->next_sequence = minute->sequence + 1;
}

void ck_log_load(ck_log_t *log, uint32_t new_id) {
  ck_block_t block;
  memset(&log->open, 0, sizeof log->open);
  log->open.log_id = new_id;
  log->next_sequence = log->journal_offset = log->archive_row = 0;
  uint32_t at = nearest(log, false, UINT32_MAX, false, &block);
  if (at != NOWHERE) {
    log->open.log_id = block.log_id;
    log->next_sequence = block.sequence + ck_block_minutes(log, &block);
    log->archive_row = (uint16_t)((at + CK_LOG_ROW_BYTES) % LOG_BYTES / CK_LOG_ROW_BYTES);
    if (log->archive_row) log->archive_row = (uint16_t)(log->archive_row - CK_LOG_JOURNAL_ROWS);
  }
  // A write that lost power may have left cells that only look erased, so the journal continues in
  // a new row.
  at = nearest(log, true, UINT32_MAX, false, &block);
  if (at == NOWHERE) return;
  log->journal_offset = (at / CK_LOG_ROW_BYTES + 1) * CK_LOG_ROW_BYTES % JOURNAL_BYTES;
  while (nearest(log, true, log->next_sequence, true, &block) != NOWHERE) {
    archive_unless_it_fits(log, &block);
    add_to_open_block(log, &block);
  }
}

static void erase_journal_row(ck_log_t *log) {
  ck_block_t block;
  // Each restart skips to a new row. After many, the journal can wrap round to minutes that are not
  // yet in the archive, and those must be archived before their row is erased.
  if (fetch(log, log->journal_offset, &block) && block.sequence + 8 > log->open.sequence) {
    archive(log);
  }
  log->flash->erase_row(log->journal_offset);
}

static void align_journal(ck_log_t *log, uint32_t bytes) {
  log->journal_offset = (log->journal_offset + bytes - 1) / bytes * bytes % JOURNAL_BYTES;
}

// The test word cannot be mistaken for a minute, and the next minute erases the row again.
bool ck_log_test_flash(ck_log_t *log) {
  const uint32_t written = 0xA55A0FF0ul;
  uint32_t erased, read;
  align_journal(log, CK_LOG_ROW_BYTES);
  erase_journal_row(log);
  log->flash->read(log->journal_offset, &erased, 4);
  log->flash->write(log->journal_offset, &written, 4);
  log->flash->read(log->journal_offset, &read, 4);
  return erased == UINT32_MAX && read == written;
}

void ck_log_add(ck_log_t *log, uint32_t boot_id, uint32_t uptime, const uint8_t *counters) {
  ck_block_t minute = {log->open.log_id, log->next_sequence, boot_id, uptime, mask_bytes(log), {0}};
  for (uint8_t i = 0; i < log->counters; i++) {
    if (!counters[i]) continue;
    minute.minutes[i / 8] = (uint8_t)(minute.minutes[i / 8] | 1 << i % 8);
    minute.minutes[minute.length++] = counters[i];
  }
  archive_unless_it_fits(log, &minute);
  uint32_t slot_bytes = SLOT_BYTES;
  while (slot_bytes < stored_bytes(&minute)) slot_bytes *= 2;
  align_journal(log, slot_bytes);
  if (log->journal_offset % CK_LOG_ROW_BYTES == 0) erase_journal_row(log);
  store(log, log->journal_offset, &minute);
  log->journal_offset += slot_bytes;
  add_to_open_block(log, &minute);
}

static bool extends_to(const ck_log_t *log, const ck_block_t *block, uint32_t sequence) {
  return block->length && block->sequence + ck_block_minutes(log, block) > sequence;
}

bool ck_log_read(const ck_log_t *log, uint32_t from, ck_block_t *block) {
  bool archived = !log->open.length || from < log->open.sequence;
  archived = archived && ((nearest(log, false, from, false, block) != NOWHERE &&
                           extends_to(log, block, from)) ||
                          nearest(log, false, from, true, block) != NOWHERE);
  if (!archived) *block = log->open;
  if (!extends_to(log, block, from)) return false;
  for (; block->sequence < from; block->sequence++, block->uptime++) {
    uint8_t bytes = minute_bytes(log, block->minutes);
    if (bytes > block->length) return false;
    block->length = (uint8_t)(block->length - bytes);
    memmove(block->minutes, block->minutes + bytes, block->length);
  }
  return true;
}
