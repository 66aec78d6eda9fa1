// The day's totals on a modelled EEPROM, natively, for longer than an emulator could run.
//
// usage: today_rig LABELS BUSY MINUTES CUTS SIGNATURE
// Each minute is shared among BUSY labels. With CUTS, the power often fails during a save, and
// what is then loaded must lie between the totals before and after that minute.
// Writes the EEPROM, and then the most that any cell was written, as four bytes.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "classroom/ck_eeprom.h"

static uint8_t cells[1024];
static uint32_t wear[1024];
static int writes_left = -1;

static uint8_t recall(uint16_t address) { return cells[address]; }

static void store(uint16_t address, uint8_t byte) {
  if (cells[address] == byte || !writes_left) return;
  if (writes_left > 0 && !--writes_left) byte = (uint8_t)rand();
  cells[address] = byte;
  wear[address]++;
}

int main(int count, char **words) {
  static const ck_eeprom_t eeprom = {recall, store};
  assert(count == 6);
  uint8_t labels = (uint8_t)atoi(words[1]);
  int busy = atoi(words[2]), minutes = atoi(words[3]), cuts = atoi(words[4]);
  uint32_t totals[33] = {0}, before[33], after[33], most = 0;
  const ck_today_t fresh = {&eeprom, totals, labels, (uint16_t)atoi(words[5]), 0, 0, 0};
  ck_today_t today = fresh;
  memset(cells, 0xFF, sizeof cells);

  for (int now = 0; now < minutes; now++) {
    if (now && now % 1440 == 0) ck_today_clear(&today, 0);
    uint16_t label_ms[33] = {0};
    int first = rand() % 50 ? now / 100 : rand();  // so that most labels rest for long stretches
    for (int i = 0; i < busy; i++) label_ms[(first + i) % labels] = (uint16_t)(60000 / busy);
    ck_minute_t minute = {label_ms, labels, 0, 0};
    bool cut = cuts && rand() % 8 == 0;
    if (cut) writes_left = 1 + rand() % 40;
    memcpy(before, totals, sizeof totals);
    ck_today_add(&today, &minute);
    if (!cut) continue;
    memcpy(after, totals, sizeof totals);
    memset(totals, 0, sizeof totals);
    today = fresh;
    ck_today_load(&today);
    for (int i = 0; i < labels; i++) {
      assert(totals[i] == after[i] || (!writes_left && totals[i] == before[i]));
    }
    writes_left = -1;
  }
  for (int i = 0; i < 1024; i++) most = wear[i] > most ? wear[i] : most;
  fwrite(cells, 1, sizeof cells, stdout);
  fwrite(&most, sizeof most, 1, stdout);
  return 0;
}
