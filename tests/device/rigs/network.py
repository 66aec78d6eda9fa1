"""Stands in for Wi-Fi, on this computer's own address.

The network is away while the disk has a file named `no_network`. As on a board, a connection that
failed or was lost does not come back until `connect` is called again.
"""

import os

import machine

STA_IF, AP_IF = 0, 1
_active = [False, False]


class WLAN:
    def __init__(self, interface):
        self._interface, self._joined = interface, False

    def active(self, on=None):
        """As on a Pico W, turning an interface off leaves the radio chip powered."""
        if on is not None:
            _active[self._interface] = on
        return _active[self._interface]

    def deinit(self):
        _active[:] = [False, False]
        machine.registers[machine.GPIO_OUT] &= ~machine.RADIO_POWER

    def connect(self, name, password):
        self._joined = "no_network" not in os.listdir()

    def disconnect(self):
        self._joined = False

    def isconnected(self):
        self._joined = self._joined and "no_network" not in os.listdir()
        return self._joined

    def ifconfig(self):
        return ("127.0.0.1",)
