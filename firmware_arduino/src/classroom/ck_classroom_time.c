// The classroom's minutes and days. An UNO has no calendar, so its day is 24 powered hours unless
// a computer has given it the time since it last started.
#include "../pipeline/ck_flash.h"
#include "ck_classroom.h"

#define LAST_DATE 32767u

static void say_minutes(ck_classroom_t *room, uint8_t label) {
  ck_print_letter(&room->link, ' ');
  ck_print_number(&room->link, (int32_t)((room->today.label_ms[label] + 3000) / 6000), 1);
  ck_classroom_say(room, CK_TEXT(" min"));
}

static void tell_totals(ck_classroom_t *room) {
  uint8_t unknown = ck_tracker_unknown(&room->tracker);
  for (uint8_t label = 0; label < unknown; label++) {
    ck_classroom_say_class(room, label ? CK_TEXT(", ") : CK_TEXT("Today: "), label);
    say_minutes(room, label);
  }
  // On a line of its own, so that the line above is the one on the worksheet.
  if (room->today.label_ms[unknown] >= 3000) {
    ck_classroom_say(room, CK_TEXT("\nNot observed: unknown"));
    say_minutes(room, unknown);
  }
  ck_print_letter(&room->link, '\n');
}

CK_NOINLINE static void send_minute(ck_classroom_t *room) {
  uint8_t seconds[CK_MAX_CLASSES + 1];
  ck_minute_seconds(&room->minute, seconds);
  ck_send_begin(&room->link, CK_TEXT("passed"));
  ck_send_number(&room->link, room->clock_minute);
  ck_send_number(&room->link, room->tracker.model->id);
  ck_send_bytes(&room->link, seconds, room->minute.labels);
  ck_send_end(&room->link);
}

static void begin_day(ck_classroom_t *room, uint16_t date) {
  ck_today_clear(&room->today, date);
  ck_classroom_say(room, CK_TEXT("A new day: the totals start from zero.\n"));
}

static void end_minute(ck_classroom_t *room) {
  ck_today_add(&room->today, &room->minute);
  tell_totals(room);
  if (room->told_health) ck_classroom_tell_health(room);
  if (room->clock_minute) {
    send_minute(room);
    room->clock_minute++;
    if (++room->day_minute == CK_DAY_MINUTES) {
      room->day_minute = 0;
      begin_day(room, (uint16_t)(room->today.date % LAST_DATE + 1));
    }
  } else if (ck_today_total_ms(&room->today) + CK_MINUTE_MS / 2 >= (uint32_t)CK_DAY_MINUTES * CK_MINUTE_MS) {
    begin_day(room, 0);
  }
  ck_minute_clear(&room->minute);
}

void ck_classroom_count_time(ck_classroom_t *room, uint32_t now_ms) {
  while (ck_minute_count(&room->minute, room->tracker.answer.label, now_ms)) end_minute(room);
}

void ck_classroom_clear_totals(ck_classroom_t *room) {
  uint16_t elapsed_ms = room->minute.elapsed_ms;
  ck_minute_clear(&room->minute);
  if (room->clock_minute) room->minute.elapsed_ms = elapsed_ms;
  ck_today_clear(&room->today, room->today.date);
  ck_classroom_say(room, CK_TEXT("Today's totals are cleared.\n"));
}

// The request holds the same instant twice, in seconds since 1970: in UTC, and in local time.
void ck_classroom_set_time(ck_classroom_t *room) {
  ck_link_t *link = &room->link;
  uint32_t utc_s = ck_request_number(link), local_minute = ck_request_number(link) / 60;
  if (link->malformed || utc_s < 60) {
    ck_send_error(link, CK_TEXT("request"));
    return;
  }
  // The minute in progress ends early, so that the next ones keep step with the clock's.
  ck_today_add(&room->today, &room->minute);
  ck_minute_clear(&room->minute);
  room->minute.elapsed_ms = (uint16_t)(utc_s % 60 * 1000);
  room->clock_minute = utc_s / 60;
  room->day_minute = (uint16_t)(local_minute % CK_DAY_MINUTES);
  uint16_t date = (uint16_t)(local_minute / CK_DAY_MINUTES % LAST_DATE + 1);
  if (room->today.date && room->today.date != date) begin_day(room, date);
  room->today.date = date;
  ck_send_begin(link, CK_TEXT("time"));
  ck_send_end(link);
}
