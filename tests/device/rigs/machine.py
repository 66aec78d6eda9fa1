"""Stands in for a Pico's `machine`, with the modelled sensor on its bus, in real time."""

import time

from virtual.imu import Imu

imu = Imu(lambda: time.ticks_ms() / 1000)
pins = {}  # the latest object for each
sounds, sleeps = [], []


class Pin:
    IN, OUT, OPEN_DRAIN, PULL_UP, IRQ_FALLING, IRQ_RISING = range(6)
    held_for = 0  # clock pulses, by a chip that holds SDA low

    def __init__(self, number, mode=IN, pull=None, value=None):
        if number not in list(range(30)) + ["LED"]:
            raise ValueError("invalid pin")
        self.number, self.level = number, int(mode != Pin.OUT)
        pins[number] = self

    def value(self, level=None):
        if level is None:
            return int(self.level and not (self.number == 4 and Pin.held_for))
        if self.number == 5 and level > self.level:
            Pin.held_for = max(Pin.held_for - 1, 0)
        self.level = int(level)
        return None

    def irq(self, handler, _):
        self.handler = handler


def I2C(number, *, sda, scl, freq):
    if (sda.number % 4, scl.number % 4) != (2 * number, 2 * number + 1):
        raise ValueError("bad SCL pin")
    return imu


class ADC:
    pins_mv = {29: 4700 / 3}  # noqa: RUF012  (VSYS, on USB)

    def __init__(self, pin):
        if pin.number not in (26, 27, 28, 29):
            raise ValueError("Pin doesn't have ADC capabilities")
        self._number = pin.number

    def read_u16(self):
        return int(ADC.pins_mv.get(self._number, 600) * 65535 / 3300)


def lightsleep(ms):
    sleeps.append(ms)
    time.sleep_ms(ms)


class PWM:
    def __init__(self, pin, *, freq, duty_u16):
        self.duty_u16 = sounds.append
        sounds.append(duty_u16)


# The registers and the numbers are those of the Pico SDK's hardware_watchdog and hardware/regs.
PWRON_RESET, WDT_RESET = 1, 3
CTRL, REASON, SCRATCH4, CHIP_RESET = 0x40058000, 0x40058008, 0x4005801C, 0x40064008
CLEARING, ENABLE, FRAME_NUMBER = 0x3000, 1 << 30, 0x50110048
registers = {CTRL: 0, REASON: 0, SCRATCH4: 0, CHIP_RESET: 1 << 8, FRAME_NUMBER: 0}
GPIO_OUT, RADIO_POWER = 0xD0000010, 1 << 23
registers[GPIO_OUT] = 0
plugged = True


class Memory:
    def __getitem__(self, address):
        if plugged:
            registers[FRAME_NUMBER] = time.ticks_ms() & 0x7FF
        return registers[address]

    def __setitem__(self, address, value):
        if address == CTRL + CLEARING:
            registers[CTRL] &= ~value
        else:
            assert address in registers
            registers[address] = value


mem32 = Memory()


def WDT(number, timeout):
    assert (number, timeout <= 8388) == (0, True)
    registers.update({CTRL: ENABLE, SCRATCH4: 0x6AB73121})


def watchdog_runs():
    return bool(registers[CTRL] & ENABLE)


def reset_cause():
    return WDT_RESET if registers[REASON] else PWRON_RESET


# These three only leave the registers as such a reset would.


def reset():
    registers.update({CTRL: 0, REASON: 2, SCRATCH4: 0})


def time_out():
    registers.update({CTRL: 0, REASON: 1})


def press_run():
    registers.update({CTRL: 0, REASON: 0, SCRATCH4: 0, CHIP_RESET: 1 << 16})


def unique_id():
    return b"\xe6\x61\x41\x04\x03\x2b\x5c\x2f"
