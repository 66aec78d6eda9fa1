#include "nano.h"

#include <assert.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "ck_identity.h"
#include "imu.h"

#ifndef NANO_DRIVER  // a benchmark tries the collar with the other sensor
#define NANO_DRIVER ck_lsm6
#endif

enum {
  START, RUN, STATE, PLAY, SEND, RECEIVE, CONNECT, DISCONNECT, RANGE, POWER, UPLOAD, FAULT, HANG,
  CUT, WEAR, CELL
};
enum { USB, AIR };

#define BUS_BYTE_US 23  // at 400 kHz
#define WATCHDOG_US 8000000
#define BOOT_US 500000
#define USB_RESET_US 100000  // until a computer resets a device that has joined the bus

static imu_t *imu;
static uint64_t now_us, wake_us, powered_us, radio_us, busy_us, fed_us;
static int32_t clock_ppm, cell_mv = 3900;
static uint32_t clock_start_ms, remembered, resets, random_state = 1;
static bool powered = true, begun, lit;
static ck_reset_t last_reset = CK_POWER_ON_RESET;
static nano_queue_t usb_inward, usb_outward;
static jmp_buf restart;  // a watchdog reset or a power cut jumps here, out of the firmware

nano_hang_t nano_hang;

uint32_t nano_random(void) { return (random_state = random_state * 1664525u + 1013904223u) >> 8; }

static void pass_us(uint64_t microseconds) {
  now_us += microseconds;
  if (nano_radio.powered) radio_us += microseconds;
  nano_radio_advance(now_us);
}

static void stop(ck_reset_t cause) {
  begun = lit = false;
  last_reset = cause;
  nano_radio_calls.off();
}

void nano_spend_us(uint32_t microseconds) {
  pass_us(microseconds);
  busy_us += microseconds;
  if (now_us - fed_us < WATCHDOG_US) return;
  stop(CK_WATCHDOG_RESET);
  resets++;
  longjmp(restart, 1);
}

void nano_hang_if(nano_hang_t place) {
  if (nano_hang != place) return;
  nano_hang = HANG_NOWHERE;
  nano_spend_us(WATCHDOG_US);
}

static void sync_sensor(void) { imu_advance(imu, (double)now_us / 1e6); }

void nano_push(nano_queue_t *queue, const uint8_t *bytes, uint32_t count) {
  for (; count && queue->count < NANO_QUEUE_BYTES; count--) {
    queue->bytes[(queue->first + queue->count++) % NANO_QUEUE_BYTES] = *bytes++;
  }
}

int16_t nano_pop(nano_queue_t *queue) {
  if (!queue->count) return -1;
  queue->count--;
  return queue->bytes[queue->first++ % NANO_QUEUE_BYTES];
}

static void set_power(bool on) {
  stop(CK_POWER_ON_RESET);
  sync_sensor();
  imu_set_fault(imu, on ? IMU_WORKING : IMU_UNPOWERED);
  powered = on;
  powered_us = now_us;
  remembered = clock_start_ms = 0;
}

void nano_lose_power(void) {
  set_power(false);
  longjmp(restart, 1);
}

static ck_health_t select_register(uint8_t address, uint8_t reg, uint32_t bytes) {
  nano_hang_if(HANG_BUS);
  nano_spend_us(bytes * BUS_BYTE_US);
  sync_sensor();
  if (imu->fault == IMU_BUS_SHORTED) return CK_BUS_STUCK;
  if (!imu_select(imu, address)) return CK_ABSENT;
  imu_write(imu, reg);
  return CK_HEALTHY;
}

static ck_health_t bus_read(uint8_t address, uint8_t reg, uint8_t *bytes, uint8_t count) {
  ck_health_t health = select_register(address, reg, 3u + count);
  while (!health && count--) *bytes++ = imu_read(imu);
  return health;
}

static ck_health_t bus_write(uint8_t address, uint8_t reg, uint8_t value) {
  ck_health_t health = select_register(address, reg, 3);
  if (!health) imu_write(imu, value);
  return health;
}

static int16_t usb_read(void) { return nano_pop(&usb_inward); }
static void usb_send(const uint8_t *bytes, uint8_t count) { nano_push(&usb_outward, bytes, count); }
static ck_reset_t reset_cause(void) { return last_reset; }
static uint32_t recall(void) { return remembered; }
static void remember(uint32_t word) { remembered = word; }
static void light(bool on) { lit = on; }

static uint16_t pin_mv(uint8_t pin) {
  return (uint16_t)(pin == ck_identity.battery_pin ? cell_mv / 2 : 0);
}

static ck_standby_test_t test_standby(void) {
  nano_hang_if(HANG_STANDBY);
  pass_us(1000 * CK_STANDBY_TEST_MS + USB_RESET_US);
  return (ck_standby_test_t){CK_STANDBY_TEST_MS, true};
}

static uint32_t now_ms(void) {
  int64_t since_us = (int64_t)(now_us - powered_us);
  return clock_start_ms + (uint32_t)((since_us + since_us / 1000 * clock_ppm / 1000) / 1000);
}

static void step(void) {
  static const ck_bus_t bus = {bus_read, bus_write, 255};
  static ck_collar_board_t board = {
      .bus = &bus,      .usb = {usb_read, usb_send}, .reset_cause = reset_cause, .now_ms = now_ms,
      .driver = &NANO_DRIVER,
      .recall = recall, .remember = remember,        .noise = nano_random,       .light = light,
      .pin_mv = pin_mv, .test_standby = test_standby,
  };
  if (setjmp(restart)) return;
  fed_us = now_us;
  if (!begun) {
    nano_spend_us(BOOT_US);
    board.flash = nano_flash_calls;
    board.radio = nano_radio_calls;
    ck_collar_begin(&board, &ck_identity, CK_COLLAR_MODEL);
    begun = true;
  }
  uint32_t sleep_us = 1000u * ck_collar_poll();
  wake_us = now_us + sleep_us;
}

static bool is_radio(ck_radio_state_t state) {
  return nano_radio.powered && nano_radio.state == state;
}

static void run(uint64_t end_us, bool until_advertising) {
  while (now_us < end_us && !(until_advertising && is_radio(CK_ADVERTISING))) {
    if (powered && (!begun || now_us >= wake_us || usb_inward.count)) {
      step();
    } else {
      pass_us((powered && wake_us < end_us ? wake_us : end_us) - now_us);
    }
  }
}

static void play(const uint8_t *bytes, uint32_t size, int32_t millihertz) {
  static float *motion;
  sync_sensor();
  free(motion);
  if (!(motion = malloc(size))) abort();
  memcpy(motion, bytes, size);
  imu_play(imu, motion, size / (6 * sizeof *motion), millihertz / 1000.0);
}

static uint32_t report(uint8_t *bytes) {
  uint32_t most_erases = 0;
  for (int row = 0; row < CK_LOG_ROWS; row++) {
    if (nano_flash.erases[row] > most_erases) most_erases = nano_flash.erases[row];
  }
  uint64_t state[] = {now_us, radio_us, busy_us, powered, is_radio(CK_ADVERTISING),
                      is_radio(CK_CONNECTED), lit, resets, nano_flash.bytes_written, most_erases,
                      imu->chip->rate_hz(imu) > 0};
  memcpy(bytes, state, sizeof state);
  memcpy(bytes + sizeof state, nano_radio.name, sizeof nano_radio.name);
  return sizeof state + sizeof nano_radio.name;
}

uint8_t *nano_buffer(uint32_t size) {
  static uint8_t *buffer;
  static uint32_t room;
  if (!buffer || size > room) {
    room = size > NANO_QUEUE_BYTES ? size : NANO_QUEUE_BYTES;
    free(buffer);
    buffer = malloc(room);
    if (!buffer) abort();
  }
  return buffer;
}

uint32_t nano_command(uint32_t command, int32_t a, int32_t b, uint32_t size) {
  uint8_t *bytes = nano_buffer(size);
  uint32_t count = 0;
  int32_t settings[4];
  nano_queue_t *outward = a == USB ? &usb_outward : &nano_radio.delivered;
  switch (command) {
    case START:
      memcpy(settings, bytes, sizeof settings);
      imu = imu_new((uint8_t)a, NANO_DRIVER.first_address, settings[0] / 1e6);
      clock_ppm = settings[1];
      clock_start_ms = (uint32_t)settings[2];
      random_state = (uint32_t)settings[3];
      nano_flash_wipe();
      break;
    case RUN: run(now_us + 1000ull * (uint32_t)a, b); return report(bytes);
    case STATE: return report(bytes);
    case PLAY: play(bytes, size, a); break;
    case SEND: a == USB ? nano_push(&usb_inward, bytes, size) : nano_radio_hear(bytes, size); break;
    case RECEIVE:
      while (outward->count) bytes[count++] = (uint8_t)nano_pop(outward);
      break;
    case CONNECT:
      memcpy(settings, bytes, 3 * sizeof *settings);
      nano_radio_connect((uint32_t)settings[0], (uint32_t)settings[1], (uint32_t)settings[2]);
      break;
    case DISCONNECT: nano_radio_disconnect(); break;
    case RANGE: nano_radio.in_range = a; break;
    case POWER: set_power(a); break;
    case UPLOAD: stop(CK_SOFTWARE_RESET), nano_flash_wipe(); break;
    case FAULT: sync_sensor(), imu_set_fault(imu, (imu_fault_t)a); break;
    case HANG: nano_hang = (nano_hang_t)a; break;
    case CUT: nano_flash.changes_to_cut = (uint32_t)a; break;
    case WEAR: nano_flash.worn_out = true; break;
    case CELL: cell_mv = a; break;
    default: abort();
  }
  return count;
}
