// The line protocol over a byte stream, and plain text beside it. docs/protocol.md describes it.
//
//   @1 name field field*CRC
#ifndef CK_LINK_H
#define CK_LINK_H

#include <stdbool.h>
#include <stdint.h>

#define CK_LINE_BYTES 88  // the longest request, without its line ending

typedef struct {
  int16_t (*read)(void);  // the next byte, or -1 if none is waiting
  void (*write)(uint8_t byte);
} ck_stream_t;

typedef struct {
  const ck_stream_t *stream;
  uint16_t crc;  // of the line being sent
  uint8_t length, cursor;
  bool malformed;  // a field of the request was missing, or was not what was asked for
  char line[CK_LINE_BYTES];
} ck_link_t;

typedef enum { CK_OUTSIDE_LINE, CK_WITHIN_LINE, CK_REQUEST } ck_heard_t;

// Takes a byte. After CK_REQUEST, read its fields before the next. Damaged lines are dropped.
ck_heard_t ck_link_hear(ck_link_t *link, uint8_t byte);

bool ck_request_is(ck_link_t *link, const char *name_in_flash);
uint32_t ck_request_number(ck_link_t *link);
uint8_t ck_request_bytes(ck_link_t *link, void *bytes, uint8_t room);  // returns how many

void ck_send_begin(ck_link_t *link, const char *name_in_flash);
void ck_send_word(ck_link_t *link, const char *word_in_flash);
void ck_send_number(ck_link_t *link, uint32_t number);
void ck_send_bytes(ck_link_t *link, const void *bytes, uint16_t count);  // nothing, for none
void ck_send_end(ck_link_t *link);
void ck_send_error(ck_link_t *link, const char *reason_in_flash);

// For people. A '\n' goes out as "\r\n", as Arduino's println sends it.
void ck_print(ck_link_t *link, const char *text_in_flash);
void ck_print_letter(ck_link_t *link, char letter);
void ck_print_number(ck_link_t *link, int32_t number, uint8_t decimals);  // 1234, 2 is "12.34"

#endif
