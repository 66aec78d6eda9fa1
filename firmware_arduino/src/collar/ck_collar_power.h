// The collar's use of its cell: how long it sleeps, the cell's level, and stopping when it is flat.
#ifndef CK_COLLAR_POWER_H
#define CK_COLLAR_POWER_H

#include "../common/ck_link.h"

void ck_power_begin(void);

// Measures the cell when that is due, and stops or restarts the sensor and the radio. Returns
// false while the collar is stopped.
bool ck_power_poll(void);

bool ck_power_is_stopped(void);
uint16_t ck_power_sleep_ms(void);  // how long the board may sleep now

void ck_power_note_usb_request(void);  // a computer on USB powers the board, so it need not stop
void ck_power_serve_battery(ck_link_t *link);
void ck_power_serve_standby(ck_link_t *link);

#endif
