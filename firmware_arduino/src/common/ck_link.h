// The line protocol over a byte stream, which it shares with plain text for people.
// docs/protocol.md describes it.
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

// One end of a connection, with the request that is being received.
typedef struct {
  const ck_stream_t *stream;
  uint16_t crc;  // of the line being sent
  uint8_t length, cursor;  // the bytes of `line` received so far, and where its next field starts
  bool malformed;  // a field of the request was missing, or was not what was asked for
  char line[CK_LINE_BYTES];
} ck_link_t;

// What a received byte was: plain text, part of a protocol line, or the end of a valid request.
typedef enum { CK_OUTSIDE_LINE, CK_WITHIN_LINE, CK_REQUEST } ck_received_t;

// Takes a received byte. After CK_REQUEST, read the request's fields before passing another byte.
// Damaged lines are dropped.
ck_received_t ck_link_receive(ck_link_t *link, uint8_t byte);

// To read a request, match its name, take its fields in order, and then check `malformed`.
bool ck_request_is(ck_link_t *link, const char *name_in_flash);
uint32_t ck_request_number(ck_link_t *link);
uint8_t ck_request_bytes(ck_link_t *link, void *bytes, uint8_t capacity);  // returns how many

// To send a line, begin it, send each field, and end it.
void ck_send_begin(ck_link_t *link, const char *name_in_flash);
void ck_send_word(ck_link_t *link, const char *word_in_flash);
void ck_send_number(ck_link_t *link, uint32_t number);
void ck_send_bytes(ck_link_t *link, const void *bytes, uint16_t count);  // no field if count is 0
void ck_send_end(ck_link_t *link);
void ck_send_error(ck_link_t *link, const char *reason_in_flash);

// Plain text for people. A '\n' goes out as "\r\n", as Arduino's println sends it.
void ck_print(ck_link_t *link, const char *text_in_flash);
void ck_print_letter(ck_link_t *link, char letter);
void ck_print_number(ck_link_t *link, int32_t number, uint8_t decimals);  // 1234, 2 is "12.34"

#endif
