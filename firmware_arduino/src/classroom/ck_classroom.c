#include "ck_classroom.h"

#include "../common/ck_crc.h"
#include "../pipeline/ck_flash.h"

#define ALL_LEDS (CK_GREEN | CK_YELLOW | CK_RED)
#define TAP_FLASH_MS 100
#define LETTER_PAUSE_MS 500  // with no line ending, a pause this long ends the input
#define WORD_PAUSE_MS 3000   // after a rejected letter, wait this long for the rest of a word
#define BURST_MS 30          // bytes that come closer together than this were sent as one message
#define LAST_DATE 32767u     // dates count days from 1, and wrap after this

// What has been typed since the last command. The Serial Monitor sends a whole message in a burst;
// a terminal sends each key as it is pressed.
enum { NOTHING, ONE_LETTER, SLOW_WORD, WHOLE_WORD, REST_OF_WORD };

void ck_classroom_say(ck_classroom_t *classroom, const char *text_in_flash) {
  ck_print(&classroom->link, text_in_flash);
}

void ck_classroom_say_class(ck_classroom_t *classroom, const char *before_in_flash, uint8_t label) {
  ck_classroom_say(classroom, before_in_flash);
  ck_classroom_say(classroom, classroom->tracker.model->name(label));
}

static void help(ck_classroom_t *classroom) {
  classroom->hooks->help(classroom);
  ck_classroom_say(classroom, CK_TEXT("Type c to clear today's totals.\n"));
}

void ck_classroom_begin(ck_classroom_t *classroom) {
  const ck_model_t *model = classroom->tracker.model;
  classroom->link.stream = &classroom->board->serial;
  ck_tracker_begin(&classroom->tracker, classroom->board->bus, classroom->board->driver);
  classroom->minute.labels = classroom->today.labels = (uint8_t)(model->classes + 1);
  classroom->today.eeprom = &classroom->board->eeprom;
  classroom->today.signature = CK_CRC_START;
  for (uint8_t label = 0; label < model->classes; label++) {
    classroom->today.signature = ck_crc_text(classroom->today.signature, model->name(label));
  }
  ck_today_load(&classroom->today);
  help(classroom);
  uint32_t carried_ms = ck_today_total_ms(&classroom->today);
  if (!carried_ms) return;
  ck_classroom_say(classroom, CK_TEXT("Today's totals carry on from earlier: "));
  ck_print_number(&classroom->link, (int32_t)((carried_ms + 3000) / 6000), 1);
  ck_classroom_say(classroom, CK_TEXT(" min so far.\n"));
}

static void tell_health(ck_classroom_t *classroom) {
  static const char faults[] CK_FLASH =
      "is missing. Check VCC to 5V, GND to GND, SDA to A4 and SCL to A5\0"
      "is not an MPU-6050. Check which module is on A4 and A5\0"
      "fell asleep, as after a dip in its power. Check its VCC and GND wires\0"
      "is stuck on one reading. Check its VCC and GND wires, or try another\0"
      "wires are stuck. Check that SDA (A4) and SCL (A5) do not touch GND or each other";
  uint8_t health = classroom->health;
  ck_classroom_say(classroom, CK_TEXT("The sensor "));
  ck_classroom_say(classroom, health ? ck_flash_text(faults, (uint8_t)(health - CK_ABSENT))
                                : CK_TEXT("is working again"));
  ck_classroom_say(classroom, CK_TEXT(".\n"));
}

// An UNO has no calendar, so its day is 24 powered hours unless a computer has given it the time
// since it last started.
static void begin_day(ck_classroom_t *classroom, uint16_t date) {
  ck_today_clear(&classroom->today, date);
  ck_classroom_say(classroom, CK_TEXT("A new day: the totals start from zero.\n"));
}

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

static void end_minute(ck_classroom_t *classroom) {
  ck_today_add(&classroom->today, &classroom->minute);
  tell_totals(classroom);
  if (classroom->health) tell_health(classroom);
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

static void count_time(ck_classroom_t *classroom, uint32_t now_ms) {
  while (ck_minute_count(&classroom->minute, ck_tracker_counted(&classroom->tracker), now_ms)) {
    end_minute(classroom);
  }
}

static void clear_totals(ck_classroom_t *classroom) {
  uint16_t elapsed_ms = classroom->minute.elapsed_ms;
  ck_minute_clear(&classroom->minute);
  if (classroom->clock_minute) classroom->minute.elapsed_ms = elapsed_ms;
  ck_today_clear(&classroom->today, classroom->today.date);
  ck_classroom_say(classroom, CK_TEXT("Today's totals are cleared.\n"));
}

// The request holds the same instant twice, in seconds since 1970: in UTC, and in local time.
static void set_time(ck_classroom_t *classroom) {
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

// Only a letter on its own is a command, so the x in "exit" and the p in "sleep" do nothing.
static void end_typing(ck_classroom_t *classroom, bool line_ended) {
  uint8_t typing = classroom->typing;
  classroom->typing = NOTHING;
  if (typing == NOTHING || typing == REST_OF_WORD) return;
  if (typing == ONE_LETTER && classroom->typed == 'c') {
    clear_totals(classroom);
  } else if (typing != ONE_LETTER || !classroom->hooks->letter(classroom, classroom->typed)) {
    ck_classroom_say(classroom, CK_TEXT("That is not a command, so nothing has changed.\n"));
    help(classroom);
    if (!line_ended && typing != WHOLE_WORD) classroom->typing = REST_OF_WORD;
  }
}

static void type(ck_classroom_t *classroom, uint8_t byte, uint32_t now_ms) {
  if (byte == '\n' || byte == '\r') {
    end_typing(classroom, true);
  } else if (byte > ' ') {
    if (classroom->typing == NOTHING) {
      classroom->typing = ONE_LETTER;
    } else {
      classroom->typing = now_ms - classroom->typed_ms < BURST_MS ? WHOLE_WORD : SLOW_WORD;
    }
    classroom->typed = (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
    classroom->typed_ms = now_ms;
  }
}

static void serve(ck_classroom_t *classroom, uint32_t now_ms) {
  ck_link_t *link = &classroom->link;
  if (ck_request_is(link, CK_TEXT("time"))) {
    set_time(classroom);
  } else if (ck_request_is(link, CK_TEXT("live"))) {
    classroom->live = ck_serve_live(link);
  } else if (!classroom->hooks->serve || !classroom->hooks->serve(link)) {
    ck_tracker_serve(&classroom->tracker, link, now_ms);
  }
}

static void listen(ck_classroom_t *classroom, uint32_t now_ms) {
  for (int16_t byte; (byte = classroom->board->serial.read()) >= 0;) {
    ck_received_t received = ck_link_receive(&classroom->link, (uint8_t)byte);
    if (received == CK_OUTSIDE_LINE) type(classroom, (uint8_t)byte, now_ms);
    if (received == CK_WITHIN_LINE) classroom->typed_ms = now_ms;
    if (received == CK_REQUEST) serve(classroom, now_ms);
  }
  uint16_t pause_ms = classroom->typing == REST_OF_WORD ? WORD_PAUSE_MS : LETTER_PAUSE_MS;
  if (now_ms - classroom->typed_ms < pause_ms) return;
  classroom->link.length = 0;  // a typed "@" must not swallow what is typed next
  end_typing(classroom, false);
}

static uint8_t leds(ck_classroom_t *classroom, uint32_t now_ms) {
  if (now_ms - classroom->tapped_ms >= TAP_FLASH_MS) classroom->lit_by_tap = false;
  uint8_t wanted = classroom->hooks->tick(classroom);
  if (classroom->health) wanted = ALL_LEDS | CK_BLINKING;
  if (classroom->lit_by_tap) return ALL_LEDS;
  return wanted & CK_BLINKING && now_ms & 256 ? 0 : wanted & ALL_LEDS;
}

void ck_classroom_report(ck_classroom_t *classroom) {
  if (classroom->live) ck_tracker_send_label(&classroom->tracker, &classroom->link);
  classroom->board->show(leds(classroom, classroom->board->now_ms()));
}

void ck_classroom_poll(ck_classroom_t *classroom) {
  uint32_t now_ms = classroom->board->now_ms();
  count_time(classroom, now_ms);
  listen(classroom, now_ms);
  if (classroom->board->tapped()) {
    classroom->lit_by_tap = true;
    classroom->tapped_ms = now_ms;
    end_typing(classroom, true);
    classroom->hooks->tap(classroom);
  }
  if (ck_tracker_poll(&classroom->tracker, now_ms)) classroom->hooks->window(classroom);
  ck_health_t health = classroom->tracker.sensor.health;
  if (health != classroom->health && health != CK_STARTING) {
    classroom->health = (uint8_t)health;
    tell_health(classroom);
  }
  classroom->board->show(leds(classroom, now_ms));
}
