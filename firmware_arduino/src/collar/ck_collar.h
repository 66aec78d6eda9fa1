// The collar: it classifies by itself, keeps a log of minutes, and leaves its radio off nearly all
// the time. There is one in a program.
#ifndef CK_COLLAR_H
#define CK_COLLAR_H

#include "../common/ck_tracker.h"
#include "ck_log.h"

#define CK_KEY_BYTES 32
#define CK_USB_PACKET_BYTES 63  // a full 64 would need an empty packet after it
#define CK_GAIN_ONE 16384

// `collarkit export` writes this from what the computer keeps for the collar.
typedef struct {
  uint32_t id;
  const char *name;  // UTF-8
  uint8_t key[CK_KEY_BYTES];
  int16_t offsets[CK_MAX_AXES];  // taken from each sample,
  int16_t gains[3];              // before the acceleration is multiplied by this / CK_GAIN_ONE
} ck_identity_t;

typedef struct {
  int16_t (*read)(void);  // the next byte, or -1
  void (*send)(const uint8_t *bytes, uint8_t count);  // at most CK_USB_PACKET_BYTES; may drop them
} ck_usb_port_t;

typedef enum {
  CK_ADVERTISING,
  CK_CONNECTED,
  CK_DROPPED,  // and it stays so until `advertise` or `on`, so that nobody inherits a connection
} ck_radio_state_t;

typedef struct {
  bool (*on)(const char *name);  // may take a second; false if the radio does not work
  void (*off)(void);
  ck_radio_state_t (*state)(void);
  void (*advertise)(void);  // lets a computer connect again, after a drop
  int16_t (*read)(void);    // the next byte, or -1
  // Sends as many of the bytes as fit in one packet, and returns how many. It never waits for the
  // link: while the radio has no room, it returns 0.
  uint16_t (*send)(const uint8_t *bytes, uint16_t count);
} ck_radio_port_t;

// In the order that the protocol numbers them.
typedef enum {
  CK_UNKNOWN_RESET,
  CK_POWER_ON_RESET,
  CK_BROWN_OUT_RESET,
  CK_BUTTON_RESET,
  CK_WATCHDOG_RESET,
  CK_SOFTWARE_RESET,  // as after an upload
} ck_reset_t;

// Any of these may hang. The board's watchdog then resets it, and the program begins again.
typedef struct {
  const ck_bus_t *bus;
  const ck_driver_t *driver;  // for the sensor on that bus
  ck_log_flash_t flash;
  ck_usb_port_t usb;
  ck_radio_port_t radio;
  ck_reset_t (*reset_cause)(void);
  // A clock and one word that both go on through a reset, and start from 0 after a power cut.
  uint32_t (*now_ms)(void);
  uint32_t (*recall)(void);
  void (*remember)(uint32_t word);
  uint32_t (*noise)(void);  // differs from one start to the next
  void (*light)(bool on);
} ck_collar_board_t;

// With no model it can only record.
void ck_collar_begin(const ck_collar_board_t *board, const ck_identity_t *identity,
                     const ck_model_t *model);

// Returns how many milliseconds the board may sleep, unless a byte comes over USB.
uint16_t ck_collar_poll(void);

#endif
