"""Opening and closing a port, against a model of an ESP32 board's reset circuit on Windows."""

from types import SimpleNamespace

import pytest
import serial

from collarkit.link import usb

CP210X, CH340 = 0x10C4, 0x1A86


class WindowsPort(serial.SerialBase):
    """It moves the lines as mpremote's source says that Windows does."""

    vendor = resets = 0
    lines = (False, False)

    def move(self, dtr, rts):
        WindowsPort.lines = (dtr, rts)
        WindowsPort.resets += rts and not dtr

    def open(self):
        self.is_open = True
        if self.vendor == CP210X:
            self.move(False, self.rts)
        self.move(self.dtr, self.rts)

    def close(self):
        if self.is_open:
            self.move(False, self.rts)
            self.move(False, False)
        self.is_open = False

    def _update_dtr_state(self):
        self.move(self.dtr, self.rts)

    _update_rts_state = _update_dtr_state


@pytest.mark.parametrize("vendor", [CP210X, CH340])
def test_opening_and_closing_never_raise_rts_alone(vendor, monkeypatch):
    monkeypatch.setattr(usb, "sys", SimpleNamespace(platform="win32"), raising=False)
    monkeypatch.setattr(serial, "Serial", WindowsPort)
    monkeypatch.setattr(WindowsPort, "vendor", vendor)
    monkeypatch.setattr(WindowsPort, "resets", 0)
    found = SimpleNamespace(device="COM3", vid=vendor)
    monkeypatch.setattr(usb.list_ports, "comports", lambda: [found])
    transport = usb.UsbTransport("com3")
    assert WindowsPort.lines == (True, True)  # a board with its own USB is silent without DTR
    transport.close()
    assert WindowsPort.resets == 0
