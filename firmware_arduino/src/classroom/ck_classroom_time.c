// The classroom's minutes and days. An UNO has no calendar, so its day is 24 powered hours unless
// a computer has given it the time since it last started.
#include "../pipeline/ck_flash.h"
#include "ck_classroom.h"

#define LAST_DATE 32767u  // dates count days from 1, and wrap after this

static void say_minutes(ck_classroom_t *classroom, uint8_t label) {
  ck_print_letter(&classroom->link, ' ');
  ck_print_number(&classroom->link, (int32_t)((classroom->today.label_ms[label] + 3000) / 6000), 1);
  ck_classroom_say(classroom, CK_TEXT(" min"));
}

static void tell_totals(ck_classroom_t *classroom) {
  uint8_t unknown = ck_tracker_unknown(&classroom->tracker);
  for (uint8_t label = 0; label < unknown; label++) {
    ck_classroom_say_class(classroom, label ? CK_TEXT(", ") : CK_TEXT("Today: "), label);
    say_minutes(classroom, label);
  }
  // On a line of its own, so that the line above is the one on the worksheet.
  if (classroom->today.label_ms[unknown] >= 3000) {
    ck_classroom_say(classroom, CK_TEXT("\nNot observed: unknown"));
    say_minutes(classroom, unknown);
  }
  ck_print_letter(&classroom->link, '\n');
}

CK_NOINLINE static void send_minute(ck_classroom_t *classroom) {
  uint8_t seconds[CK_MAX_LABELS + 1];
  ck_minute_seconds(&classroom->minute, seconds);
  ck_send_begin(&classroom->link, CK_TEXT("passed"));
  ck_send_number(&classroom->link, classroom->clock_minute);
  ck_send_number(&classroom->link, classroom->tracker.model->id);
  ck_send_bytes(&classroom->link, seconds, classroom->minute.labels);
  ck_send_end(&classroom->link);
}

static void begin_day(ck_classroom_t *classroom, uint16_t date) {
  ck_today_clear(&classroom->today, date);
  ck_classroom_say(classroom, CK_TEXT("A new day: the totals start from zero.\n"));
}

static void end_minute(ck_classroom_t *classroom) {
  ck_today_add(&classroom->today, &classroom->minute);
  tell_totals(classroom);
  if (classroom->health) ck_classroom_tell_health(classroom);
  if (classroom->clock_minute) {
    send_minute(classroom);
    classroom->clock_minute++;
    if (++classroom->day_minute == CK_DAY_MINUTES) {
      classroom->day_minute = 0;
      begin_day(classroom, (uint16_t)(classroom->today.date % LAST_DATE + 1));
    }
  } else if (ck_today_total_ms(&classroom->today) + CK_MINUTE_MS / 2 >=
             (uint32_t)CK_DAY_MINUTES * CK_MINUTE_MS) {
    begin_day(classroom, 0);
  }
  ck_minute_clear(&classroom->minute);
}

void ck_classroom_count_time(ck_classroom_t *classroom, uint32_t now_ms) {
  while (ck_minute_count(&classroom->minute, ck_tracker_counted(&classroom->tracker), now_ms)) {
    end_minute(classroom);
  }
}

void ck_classroom_clear_totals(ck_classroom_t *classroom) {
  uint16_t elapsed_ms = classroom->minute.elapsed_ms;
  ck_minute_clear(&classroom->minute);
  if (classroom->clock_minute) classroom->minute.elapsed_ms = elapsed_ms;
  ck_today_clear(&classroom->today, classroom->today.date);
  ck_classroom_say(classroom, CK_TEXT("Today's totals are cleared.\n"));
}

// The request holds the same instant twice, in seconds since 1970: in UTC, and in local time.
void ck_classroom_set_time(ck_classroom_t *classroom) {
  ck_link_t *link = &classroom->link;
  uint32_t utc_s = ck_request_number(link), local_minute = ck_request_number(link) / 60;
  if (link->malformed || utc_s < 60) {
    ck_send_error(link, CK_TEXT("request"));
    return;
  }
  // End the current minute early, so that later minutes line up with the computer's clock.
  ck_today_add(&classroom->today, &classroom->minute);
  ck_minute_clear(&classroom->minute);
  classroom->minute.elapsed_ms = (uint16_t)(utc_s % 60 * 1000);
  classroom->clock_minute = utc_s / 60;
  classroom->day_minute = (uint16_t)(local_minute % CK_DAY_MINUTES);
  uint16_t date = (uint16_t)(local_minute / CK_DAY_MINUTES % LAST_DATE + 1);
  if (classroom->today.date && classroom->today.date != date) begin_day(classroom, date);
  classroom->today.date = date;
  ck_send_begin(link, CK_TEXT("time"));
  ck_send_end(link);
}
