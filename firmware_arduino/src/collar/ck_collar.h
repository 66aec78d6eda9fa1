// The collar firmware. It classifies without a computer, keeps a log of minutes, and leaves its
// radio off nearly all the time. A program can have only one collar.
#ifndef CK_COLLAR_H
#define CK_COLLAR_H

#include "../common/ck_tracker.h"
#include "ck_log.h"

#define CK_KEY_BYTES 32
#define CK_USB_PACKET_BYTES 63  // a full 64 would need an empty packet after it
#define CK_GAIN_ONE 16384

// One collar's name, key, calibration and wiring.
// `collarkit export` writes it from the computer's copy.
typedef struct {
  uint32_t id;
  const char *name;  // UTF-8
  uint8_t key[CK_KEY_BYTES];
  int16_t offsets[CK_MAX_AXES];  // subtracted from each sample
  int16_t gains[3];              // the acceleration is then multiplied by gain / CK_GAIN_ONE
  uint8_t battery_pin;           // the pin that a divider gives half the cell's voltage; 0 if none
} ck_identity_t;

typedef struct {
  int16_t (*read)(void);  // the next byte, or -1
  void (*send)(const uint8_t *bytes, uint8_t count);  // at most CK_USB_PACKET_BYTES; may drop them
} ck_usb_port_t;

typedef enum {
  CK_ADVERTISING,
  CK_CONNECTED,
  // The state stays CK_DROPPED until `advertise` or `on` is called, so that a new computer cannot
  // take over the last one's authenticated session.
  CK_DROPPED,
} ck_radio_state_t;

typedef struct {
  bool (*on)(const char *name);  // may take a second; false if the radio does not work
  void (*off)(void);
  ck_radio_state_t (*state)(void);
  void (*advertise)(void);  // lets a computer connect again, after a drop
  int16_t (*read)(void);    // the next byte, or -1
  // Sends as many of the bytes as fit in one packet, and returns how many. It never blocks: while
  // the radio's buffers are full, it returns 0.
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

#define CK_STANDBY_TEST_MS 500

typedef struct {
  uint16_t slept_ms;  // by the clock, of the CK_STANDBY_TEST_MS that were asked for
  bool woken_by_usb;  // in a second standby, as when the cable is plugged in
} ck_standby_test_t;

// The hardware that the collar needs from a board. Any of these callbacks may hang. The board's
// watchdog then resets it, and the program begins again.
typedef struct {
  const ck_bus_t *bus;
  const ck_driver_t *driver;  // for the sensor on that bus
  ck_log_flash_t flash;
  ck_usb_port_t usb;
  ck_radio_port_t radio;
  ck_reset_t (*reset_cause)(void);
  // A clock, and one word of storage. Both survive a reset, and start from 0 after a power cut.
  uint32_t (*now_ms)(void);
  uint32_t (*recall)(void);
  void (*remember)(uint32_t word);
  uint32_t (*noise)(void);  // entropy, which must differ from one start to the next
  void (*light)(bool on);
  // The rest may be NULL.
  uint16_t (*pin_mv)(uint8_t pin);
  // Leaves USB, goes to standby and wakes, and joins USB again. It may take 1.6 s.
  ck_standby_test_t (*test_standby)(void);
} ck_collar_board_t;

// Starts the collar. If `model` is NULL, it can only record.
void ck_collar_begin(const ck_collar_board_t *board, const ck_identity_t *identity,
                     const ck_model_t *model);

// Does all the work that is due. Returns how many milliseconds the board may then sleep, unless a
// byte comes over USB.
uint16_t ck_collar_poll(void);

#endif
