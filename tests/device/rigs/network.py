"""Stands in for Wi-Fi, on this computer's own address.

The network is away while the disk has a file named `no_network`. As on a board, a connection that
failed or was lost does not come back until `connect` is called again.
"""

import os

STA_IF = 0


class WLAN:
    def __init__(self, _):
        self._joined = False

    def active(self, _):
        pass

    def connect(self, name, password):
        self._joined = "no_network" not in os.listdir()

    def disconnect(self):
        self._joined = False

    def isconnected(self):
        self._joined = self._joined and "no_network" not in os.listdir()
        return self._joined

    def ifconfig(self):
        return ("127.0.0.1",)
