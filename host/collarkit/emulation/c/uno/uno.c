#include "uno.h"

#include <avr_ioport.h>
#include <avr_uart.h>
#include <sim_cycle_timers.h>
#include <stdlib.h>

enum { DDRD = 0x2A, PORTD = 0x2B, MCUSR = 0x54, TCCR1B = 0x81, TCCR2B = 0xB1 };
enum { EXTERNAL_RESET = 0x02, BUTTON = 2, FIRST_LED = 5 };

#define BYTE_CYCLES 1500  // a little over simavr's own time for a byte at 115200 baud

static void push(uno_queue_t *queue, uint8_t byte) {
  if (queue->count < UNO_QUEUE_BYTES) {
    queue->bytes[(queue->first + queue->count++) % UNO_QUEUE_BYTES] = byte;
  }
}

static uint8_t pop(uno_queue_t *queue) {
  uint8_t byte = queue->bytes[queue->first];
  queue->first = (queue->first + 1) % UNO_QUEUE_BYTES;
  queue->count--;
  return byte;
}

static avr_irq_t *uart(avr_t *avr, int line) {
  return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), line);
}

static void on_output(avr_irq_t *irq, uint32_t byte, void *context) {
  (void)irq;
  push(&((uno_t *)context)->from_board, (uint8_t)byte);
}

// Paced like a real wire, which has no flow control: a sketch that reads too late loses bytes.
static avr_cycle_count_t feed_input(avr_t *avr, avr_cycle_count_t when, void *context) {
  uno_t *uno = context;
  if (!uno->to_board.count) return 0;
  avr_raise_irq(uart(avr, UART_IRQ_INPUT), pop(&uno->to_board));
  return when + BYTE_CYCLES;
}

// simavr's own sleep callback would wait in real time.
static void skip_sleep(avr_t *avr, avr_cycle_count_t cycles) { (void)avr, (void)cycles; }

static void ignore(avr_t *avr, avr_io_addr_t address, uint8_t value, void *context) {
  (void)avr, (void)address, (void)value, (void)context;
}

// `start` is where a reset goes: 0, or the bootloader's address.
uno_t *uno_new(const uint8_t *flash, size_t size, uint32_t start, imu_t *imu) {
  uno_t *uno = calloc(1, sizeof *uno);
  if (!uno) abort();
  avr_t *avr = uno->avr = atmega_new(flash, size);
  uno->imu = imu;
  avr->sleep = skip_sleep;
  avr->pc = avr->reset_pc = start;
  uint32_t no_flags = 0;  // or polling the UART would wait in real time too
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
  avr_irq_register_notify(uart(avr, UART_IRQ_OUTPUT), on_output, uno);
  // Arduino starts timers 1 and 2 for PWM, which nothing here uses and simavr is very slow at.
  atmega_on_write(avr, TCCR1B, ignore, NULL);
  atmega_on_write(avr, TCCR2B, ignore, NULL);
  uno_attach_twi(uno);
  uno_attach_eeprom(uno);
  return uno;
}

void uno_free(uno_t *uno) {
  atmega_free(uno->avr);
  free(uno->imu);
  free(uno);
}

// Presses the reset button or, with `power`, cycles the power, which also resets the sensor.
void uno_reset(uno_t *uno, bool power) {
  avr_reset(uno->avr);
  atmega_paint(uno->avr);
  uno->to_board.count = 0;
  uno->avr->data[MCUSR] = power ? 0x01 : EXTERNAL_RESET;
  imu_advance(uno->imu, uno_now_s(uno));
  if (power) imu_power_on(uno->imu, 0.03);
}

// False once the processor has crashed.
bool uno_run(uno_t *uno, double seconds) {
  avr_t *avr = uno->avr;
  avr_cycle_count_t end = avr->cycle + (avr_cycle_count_t)(seconds * ATMEGA_HZ);
  avr->run_cycle_limit = 1000;  // every reset puts it back to 1
  if (uno->to_board.count && !avr_cycle_timer_status(avr, feed_input, uno)) {
    avr_cycle_timer_register(avr, BYTE_CYCLES, feed_input, uno);
  }
  while (avr->state == cpu_Running || avr->state == cpu_Sleeping) {
    if (avr->cycle >= end) return true;
    avr_run(avr);
  }
  return false;
}

void uno_play(uno_t *uno, const float *motion, size_t rows, double rate_hz) {
  imu_advance(uno->imu, uno_now_s(uno));
  imu_play(uno->imu, motion, rows, rate_hz);
}

void uno_send(uno_t *uno, const uint8_t *bytes, size_t count) {
  while (count--) push(&uno->to_board, *bytes++);
}

size_t uno_receive(uno_t *uno, uint8_t *bytes) {
  size_t count = 0;
  while (uno->from_board.count) bytes[count++] = pop(&uno->from_board);
  return count;
}

// Holds a pin low from outside, or lets it go back to what its pull-up gives.
void uno_drive_pin(uno_t *uno, char port, uint8_t bit, bool low) {
  avr_ioport_external_t outside = {.mask = (uint8_t)(low << bit)};
  avr_ioport_state_t state;
  avr_ioctl(uno->avr, (uint32_t)AVR_IOCTL_IOPORT_SET_EXTERNAL(port), &outside);
  avr_ioctl(uno->avr, (uint32_t)AVR_IOCTL_IOPORT_GETSTATE(port), &state);
  avr_irq_t *pin = avr_io_getirq(uno->avr, (uint32_t)AVR_IOCTL_IOPORT_GETIRQ(port), bit);
  avr_raise_irq(pin, !low && state.port >> bit & 1);
}

void uno_press(uno_t *uno, bool down) { uno_drive_pin(uno, 'D', BUTTON, down); }

// A bit for each LED.
uint8_t uno_leds(const uno_t *uno) {
  return (uno->avr->data[PORTD] & uno->avr->data[DDRD]) >> FIRST_LED;
}

double uno_seconds(const uno_t *uno) { return uno_now_s(uno); }

size_t uno_stack_bytes(const uno_t *uno, size_t static_bytes) {
  return atmega_stack_bytes(uno->avr, static_bytes);
}

uint8_t *uno_flash(uno_t *uno) { return uno->avr->flash; }

uint32_t uno_sensor_writes(const uno_t *uno) { return uno->imu->writes; }
