"""The whole board. It has the same methods as the modelled one in collarkit.emulation.nano."""

import struct
from typing import NamedTuple

from collarkit.emulation.nano import LSM6DS3, RadioLink
from collarkit_codegen.spec.collar import NANO_BATTERY_PINS, Collar

from .bluetooth import Bluetooth
from .chip import Chip
from .i2c import I2c, Sensor
from .nina import Nina
from .system import Adc, Cause, Fixed, Flash, Oscillators, Pins, Rtc, Watchdog
from .usb import Usb

_NINA_RESET, _NINA_SELECT, _NINA_BUSY = 8, 14, 28  # pins of port A
_LONGEST_SLEEP_MS = 25  # skipped in one step, which makes a sleeping collar quick to emulate
_PATIENCE_S = 20
# Instructions run in slices. They are short when there is nothing but the sensor to serve, since
# a slice that ends in standby is counted whole.
_SLICE_US, _SHORT_SLICE_US = 250, 50
_A2_CHANNEL = 19


class State(NamedTuple):
    advertising: bool
    connected: bool
    resets: int  # by the watchdog


def collar_in(image):
    """The collar identity that was compiled into the image."""
    collar_id, name_at, key, pin = struct.unpack_from(
        "<II32s18xB", image.flash, image.symbols["ck_identity"]
    )
    name = image.flash[name_at:].partition(b"\0")[0].decode()
    pins = {number: pin_name for pin_name, number in NANO_BATTERY_PINS.items()}
    return Collar(name=name, id=f"{collar_id:08x}", key=key.hex(), battery_pin=pins.get(pin))


class RealNano:
    def __init__(self, image, sensor=LSM6DS3, new_radio_firmware=True):
        self.chip, self.collar = Chip(image), collar_in(image)
        self.bluetooth = Bluetooth(self.chip)
        self._sensor, self._flash = Sensor(self.chip, sensor), Flash(self.chip)
        self._new_radio_firmware, self._resets = new_radio_firmware, 0
        self._pins_mv, self._usb = {_A2_CHANNEL: 3900 / 2}, None
        self.standby_us = self.radio_us = 0
        self.alarm_works = True
        self.reset()

    def reset(self, cause=Cause.POWER_ON):
        chip = self.chip
        lost_power = cause in (Cause.POWER_ON, Cause.BROWN_OUT)
        if lost_power:
            self._rtc = Rtc(chip)
        self.bluetooth.stop()
        self.nina = nina = Nina(chip, self.bluetooth, self._new_radio_firmware)
        plugged, self._oscillators = bool(self._usb and self._usb.plugged), Oscillators(chip)
        self.i2c, self._usb, self._watchdog = I2c(chip, self._sensor), Usb(chip), Watchdog(chip)
        self._usb.plugged = plugged
        listeners = {_NINA_RESET: nina.set_reset_pin, _NINA_SELECT: nina.set_select_pin}
        peripherals = {
            0x4000_0400: Fixed(chip, {0x38: cause}),  # the power manager
            0x4000_0800: self._oscillators,
            0x4000_0C00: Fixed(chip, {0x00: 0, 0x01: 0}),  # the clock generators, never busy
            0x4000_1000: self._watchdog,
            0x4000_1400: self._rtc,
            0x4100_4000: self._flash,
            0x4100_4400: Pins(chip, listeners, {_NINA_BUSY: nina.busy_pin}),
            0x4100_5000: self._usb,
            0x4200_1000: nina,
            0x4200_1800: self.i2c,
            0x4200_4000: Adc(chip, self._pins_mv),
        }
        chip.reset(peripherals, self._flash, keeps_ram=not lost_power)

    def upload(self):
        """Uploads the same image again. The bootloader erases the log, then resets by software."""
        self._flash = Flash(self.chip)
        self.reset(Cause.SOFTWARE)

    @property
    def seconds(self):
        return self.chip.now_us / 1e6

    @property
    def state(self):
        return State(self.bluetooth.advertising, self.bluetooth.connected, self._resets)

    def run(self, seconds, *, until_advertising=False):
        self._run_until(lambda: until_advertising and self.bluetooth.advertising, seconds)
        return True

    def _run_until(self, is_done, seconds):
        end_s = self.seconds + seconds
        while self.seconds < end_s and not is_done():
            left_ms = int(1000 * (end_s - self.seconds)) + 1
            began_us, radio_is_on = self.chip.now_us, self.nina.powered
            if self.chip.in_standby:
                self._stand_by(1000 * min(left_ms, _LONGEST_SLEEP_MS))
            else:
                self._step(min(left_ms, _LONGEST_SLEEP_MS))
            self.radio_us += (self.chip.now_us - began_us) * radio_is_on
            self.bluetooth.poll()
            if self._watchdog.has_run_out:
                self._resets += 1
                self.reset(Cause.WATCHDOG)

    def _step(self, sleep_ms):
        if self.nina.powered or self._usb.unsent:
            self.chip.step(_SLICE_US, 1)
        else:
            self.chip.step(_SLICE_US if self._usb.plugged else _SHORT_SLICE_US, sleep_ms)
        if self.chip.in_standby:
            assert self._oscillators.rtc_runs_in_standby, "The RTC's oscillator has stopped."
            assert not self._flash.sleeps_in_standby, "The flash may not wake."
            assert not self.chip.takes_ticks, "SysTick may fault before the flash has woken."
            assert not self.chip.takes_interrupts, "The RTC has no handler."
            self._alarm_us = self.chip.now_us + self._rtc.until_alarm_us()
        else:
            self._usb.poll()

    def _stand_by(self, most_us):
        """The watchdog goes on counting, on an oscillator that never stops."""
        left_us = self._alarm_us - self.chip.now_us if self.alarm_works else most_us
        if left_us <= 0 or self._usb.wakes_the_chip():
            self.chip.wake()
        else:
            self.chip.stand_by(min(left_us, most_us))
            self.standby_us += min(left_us, most_us)

    def _finish(self, work):
        task = self.bluetooth.loop.create_task(work)
        self.bluetooth.poll()
        self._run_until(task.done, _PATIENCE_S)
        task.result()

    def play(self, motion, rate_hz):
        self._sensor.play(motion, rate_hz)

    def set_cell(self, millivolts):
        """Sets the cell's voltage, which a divider halves for pin A2."""
        self._pins_mv[_A2_CHANNEL] = millivolts / 2

    def unplug(self):
        self._usb.plugged = False

    def send(self, data):
        """The cable is plugged in at the first send, so a test that sends nothing has no USB."""
        self._usb.plugged = True
        self._usb.unsent += data

    def receive(self):
        data, self._usb.received = bytes(self._usb.received), bytearray()
        return data

    def connect(self, link=None):
        if advertising := self.bluetooth.advertising:
            self._finish(self.bluetooth.connect(link or RadioLink()))
        return advertising

    def disconnect(self):
        self._finish(self.bluetooth.disconnect())

    def set_in_range(self, in_range):
        self.bluetooth.in_range = in_range

    def send_packet(self, packet):
        self._finish(self.bluetooth.write(packet))

    def receive_packets(self):
        packets, self.bluetooth.notifications = self.bluetooth.notifications, []
        return packets
