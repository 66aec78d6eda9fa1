// How the SAMD21 sleeps between polls.
//
// Standby stops the processor's clock, and with it USB and millis(). So it is used only for long
// sleeps with no computer on USB. The RTC's alarm ends it, and so does a computer that starts to
// talk on the cable. Any other sleep idles between SysTick's interrupts.
#ifndef CK_SAMD21_SLEEP_H
#define CK_SAMD21_SLEEP_H

#include "../collarkit.h"
#include "ck_samd21_clock.h"

namespace ck_samd21 {

const uint16_t SHORTEST_STANDBY_MS = 50;
const uint16_t USB_PATIENCE_MS = 2000;  // a computer may pause while it sets up a new device

static bool usbWoke() { return USB->DEVICE.INTFLAG.bit.WAKEUP; }
static void forgetUsbWaking() { USB->DEVICE.INTFLAG.reg = USB_DEVICE_INTFLAG_WAKEUP; }

// A computer starts a numbered frame every millisecond. A charger does not, nor does a computer
// that is asleep.
static bool isOnUsb() {
  static uint16_t lastFrame;
  static uint32_t heardMs;
  uint16_t frame = USB->DEVICE.FNUM.bit.FNUM;
  if (frame != lastFrame || usbWoke()) {
    forgetUsbWaking();
    lastFrame = frame;
    heardMs = millis();
  }
  return millis() - heardMs < USB_PATIENCE_MS;
}

// Interrupts are masked throughout. A pending one still ends the sleep, but no handler runs, so the
// RTC needs none, and the core's USB handler never sees the WAKEUP flag that it does not clear.
static void standby(uint16_t ms, bool untilUsb) {
  uint32_t alarm = RTC->MODE0.COUNT.reg + (ms * 1049ul >> 10);  // 1.024 ticks in a millisecond
  pauseReading();
  RTC->MODE0.COMP[0].reg = alarm;
  waitForRtc();
  USBDevice.standby();  // or USB would keep asking for its 48 MHz clock
  // Two known faults can hang a SAMD21 as it wakes: flash that was powered down, and a SysTick
  // interrupt that comes before the flash is ready.
  NVMCTRL->CTRLB.bit.SLEEPPRM = NVMCTRL_CTRLB_SLEEPPRM_DISABLED_Val;
  SysTick->CTRL &= ~SysTick_CTRL_TICKINT_Msk;

  __disable_irq();
  if (untilUsb) USB->DEVICE.INTENSET.reg = USB_DEVICE_INTENSET_WAKEUP;
  RTC->MODE0.INTFLAG.reg = RTC_MODE0_INTFLAG_CMP0;
  RTC->MODE0.INTENSET.reg = RTC_MODE0_INTENSET_CMP0;
  NVIC_ClearPendingIRQ(RTC_IRQn);
  NVIC_EnableIRQ(RTC_IRQn);
  SCB->SCR |= SCB_SCR_SLEEPDEEP_Msk;
  __DSB();
  __WFI();
  SCB->SCR &= ~SCB_SCR_SLEEPDEEP_Msk;
  NVIC_DisableIRQ(RTC_IRQn);
  USB->DEVICE.INTENCLR.reg = USB_DEVICE_INTENCLR_WAKEUP;
  __enable_irq();

  SysTick->CTRL |= SysTick_CTRL_TICKINT_Msk;
  resumeReading();
}

// A sketch that needs millis(), PWM or a UART to keep running can call this in place of `sleep`.
static void idle(uint16_t ms) {
  for (uint32_t startMs = millis(); millis() - startMs < ms && !Serial.available();) __WFI();
}

// Sleeps for `ms`, or until a computer needs the board.
static void sleep(uint16_t ms) {
  if (!isOnUsb() && ms >= SHORTEST_STANDBY_MS) {
    standby(ms, true);
  } else {
    idle(ms);
  }
}

// A computer would take a device in standby for a broken one, so the board leaves the bus first.
// When it joins again, the computer does just what it does when the cable is plugged in.
static ck_standby_test_t testStandby() {
  ck_standby_test_t result;
  USBDevice.detach();
  delay(20);  // for USB's last interrupts
  uint32_t startMs = nowMs();
  standby(CK_STANDBY_TEST_MS, false);
  result.slept_ms = (uint16_t)(nowMs() - startMs);
  USBDevice.attach();
  delay(5);  // for the lines to settle. A computer waits 100 ms before it resets a new device
  forgetUsbWaking();
  standby(1000, true);
  result.woken_by_usb = usbWoke();
  return result;
}

}  // namespace ck_samd21

#endif
