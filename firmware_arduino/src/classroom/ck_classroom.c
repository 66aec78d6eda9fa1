#include "ck_classroom.h"

#include "../common/ck_crc.h"
#include "../pipeline/ck_flash.h"

#define ALL_LEDS (CK_GREEN | CK_YELLOW | CK_RED)
#define TAP_FLASH_MS 100
#define LETTER_PAUSE_MS 500  // with no line ending, a pause this long ends the input
#define WORD_PAUSE_MS 3000   // after a rejected letter, wait this long for the rest of a word
#define BURST_MS 30          // bytes that come closer together than this were sent as one message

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

void ck_classroom_tell_health(ck_classroom_t *classroom) {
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

// Only a letter on its own is a command, so the x in "exit" and the p in "sleep" do nothing.
static void end_typing(ck_classroom_t *classroom, bool line_ended) {
  uint8_t typing = classroom->typing;
  classroom->typing = NOTHING;
  if (typing == NOTHING || typing == REST_OF_WORD) return;
  if (typing == ONE_LETTER && classroom->typed == 'c') {
    ck_classroom_clear_totals(classroom);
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
    ck_classroom_set_time(classroom);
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

void ck_classroom_poll(ck_classroom_t *classroom) {
  uint32_t now_ms = classroom->board->now_ms();
  ck_classroom_count_time(classroom, now_ms);
  listen(classroom, now_ms);
  if (classroom->board->tapped()) {
    classroom->lit_by_tap = true;
    classroom->tapped_ms = now_ms;
    end_typing(classroom, true);
    classroom->hooks->tap(classroom);
  }
  if (ck_tracker_poll(&classroom->tracker, now_ms)) {
    classroom->hooks->window(classroom);
    if (classroom->live) ck_tracker_send_label(&classroom->tracker, &classroom->link);
  }
  ck_health_t health = classroom->tracker.sensor.health;
  if (health != classroom->health && health != CK_STARTING) {
    classroom->health = (uint8_t)health;
    ck_classroom_tell_health(classroom);
  }
  classroom->board->show(leds(classroom, now_ms));
}
