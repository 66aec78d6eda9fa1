"""A Pico, or a Pico W, resting between polls. The argument is the board's name."""

import asyncio
import sys
import time

import machine
import network
from collarkit_device.board import power

power.sys = type("Sys", (), {"implementation": type("About", (), {"_machine": sys.argv[1]})})
assert not power.this_power(type("Classroom", (), {"key": b""}))
assert not power.this_power(type("OwnCode", (), {"key": b"k", "on_event": print}))
rest = power.this_power(type("Collar", (), {"key": b"k", "on_event": None})).rest


def sleeps():
    """Whether it sleeps once it has had time to notice a change."""
    rest(50)
    power.ticks_ms = lambda later=power.ticks_ms: later() + 2000
    time.sleep_ms(2)
    return rest(50)


def radio_chip_is_on():
    return bool(machine.registers[machine.GPIO_OUT] & machine.RADIO_POWER)


def supply(millivolts):
    machine.ADC.pins_mv[29] = millivolts / 3


assert not sleeps()
supply(4200)
assert not sleeps(), "a computer with a low voltage"
machine.plugged = False
assert sleeps()
assert not rest(2), "the collar is busy"
supply(4700)
assert not rest(50), "the cable is in, but the computer has not yet started"
supply(1800)
assert not sleeps(), "the board has no divider on VSYS"
supply(3600)
if "Pico W" in sys.argv[1]:
    machine.registers[machine.GPIO_OUT] |= machine.RADIO_POWER
    rest(2)
    assert radio_chip_is_on(), "Bluetooth is on"
    network.WLAN(network.STA_IF).active(True)
    assert not sleeps()
    assert radio_chip_is_on(), "Wi-Fi is on"
    network.WLAN(network.STA_IF).active(False)
assert sleeps()
assert not radio_chip_is_on()
asyncio.create_task(asyncio.Event().wait())
assert not sleeps(), "another task is waiting"
print("done")
