"""The emulated Pico behind a serial port, for commands and for mpremote."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

from collarkit.emulation.direct import START_S
from collarkit.emulation.pseudo_port import PseudoPort
from collarkit.link.usb import UsbTransport

_STEP_S = 0.002


@contextmanager
def serial_port(pico):
    """Yields the port's name. The board runs meanwhile, and must not be touched.

    The emulator is slower than a board when it is busy. So the commands of this process are given
    the board's clock, both for their timeouts and for the times in the diary.
    """
    port, done = PseudoPort(), threading.Event()

    def serve():
        while not done.is_set():
            due_s = time.monotonic() + _STEP_S
            pico.open = port.is_open()
            pico.send(port.read())
            pico.run(_STEP_S)
            port.write(pico.receive())
            port.wait(max(0, due_s - time.monotonic()))

    def now_s(_):
        if serving.done():  # its clock has stopped, so a timeout would never come
            serving.result()
        return START_S + pico.seconds

    with ThreadPoolExecutor(1) as pool, mock.patch.object(UsbTransport, "now_s", now_s):
        serving = pool.submit(serve)
        try:
            yield port.name
        finally:
            done.set()
    pico.open = True
    serving.result()
