"""USB serial ports: finding a board's, and opening it."""

import errno
import sys
import time
from contextlib import suppress

import serial
from serial.tools import list_ports

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import BOARDS, Board

from .transport import LinkLost

BAUD = 115200
_POLL_S = 0.02
_SILICON_LABS = 0x10C4  # the maker of the CP210x, the serial chip on many ESP32 boards


def board_ports(board: Board | None = None) -> list[str]:
    """The ports that look like this board or, with none given, like any."""
    ids = {usb_id for one in ([board] if board else BOARDS.values()) for usb_id in one.usb_ids}
    return sorted(port.device for port in list_ports.comports() if (port.vid, port.pid) in ids)


def find_port(board: Board | None = None) -> str:
    return _only_port(board_ports(board), board.title if board else "board")


def find_any_port() -> str:
    """The one USB serial port, whatever kind of board is on it."""
    return _only_port(sorted(port.device for port in list_ports.comports() if port.vid), "board")


def _only_port(ports: list[str], title: str) -> str:
    if len(ports) > 1:
        raise CollarError(f"More than one {title} is plugged in: {', '.join(ports)}. Give --port.")
    if not ports:
        raise LinkLost(
            f"No {title} was found. Plug it in with a USB cable that carries data, or give --port."
        )
    return ports[0]


def _opens_with_a_reset(port: str) -> bool:
    """On Windows, a CP210x's driver may raise RTS before DTR."""
    return sys.platform == "win32" and any(
        found.vid == _SILICON_LABS and found.device == port.upper()
        for found in list_ports.comports()
    )


class UsbTransport:
    """An ESP32 board is held in reset while RTS is on and DTR is off. So, as in mpremote, DTR goes
    on first and off last. A reset would cost the minutes in its log their time.
    """

    def __init__(self, port: str, baud: int = BAUD) -> None:
        self.name = port
        self._port = serial.Serial(None, baud, timeout=_POLL_S, write_timeout=5, exclusive=True)
        self._port.port = port
        try:
            if by_hand := _opens_with_a_reset(port):
                self._port.rts = self._port.dtr = False
            self._port.open()
            if by_hand:
                self._port.dtr = True
                self._port.rts = True
        except (OSError, ValueError) as error:
            raise _cannot_open(port, error) from error

    def read(self, timeout_s: float) -> bytes:
        deadline = time.monotonic() + timeout_s
        try:
            while True:
                data = self._port.read(self._port.in_waiting or 1)
                if data or time.monotonic() >= deadline:
                    return data
        except OSError as error:
            raise self._lost() from error

    def write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except OSError as error:
            raise self._lost() from error

    def now_s(self) -> float:
        return time.time()

    def close(self) -> None:
        with suppress(OSError):  # the board has gone, or the port has no such lines
            self._port.rts = False
            self._port.dtr = False
        self._port.close()

    def _lost(self) -> LinkLost:
        return LinkLost(f"The board on {self.name} has gone. Check its cable, and try again.")


def _cannot_open(port: str, error: Exception) -> CollarError:
    number = getattr(error, "errno", None)
    # Windows calls a port that is in use "access denied", and gives no number.
    if number in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return LinkLost(
            f"{port} is busy. Close the Serial Monitor, or whatever other program is using it."
        )
    if number in (errno.EACCES, errno.EPERM):
        cure = (
            "Run `sudo usermod -aG dialout $USER`, then log out and in again."
            if sys.platform == "linux"
            else "Check --port, and who owns that file."
        )
        return CollarError(f"You have no permission to use {port}. {cure}")
    return LinkLost(f"{port} is not a serial port, or is not there. Check the cable and --port.")
