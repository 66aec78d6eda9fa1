// The SAMD21's real-time counter (RTC), which times the collar's minutes and wakes it from standby.
//
// Only a power cut resets the RTC, so its count survives a watchdog reset. Unlike millis(), it runs
// in standby, and at the same rate on USB as on the battery.
#ifndef CK_SAMD21_CLOCK_H
#define CK_SAMD21_CLOCK_H

#include <Arduino.h>

extern "C" void *sbrk(ptrdiff_t bytes);

namespace ck_samd21 {

// The word for `remember`, and its complement. A reset does not clear RAM, but the core's start-up
// code clears every variable, and its linker script has no section that is spared. So these are
// taken from the start of the heap, which is at the same address after each reset.
static volatile uint32_t *remembered;

static void remember(uint32_t word) {
  remembered[0] = word;
  remembered[1] = ~word;
}

static uint32_t recall() { return remembered[0]; }

static void waitForRtc() {
  while (RTC->MODE0.STATUS.bit.SYNCBUSY) {}
}

// The RTC is in a slow clock domain, so fetching its count takes 0.2 ms. This fetches it once, and
// then has the RTC keep it fresh. SYNCBUSY stays set until pauseReading is called.
static void resumeReading() {
  RTC->MODE0.READREQ.reg = RTC_READREQ_RREQ | RTC_READREQ_ADDR(0x10);
  waitForRtc();
  RTC->MODE0.READREQ.reg = RTC_READREQ_RREQ | RTC_READREQ_RCONT | RTC_READREQ_ADDR(0x10);
}

static void pauseReading() {
  RTC->MODE0.READREQ.reg = 0;
  waitForRtc();
}

// Call this before anything in `setup` that may allocate memory.
static void beginClock() {
  // The core runs generator 1 from this oscillator at 32,768 Hz, but lets both stop in standby.
  SYSCTRL->OSC32K.bit.RUNSTDBY = 1;
  GCLK->GENCTRL.reg =
      GCLK_GENCTRL_ID(1) | GCLK_GENCTRL_SRC_OSC32K | GCLK_GENCTRL_GENEN | GCLK_GENCTRL_RUNSTDBY;
  while (GCLK->STATUS.bit.SYNCBUSY) {}
  PM->APBAMASK.reg |= PM_APBAMASK_RTC;
  GCLK->CLKCTRL.reg = GCLK_CLKCTRL_ID_RTC | GCLK_CLKCTRL_GEN(1) | GCLK_CLKCTRL_CLKEN;
  while (GCLK->STATUS.bit.SYNCBUSY) {}
  pauseReading();

  const uint16_t running = RTC_MODE0_CTRL_PRESCALER_DIV32 | RTC_MODE0_CTRL_ENABLE;
  bool wasRunning = RTC->MODE0.CTRL.reg == running;
  if (!wasRunning) {
    RTC->MODE0.CTRL.reg = RTC_MODE0_CTRL_SWRST;
    while (RTC->MODE0.CTRL.bit.SWRST || RTC->MODE0.STATUS.bit.SYNCBUSY) {}
    RTC->MODE0.CTRL.reg = RTC_MODE0_CTRL_PRESCALER_DIV32;
    RTC->MODE0.CTRL.reg = running;
    waitForRtc();
  }
  remembered = (uint32_t *)sbrk(2 * sizeof *remembered);
  if (!wasRunning || remembered[1] != ~remembered[0]) remember(0);
  resumeReading();
}

static uint32_t nowMs() {
  static uint64_t ticks;  // 1,024 a second; the register wraps after 48 days
  ticks += (uint32_t)(RTC->MODE0.COUNT.reg - (uint32_t)ticks);
  return (uint32_t)(ticks * 125 >> 7);
}

}  // namespace ck_samd21

#endif
