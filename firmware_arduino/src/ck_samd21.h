// The SAMD21's clock, watchdog, flash and sleep, as the collar needs them.
#ifndef CK_SAMD21_H
#define CK_SAMD21_H

#include <Arduino.h>

#include "boards/ck_log_guard.h"
#include "boards/ck_samd21_clock.h"
#include "boards/ck_samd21_sleep.h"
#include "collarkit.h"

namespace ck_samd21 {

// Gathers entropy from the drift between the RTC's oscillator and the processor's, and from the low
// bits of an unconnected analogue pin.
static uint32_t noise() {
  uint32_t word = 0;
  for (uint8_t i = 0; i < 8; i++) {
    for (uint32_t startMs = nowMs(); nowMs() == startMs;) {}
    word = (word << 5 | word >> 27) ^ SysTick->VAL ^ analogRead(A1);
  }
  return word;
}

// Resets the board if feedWatchdog is not called for 8 s. It counts in standby too.
static void beginWatchdog() {
  GCLK->GENDIV.reg = GCLK_GENDIV_ID(2) | GCLK_GENDIV_DIV(4);  // with DIVSEL, by 2^5: 1,024 Hz
  GCLK->GENCTRL.reg = GCLK_GENCTRL_ID(2) | GCLK_GENCTRL_SRC_OSCULP32K | GCLK_GENCTRL_DIVSEL |
                      GCLK_GENCTRL_GENEN | GCLK_GENCTRL_RUNSTDBY;
  while (GCLK->STATUS.bit.SYNCBUSY) {}
  GCLK->CLKCTRL.reg = GCLK_CLKCTRL_ID_WDT | GCLK_CLKCTRL_GEN(2) | GCLK_CLKCTRL_CLKEN;
  WDT->CONFIG.reg = WDT_CONFIG_PER_8K;
  while (WDT->STATUS.bit.SYNCBUSY) {}
  WDT->CTRL.reg = WDT_CTRL_ENABLE;
}

static void feedWatchdog() {
  if (!WDT->STATUS.bit.SYNCBUSY) WDT->CLEAR.reg = WDT_CLEAR_CLEAR_KEY;
}

static ck_reset_t resetCause() {
  uint8_t cause = PM->RCAUSE.reg;
  if (cause & PM_RCAUSE_POR) return CK_POWER_ON_RESET;
  if (cause & (PM_RCAUSE_BOD12 | PM_RCAUSE_BOD33)) return CK_BROWN_OUT_RESET;
  if (cause & PM_RCAUSE_WDT) return CK_WATCHDOG_RESET;
  if (cause & PM_RCAUSE_SYST) return CK_SOFTWARE_RESET;
  return cause & PM_RCAUSE_EXT ? CK_BUTTON_RESET : CK_UNKNOWN_RESET;
}

static void command(uint16_t code) {
  NVMCTRL->CTRLA.reg = NVMCTRL_CTRLA_CMDEX_KEY | code;
  while (!NVMCTRL->INTFLAG.bit.READY) {}
}

static void readFlash(uint32_t offset, void *bytes, uint16_t count) {
  memcpy(bytes, (const void *)(CK_LOG_ADDRESS + offset), count);
}

static void eraseRow(uint32_t offset) {
  NVMCTRL->ADDR.reg = (CK_LOG_ADDRESS + offset) / 2;  // it counts 16-bit words
  command(NVMCTRL_CTRLA_CMD_ER);
  command(NVMCTRL_CTRLA_CMD_INVALL);
}

static void writeFlash(uint32_t offset, const void *bytes, uint8_t count) {
  command(NVMCTRL_CTRLA_CMD_PBC);  // the rest of the page stays all ones, which changes nothing
  volatile uint32_t *to = (volatile uint32_t *)(CK_LOG_ADDRESS + offset);
  for (uint8_t at = 0; at < count; at += 4) {
    uint32_t word;
    memcpy(&word, (const uint8_t *)bytes + at, 4);
    *to++ = word;
  }
  command(NVMCTRL_CTRLA_CMD_WP);
  command(NVMCTRL_CTRLA_CMD_INVALL);
}

// The core's default reference is the 3.3 V supply, and its readings have 10 bits.
static uint16_t pinMv(uint8_t pin) { return (uint16_t)(analogRead(pin) * 3300ul / 1023); }

}  // namespace ck_samd21

#endif
