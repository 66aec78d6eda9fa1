"""Stands in for a network with no time server."""

import machine


def settime():
    # Looking up the server's name can block for longer than the watchdog waits.
    assert not machine.watchdog_runs()
    raise OSError(110)
