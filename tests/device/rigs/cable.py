"""A collar with `live` on, whose computer goes away. The clock is simulated.

usage: cable.py FOLDER PROCESSOR unplugged|unread

It goes part of the way through a line that is longer than the port's FIFO.

Prints the milliseconds that it waited in writes from then, for half a minute, and then whether it
answers when the computer is back.
"""

import asyncio  # noqa: F401  (before `time` and `select` are replaced)
import sys

folder, processor, fault = sys.argv[1:]


class Time:
    now_us = 0

    def ticks_ms(self):
        return self.now_us // 1000

    def ticks_diff(self, later, earlier):
        return later - earlier

    def sleep_us(self, us):
        self.now_us += us


class Port:
    """As MicroPython 1.27's shared/tinyusb/mp_usbd_cdc.c behaves, with its FIFO of 256 bytes."""

    computer = "reading"
    inward = outward = b""
    queued = 0

    def read(self, count):
        data, self.inward = self.inward[:count], self.inward[count:]
        return data

    def write(self, data, at=0, count=None):
        data = data[at:][:count]
        if self.computer == "reading":
            self.queued, self.outward = 0, self.outward + data
            if b"!" in data:
                self.computer, machine.plugged = fault, fault != "unplugged"
            return len(data)
        taken = min(len(data), 256 - self.queued)
        self.queued += taken
        if taken < len(data):
            time.sleep_us(500_000)
        return taken

    def ready(self, event):
        if event == Select.POLLIN:
            return bool(self.inward)
        # With the cable out it is "not connected", and then it always claims to have room.
        return self.computer != "unread" or self.queued < 256


class Poll:
    def register(self, _, event):
        self.event = event

    def poll(self, timeout_ms):
        if port.ready(self.event):
            return [(port, self.event)]
        time.sleep_us(1000 * timeout_ms)
        return []


class Select:
    POLLIN, POLLOUT, poll = 1, 4, Poll


time, port = Time(), Port()
port.buffer = port


class Sys:
    platform, stdin, stdout = "rp2", port, port

    class implementation:
        _machine = f"A board with {processor}"


sys.modules.update(time=time, select=Select, sys=Sys)

import collar_settings  # noqa: E402
import main  # noqa: E402

import machine  # noqa: E402
from collarkit_device import board  # noqa: E402
from collarkit_device.link.protocol import encode  # noqa: E402

board.open_folder = lambda: folder
collar = main.build(board.Board(collar_settings))


def run(seconds):
    """Returns the milliseconds that were spent in polls. Only waiting takes time here."""
    end_ms, waited_us = time.ticks_ms() + 1000 * seconds, 0
    while time.ticks_ms() < end_ms:
        began_us = time.now_us
        sleep_ms = collar.poll()
        waited_us += time.now_us - began_us
        time.sleep_us(1000 * sleep_ms)
    return waited_us // 1000


port.inward = encode("live", 1)
run(5)
assert port.outward.count(b" label ") >= 2
began_ms = time.ticks_ms()
collar.say("Goodbye!" + "." * 400)
print(time.ticks_ms() - began_ms + run(30))
port.computer, machine.plugged, port.outward = "reading", True, b""
port.inward = encode("hello")
run(3)
print(b" hello " in port.outward and b" label " in port.outward)
