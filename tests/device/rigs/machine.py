"""Stands in for a Pico's `machine`, with the modelled sensor on its bus, in real time."""

import time

from virtual.imu import Imu

imu = Imu(lambda: time.ticks_ms() / 1000)
pins = {}  # the latest object for each
sounds = []


class Pin:
    IN, OUT, OPEN_DRAIN, PULL_UP, IRQ_FALLING, IRQ_RISING = range(6)
    held_for = 0  # clock pulses, by a chip that holds SDA low

    def __init__(self, number, mode=IN, pull=None, value=None):
        if number not in list(range(29)) + ["LED"]:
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


class PWM:
    def __init__(self, pin, *, freq, duty_u16):
        self.duty_u16 = sounds.append
        sounds.append(duty_u16)


PWRON_RESET, WDT_RESET = 1, 3
mem32 = {0x4005801C: 0, 0x40064008: 0x100}


def reset_cause():
    return PWRON_RESET


def unique_id():
    return b"\xe6\x61\x41\x04\x03\x2b\x5c\x2f"
