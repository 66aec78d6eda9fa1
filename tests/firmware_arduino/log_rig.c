// The minute log on the modelled flash, natively, for longer than a whole collar could be run.
//
// usage: log_rig COUNTERS BUSY MINUTES RESTART_EVERY CUT_EVERY
// Each minute has BUSY counters that are not zero. After every restart and every power cut, the
// log must hold each whole minute that was added, unchanged and in order, back to its oldest.
// Prints how many minutes it holds at the end, the most erases of any row, and the cuts.
#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nano.h"

static jmp_buf cut;
static ck_log_t log_;
static int busy;
static uint32_t added, cuts, boot = 1;

uint32_t nano_random(void) { return (uint32_t)rand(); }
void nano_spend_us(uint32_t microseconds) { (void)microseconds; }
void nano_lose_power(void) { longjmp(cut, 1); }

static void make_minute(uint32_t sequence, uint8_t *counters) {
  memset(counters, 0, CK_LOG_MAX_COUNTERS);
  for (uint32_t i = 0; i < (uint32_t)busy; i++) {
    counters[(sequence + i) % log_.counters] = (uint8_t)(1 + (sequence * 7 + i) % 255);
  }
}

// Returns how many minutes there are from this one on.
static uint32_t check(uint32_t from) {
  ck_block_t block;
  uint32_t count = 0;
  for (; ck_log_read(&log_, from, &block); from = block.sequence) {
    assert(block.log_id == 77 && (!count || block.sequence == from));
    for (const uint8_t *at = block.minutes; at < block.minutes + block.length; count++) {
      uint8_t expected[CK_LOG_MAX_COUNTERS];
      const uint8_t *mask = at;
      make_minute(block.sequence++, expected);
      at += (log_.counters + 7) / 8;
      for (int i = 0; i < log_.counters; i++) {
        uint8_t stored = (uint8_t)(mask[i / 8] >> i % 8 & 1 ? *at++ : 0);
        assert(stored == expected[i]);
      }
    }
  }
  assert(from == log_.next_sequence);
  return count;
}

static void restart(bool minute_was_cut) {
  nano_flash.changes_to_cut = 0;
  ck_log_load(&log_, added ? 78 : 77);
  assert(log_.next_sequence == added || (minute_was_cut && log_.next_sequence == added + 1));
  added = log_.next_sequence;
  uint32_t recent = added < 250 ? added : 250;
  assert(check(added - recent) == recent);
}

int main(int count, char **words) {
  assert(count == 6);
  log_.flash = &nano_flash_calls;
  log_.counters = (uint8_t)atoi(words[1]);
  busy = atoi(words[2]);
  nano_flash_wipe();
  restart(false);
  if (setjmp(cut)) {
    boot += ++cuts % 16 == 0;  // the others stand for resets, which keep the clock
    restart(true);
  }
  while (added < (uint32_t)atoi(words[3])) {
    uint8_t counters[CK_LOG_MAX_COUNTERS];
    int restart_every = atoi(words[4]), cut_every = atoi(words[5]);
    if (cut_every && !nano_flash.changes_to_cut) {
      nano_flash.changes_to_cut = (uint32_t)(1 + rand() % cut_every);
    }
    make_minute(added, counters);
    ck_log_add(&log_, boot, added, counters);
    if (++added, restart_every && added % (uint32_t)restart_every == 0) restart(false);
  }
  uint32_t most = 0;
  for (int row = 0; row < CK_LOG_ROWS; row++) {
    if (nano_flash.erases[row] > most) most = nano_flash.erases[row];
  }
  printf("%u %u %u\n", check(0), most, cuts);
  return 0;
}
