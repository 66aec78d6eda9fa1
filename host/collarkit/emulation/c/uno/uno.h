// An UNO on a breadboard: the sensor on A4 and A5, a button on 2, LEDs on 5, 6 and 7.
#ifndef UNO_H
#define UNO_H

#include "atmega.h"
#include "imu.h"

#define UNO_EEPROM_BYTES 1024
#define UNO_QUEUE_BYTES 65536

typedef struct {
  uint8_t bytes[UNO_QUEUE_BYTES];
  size_t first, count;
} uno_queue_t;

typedef struct {
  avr_t *avr;
  imu_t *imu;
  uno_queue_t to_board, from_board;

  avr_int_vector_t *twi_vector;
  uint8_t twi_status;  // the status code that the current I2C transfer will end with

  uint8_t eeprom[UNO_EEPROM_BYTES];
  uint32_t wear[UNO_EEPROM_BYTES];
  uint64_t eeprom_ready_cycle;
} uno_t;

void uno_attach_twi(uno_t *uno);
void uno_attach_eeprom(uno_t *uno);
void uno_drive_pin(uno_t *uno, char port, uint8_t bit, bool low);

static inline double uno_now_s(const uno_t *uno) { return (double)uno->avr->cycle / ATMEGA_HZ; }

#endif
