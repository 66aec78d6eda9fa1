#include "ck_link.h"

#include "../pipeline/ck_flash.h"
#include "../pipeline/ck_math.h"
#include "ck_crc.h"

#define PREFIX '@'
#define VERSION '1'
#define TAIL_BYTES 5  // "*" and four hex digits

static const char base64[] CK_FLASH =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static char hex_digit(uint16_t value, uint8_t place) {
  uint8_t digit = value >> (12 - 4 * place) & 15;
  return (char)(digit < 10 ? '0' + digit : 'A' - 10 + digit);
}

static bool is_intact(const ck_link_t *link, uint8_t length) {
  if (length <= TAIL_BYTES + 3 || length > CK_LINE_BYTES) return false;
  const char *tail = link->line + length - TAIL_BYTES;
  uint16_t crc = ck_crc_bytes(CK_CRC_START, link->line, (uint8_t)(length - TAIL_BYTES));
  for (uint8_t place = 0; place < 4; place++) {
    if (tail[1 + place] != hex_digit(crc, place)) return false;
  }
  return *tail == '*';
}

ck_received_t ck_link_receive(ck_link_t *link, uint8_t byte) {
  if (byte == PREFIX) {
    link->length = 0;  // a new line starts, so drop any unfinished one
  } else if (!link->length) {
    return CK_OUTSIDE_LINE;
  }
  if (byte != '\n' && byte != '\r') {
    if (link->length < CK_LINE_BYTES) link->line[link->length] = (char)byte;
    if (link->length <= CK_LINE_BYTES) link->length++;
    return CK_WITHIN_LINE;
  }
  uint8_t length = link->length;
  link->length = 0;
  if (!is_intact(link, length)) return CK_WITHIN_LINE;
  if (link->line[1] != VERSION || link->line[2] != ' ') {
    ck_send_error(link, CK_TEXT("version"));
    return CK_WITHIN_LINE;
  }
  link->line[length - TAIL_BYTES] = 0;
  link->malformed = false;
  return CK_REQUEST;
}

static bool ends_field(char letter) { return letter == ' ' || !letter; }

bool ck_request_is(ck_link_t *link, const char *name_in_flash) {
  uint8_t at = 3;
  for (char letter; (letter = (char)CK_FLASH_BYTE(name_in_flash++));) {
    if (link->line[at++] != letter) return false;
  }
  link->cursor = at;
  return ends_field(link->line[at]);
}

static bool next_field(ck_link_t *link) {
  const char *at = link->line + link->cursor;
  if (at[0] == ' ' && !ends_field(at[1])) {
    link->cursor++;
    return true;
  }
  link->malformed = true;
  return false;
}

uint32_t ck_request_number(ck_link_t *link) {
  uint32_t number = 0;
  if (!next_field(link)) return 0;
  for (; !ends_field(link->line[link->cursor]); link->cursor++) {
    uint8_t digit = (uint8_t)(link->line[link->cursor] - '0');
    if (digit > 9 || number > (UINT32_MAX - digit) / 10) link->malformed = true;
    number = number * 10 + digit;
  }
  return number;
}

uint8_t ck_request_bytes(ck_link_t *link, void *bytes, uint8_t capacity) {
  uint8_t count = 0, held = 0;
  unsigned bits = 0;
  if (!next_field(link)) return 0;
  for (; !ends_field(link->line[link->cursor]); link->cursor++) {
    uint8_t letter = (uint8_t)link->line[link->cursor], value = 0;
    if (letter == '=') continue;
    while (value < 64 && CK_FLASH_BYTE(base64 + value) != letter) value++;
    bits = bits << 6 | value;
    held = (uint8_t)(held + 6);
    if (value == 64 || (held >= 8 && count == capacity)) link->malformed = true;
    if (held < 8) continue;
    held = (uint8_t)(held - 8);
    if (count < capacity) ((uint8_t *)bytes)[count++] = (uint8_t)(bits >> held);
  }
  return count;
}

void ck_print_letter(ck_link_t *link, char letter) {
  link->crc = ck_crc(link->crc, (uint8_t)letter);
  if (letter == '\n') link->stream->write('\r');
  link->stream->write((uint8_t)letter);
}

void ck_print(ck_link_t *link, const char *text_in_flash) {
  for (char letter; (letter = (char)CK_FLASH_BYTE(text_in_flash++));) ck_print_letter(link, letter);
}

static void print_digits(ck_link_t *link, uint32_t number, uint8_t decimals) {
  char digits[10];
  uint8_t count = 0;
  for (; number || count <= decimals; number /= 10) digits[count++] = (char)('0' + number % 10);
  while (count) {
    if (count-- == decimals) ck_print_letter(link, '.');
    ck_print_letter(link, digits[count]);
  }
}

void ck_print_number(ck_link_t *link, int32_t number, uint8_t decimals) {
  if (number < 0) ck_print_letter(link, '-');
  print_digits(link, ck_abs(number), decimals < 9 ? decimals : 9);
}

void ck_send_begin(ck_link_t *link, const char *name_in_flash) {
  link->crc = CK_CRC_START;
  ck_print_letter(link, PREFIX);
  ck_print_letter(link, VERSION);
  ck_send_word(link, name_in_flash);
}

void ck_send_word(ck_link_t *link, const char *word_in_flash) {
  ck_print_letter(link, ' ');
  ck_print(link, word_in_flash);
}

void ck_send_number(ck_link_t *link, uint32_t number) {
  ck_print_letter(link, ' ');
  print_digits(link, number, 0);
}

void ck_send_bytes(ck_link_t *link, const void *bytes, uint16_t count) {
  if (count) ck_print_letter(link, ' ');
  for (const uint8_t *at = bytes; count;) {
    uint32_t group = 0;
    uint8_t taken = 0;
    for (uint8_t i = 0; i < 3; i++) {
      group <<= 8;
      if (count) group |= *at++, count--, taken++;
    }
    for (uint8_t i = 0; i < 4; i++, group <<= 6) {
      ck_print_letter(link, (char)(i <= taken ? CK_FLASH_BYTE(base64 + (group >> 18 & 63)) : '='));
    }
  }
}

void ck_send_end(ck_link_t *link) {
  uint16_t crc = link->crc;
  ck_print_letter(link, '*');
  for (uint8_t place = 0; place < 4; place++) ck_print_letter(link, hex_digit(crc, place));
  ck_print_letter(link, '\n');
}

void ck_send_error(ck_link_t *link, const char *reason_in_flash) {
  ck_send_begin(link, CK_TEXT("error"));
  ck_send_word(link, reason_in_flash);
  ck_send_end(link);
}
