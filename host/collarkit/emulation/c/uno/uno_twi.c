// The I2C master. simavr's own gives wrong status codes, ignores the bus speed and cannot stall.
#include <avr_ioport.h>
#include <sim_cycle_timers.h>

#include "uno.h"

enum { TWBR = 0xB8, TWSR = 0xB9, TWDR = 0xBB, TWCR = 0xBC, TWI_VECTOR = 24, SDA = 4, SCL = 5 };
enum { TWEN = 0x04, TWWC = 0x08, TWSTO = 0x10, TWSTA = 0x20, TWEA = 0x40, TWINT = 0x80 };
enum {
  STARTED = 0x08,
  RESTARTED = 0x10,
  WRITE_ACK = 0x18,
  WRITE_NACK = 0x20,
  SENT = 0x28,
  READ_ACK = 0x40,
  READ_NACK = 0x48,
  RECEIVED = 0x50,
  RECEIVED_LAST = 0x58,
  IDLE = 0xF8,
};

static avr_cycle_count_t finish(avr_t *avr, avr_cycle_count_t when, void *context) {
  uno_t *uno = context;
  (void)when;
  avr->data[TWSR] = uno->twi_status;
  avr_raise_interrupt(avr, uno->twi_vector);
  return 0;
}

static uint8_t transfer(uno_t *uno, uint8_t control) {
  uint8_t *data = &uno->avr->data[TWDR];
  imu_advance(uno->imu, uno_now_s(uno));
  if (control & TWSTA) return uno->twi_status == IDLE ? STARTED : RESTARTED;
  if (uno->twi_status == STARTED || uno->twi_status == RESTARTED) {
    bool answers = imu_select(uno->imu, *data >> 1);
    return *data & 1 ? (answers ? READ_ACK : READ_NACK) : (answers ? WRITE_ACK : WRITE_NACK);
  }
  if (uno->twi_status == WRITE_ACK || uno->twi_status == SENT) {
    imu_write(uno->imu, *data);
    return SENT;
  }
  *data = uno->imu->fault == IMU_UNPOWERED ? 0xFF : imu_read(uno->imu);
  return control & TWEA ? RECEIVED : RECEIVED_LAST;
}

static void write_control(avr_t *avr, avr_io_addr_t address, uint8_t control, void *context) {
  uno_t *uno = context;
  uint8_t kept = avr->data[address] & (control & TWINT ? TWWC : TWWC | TWINT);
  avr->data[address] = (uint8_t)((control & ~(TWINT | TWWC)) | kept);
  if (!(control & TWEN)) {
    avr_cycle_timer_cancel(avr, finish, uno);
    uno->twi_status = IDLE;
    return;
  }
  if (!(control & TWINT) || uno->imu->fault >= IMU_BUS_SHORTED) return;
  if (control & TWSTO) {
    avr->data[address] &= (uint8_t)~TWSTO;
    uno->twi_status = IDLE;
  } else if (control & TWSTA || uno->twi_status != IDLE) {
    uno->twi_status = transfer(uno, control);
    uint32_t bit_cycles = 16u + 2u * avr->data[TWBR];
    avr_cycle_timer_register(avr, bit_cycles * (control & TWSTA ? 1 : 9), finish, uno);
  }
}

// A program that polls would only spin until the next event, so jump the clock to it.
static uint8_t read_control(avr_t *avr, avr_io_addr_t address, void *context) {
  if (avr_cycle_timer_status(avr, finish, context) && avr->cycle_timers.timer->when > avr->cycle) {
    avr->cycle = avr->cycle_timers.timer->when;
    avr->run_cycle_count = 1;
  }
  return avr->data[address];
}

static void write_data(avr_t *avr, avr_io_addr_t address, uint8_t byte, void *context) {
  (void)context;
  if (avr->data[TWCR] & TWINT) {
    avr->data[address] = byte;
    avr->data[TWCR] &= (uint8_t)~TWWC;
  } else {
    avr->data[TWCR] |= TWWC;
  }
}

// With the I2C master off, the sketch can pulse SCL as a plain pin. The sensor then frees SDA.
static void on_direction(avr_irq_t *irq, uint32_t outputs, void *context) {
  uno_t *uno = context;
  (void)irq;
  if (outputs >> SCL & 1 && uno->imu->fault == IMU_HOLDING_SDA) {
    imu_set_fault(uno->imu, IMU_WORKING);
    uno_drive_pin(uno, 'C', SDA, false);
  }
}

void uno_attach_twi(uno_t *uno) {
  avr_t *avr = uno->avr;
  for (int i = 0; i < avr->interrupts.vector_count; i++) {
    avr_int_vector_t *vector = avr->interrupts.vector[i];
    if (vector->vector == TWI_VECTOR) uno->twi_vector = vector;
  }
  uno->twi_vector->raise_sticky = 1;
  uno->twi_status = IDLE;
  atmega_on_write(avr, TWCR, write_control, uno);
  atmega_on_read(avr, TWCR, read_control, uno);
  atmega_on_write(avr, TWDR, write_data, uno);
  atmega_on_read(avr, TWDR, NULL, NULL);
  avr_irq_t *direction =
      avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('C'), IOPORT_IRQ_DIRECTION_ALL);
  avr_irq_register_notify(direction, on_direction, uno);
}

void uno_set_fault(uno_t *uno, imu_fault_t fault) {
  imu_advance(uno->imu, uno_now_s(uno));
  imu_set_fault(uno->imu, fault);
  uno_drive_pin(uno, 'C', SDA, fault >= IMU_BUS_SHORTED);
}
