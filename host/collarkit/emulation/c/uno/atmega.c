#include "atmega.h"

#include <stdlib.h>
#include <string.h>

#define RAM_START 0x100
#define PAINT 0xC5

static void say_nothing(avr_t *avr, int level, const char *format, va_list arguments) {
  (void)avr, (void)level, (void)format, (void)arguments;
}

avr_t *atmega_new(const uint8_t *flash, size_t size) {
  avr_global_logger_set(say_nothing);
  avr_t *avr = avr_make_mcu_by_name("atmega328p");
  if (!avr || avr_init(avr) || size > avr->flashend + 1) abort();
  // simavr reports an access beyond the RAM but still performs it, so allocate every address.
  uint8_t *data = realloc(avr->data, 0x10000);
  if (!data) abort();
  avr->data = data;
  avr->frequency = ATMEGA_HZ;
  avr->run_cycle_limit = 1000;
  memcpy(avr->flash, flash, size);
  atmega_paint(avr);
  return avr;
}

void atmega_free(avr_t *avr) {
  avr_terminate(avr);
  free(avr);
}

void atmega_paint(avr_t *avr) {
  memset(avr->data + RAM_START, PAINT, avr->ramend + 1u - RAM_START);
}

size_t atmega_stack_bytes(const avr_t *avr, size_t static_bytes) {
  size_t address = RAM_START + static_bytes;
  while (address <= avr->ramend && avr->data[address] == PAINT) address++;
  return avr->ramend + 1u - address;
}

void atmega_on_write(avr_t *avr, avr_io_addr_t address, avr_io_write_t write, void *context) {
  avr->io[AVR_DATA_TO_IO(address)].w.c = write;
  avr->io[AVR_DATA_TO_IO(address)].w.param = context;
}

void atmega_on_read(avr_t *avr, avr_io_addr_t address, avr_io_read_t read, void *context) {
  avr->io[AVR_DATA_TO_IO(address)].r.c = read;
  avr->io[AVR_DATA_TO_IO(address)].r.param = context;
}
