// The EEPROM. simavr's own writes take no time; these take 3.4 ms, and wear the cell.
#include <string.h>

#include "uno.h"

enum { EECR = 0x3F, EEDR = 0x40, EEARL = 0x41, EEARH = 0x42 };
enum { EERE = 0x01, EEPE = 0x02, EEMPE = 0x04 };

#define WRITE_CYCLES (ATMEGA_HZ / 10000 * 34)

static uint8_t read_control(avr_t *avr, avr_io_addr_t address, void *context) {
  const uno_t *uno = context;
  bool busy = avr->cycle < uno->eeprom_ready_cycle;
  return (uint8_t)((avr->data[address] & EEMPE) | (busy ? EEPE : 0));
}

static void write_control(avr_t *avr, avr_io_addr_t address, uint8_t control, void *context) {
  uno_t *uno = context;
  int cell = (avr->data[EEARH] << 8 | avr->data[EEARL]) % UNO_EEPROM_BYTES;
  bool writes = control & EEPE && avr->data[address] & EEMPE;
  avr->data[address] = writes ? 0 : control & EEMPE;
  if (avr->cycle < uno->eeprom_ready_cycle) return;
  if (control & EERE) avr->data[EEDR] = uno->eeprom[cell];
  if (!writes) return;
  uno->eeprom[cell] = avr->data[EEDR];
  uno->wear[cell]++;
  uno->eeprom_ready_cycle = avr->cycle + WRITE_CYCLES;
}

void uno_attach_eeprom(uno_t *uno) {
  memset(uno->eeprom, 0xFF, sizeof uno->eeprom);
  atmega_on_write(uno->avr, EECR, write_control, uno);
  atmega_on_read(uno->avr, EECR, read_control, uno);
}

uint8_t *uno_eeprom(uno_t *uno) { return uno->eeprom; }

uint32_t *uno_wear(uno_t *uno) { return uno->wear; }
