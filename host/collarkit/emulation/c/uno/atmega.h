// An ATmega328P at 16 MHz in simavr.
#ifndef ATMEGA_H
#define ATMEGA_H

#include <sim_avr.h>
#include <stddef.h>

#define ATMEGA_HZ 16000000

avr_t *atmega_new(const uint8_t *flash, size_t size);
void atmega_free(avr_t *avr);

// Fills RAM with a pattern. Afterwards, the stack has been wherever the pattern is gone.
void atmega_paint(avr_t *avr);
size_t atmega_stack_bytes(const avr_t *avr, size_t static_bytes);

// Replace simavr's own handler for a register.
void atmega_on_write(avr_t *avr, avr_io_addr_t address, avr_io_write_t write, void *context);
void atmega_on_read(avr_t *avr, avr_io_addr_t address, avr_io_read_t read, void *context);

#endif
