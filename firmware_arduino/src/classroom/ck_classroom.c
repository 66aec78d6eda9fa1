#include "ck_classroom.h"

#include "../common/ck_crc.h"
#include "../pipeline/ck_flash.h"

#define ALL_LEDS (CK_GREEN | CK_YELLOW | CK_RED)
#define TAP_FLASH_MS 100
#define LETTER_PAUSE_MS 500  // with no line ending, this much quiet ends what was typed
#define WORD_PAUSE_MS 3000   // the rest of a word may come this slowly from a terminal
#define BURST_MS 30

// What has been typed since the last command. The Serial Monitor sends a whole message in a burst;
// a terminal sends each key as it is pressed.
enum { NOTHING, ONE_LETTER, SLOW_WORD, WHOLE_WORD, REST_OF_WORD };

void ck_classroom_say(ck_classroom_t *room, const char *text_in_flash) {
  ck_print(&room->link, text_in_flash);
}

void ck_classroom_say_class(ck_classroom_t *room, const char *before_in_flash, uint8_t label) {
  ck_classroom_say(room, before_in_flash);
  ck_classroom_say(room, room->tracker.model->name(label));
}

static void help(ck_classroom_t *room) {
  room->way->help(room);
  ck_classroom_say(room, CK_TEXT("Type c to clear today's totals.\n"));
}

void ck_classroom_begin(ck_classroom_t *room) {
  const ck_model_t *model = room->tracker.model;
  room->link.stream = &room->board->serial;
  ck_tracker_begin(&room->tracker, room->board->bus, room->board->driver);
  room->minute.labels = room->today.labels = (uint8_t)(model->classes + 1);
  room->today.eeprom = &room->board->eeprom;
  room->today.signature = CK_CRC_START;
  for (uint8_t label = 0; label < model->classes; label++) {
    room->today.signature = ck_crc_text(room->today.signature, model->name(label));
  }
  ck_today_load(&room->today);
  help(room);
  uint32_t carried_ms = ck_today_total_ms(&room->today);
  if (!carried_ms) return;
  ck_classroom_say(room, CK_TEXT("Today's totals carry on from earlier: "));
  ck_print_number(&room->link, (int32_t)((carried_ms + 3000) / 6000), 1);
  ck_classroom_say(room, CK_TEXT(" min so far.\n"));
}

void ck_classroom_tell_health(ck_classroom_t *room) {
  static const char faults[] CK_FLASH =
      "is missing. Check VCC to 5V, GND to GND, SDA to A4 and SCL to A5\0"
      "is not an MPU-6050. Check which module is on A4 and A5\0"
      "fell asleep, as after a dip in its power. Check its VCC and GND wires\0"
      "is stuck on one reading. Check its VCC and GND wires, or try another\0"
      "wires are stuck. Check that SDA (A4) and SCL (A5) do not touch GND or each other";
  uint8_t health = room->told_health;
  ck_classroom_say(room, CK_TEXT("The sensor "));
  ck_classroom_say(room, health ? ck_flash_text(faults, (uint8_t)(health - CK_ABSENT))
                                : CK_TEXT("is working again"));
  ck_classroom_say(room, CK_TEXT(".\n"));
}

// Only a letter that stands alone is a command, so "exit" does not forget and "sleep" does not play.
static void end_typing(ck_classroom_t *room, bool line_ended) {
  uint8_t typing = room->typing;
  room->typing = NOTHING;
  if (typing == NOTHING || typing == REST_OF_WORD) return;
  if (typing == ONE_LETTER && room->typed == 'c') {
    ck_classroom_clear_totals(room);
  } else if (typing != ONE_LETTER || !room->way->letter(room, room->typed)) {
    ck_classroom_say(room, CK_TEXT("That is not a command, so nothing has changed.\n"));
    help(room);
    if (!line_ended && typing != WHOLE_WORD) room->typing = REST_OF_WORD;
  }
}

static void type(ck_classroom_t *room, uint8_t byte, uint32_t now_ms) {
  if (byte == '\n' || byte == '\r') {
    end_typing(room, true);
  } else if (byte > ' ') {
    if (room->typing == NOTHING) {
      room->typing = ONE_LETTER;
    } else {
      room->typing = now_ms - room->typed_ms < BURST_MS ? WHOLE_WORD : SLOW_WORD;
    }
    room->typed = (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
    room->typed_ms = now_ms;
  }
}

static void serve(ck_classroom_t *room, uint32_t now_ms) {
  ck_link_t *link = &room->link;
  if (ck_request_is(link, CK_TEXT("time"))) {
    ck_classroom_set_time(room);
  } else if (ck_request_is(link, CK_TEXT("live"))) {
    room->live = ck_serve_live(link);
  } else if (!room->way->serve || !room->way->serve(link)) {
    ck_tracker_serve(&room->tracker, link, now_ms);
  }
}

static void listen(ck_classroom_t *room, uint32_t now_ms) {
  for (int16_t byte; (byte = room->board->serial.read()) >= 0;) {
    ck_heard_t heard = ck_link_hear(&room->link, (uint8_t)byte);
    if (heard == CK_OUTSIDE_LINE) type(room, (uint8_t)byte, now_ms);
    if (heard == CK_WITHIN_LINE) room->typed_ms = now_ms;
    if (heard == CK_REQUEST) serve(room, now_ms);
  }
  uint16_t pause_ms = room->typing == REST_OF_WORD ? WORD_PAUSE_MS : LETTER_PAUSE_MS;
  if (now_ms - room->typed_ms < pause_ms) return;
  room->link.length = 0;  // a typed "@" must not swallow what is typed next
  end_typing(room, false);
}

static uint8_t leds(ck_classroom_t *room, uint32_t now_ms) {
  if (now_ms - room->tapped_ms >= TAP_FLASH_MS) room->lit_by_tap = false;
  uint8_t wanted = room->way->tick(room);
  if (room->told_health) wanted = ALL_LEDS | CK_BLINKING;
  if (room->lit_by_tap) return ALL_LEDS;
  return wanted & CK_BLINKING && now_ms & 256 ? 0 : wanted & ALL_LEDS;
}

void ck_classroom_poll(ck_classroom_t *room) {
  uint32_t now_ms = room->board->now_ms();
  ck_classroom_count_time(room, now_ms);
  listen(room, now_ms);
  if (room->board->tapped()) {
    room->lit_by_tap = true;
    room->tapped_ms = now_ms;
    end_typing(room, true);
    room->way->tap(room);
  }
  if (ck_tracker_poll(&room->tracker, now_ms)) {
    room->way->window(room);
    if (room->live) ck_tracker_send_label(&room->tracker, &room->link);
  }
  ck_health_t health = room->tracker.sensor.health;
  if (health != room->told_health && health != CK_STARTING) {
    room->told_health = (uint8_t)health;
    ck_classroom_tell_health(room);
  }
  room->board->show(leds(room, now_ms));
}
