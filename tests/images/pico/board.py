"""The emulated Pico. Its time passes only in `run`, so a slow computer changes nothing."""

import json
import os
import struct
import subprocess
from pathlib import Path

from collarkit import emulation
from collarkit.emulation.motions import six_axes

from . import install

HERE = Path(__file__).parent
_IMU = Path(emulation.__file__).parent / "c" / "imu"

_FLASH_START, _FLASH_BYTES = 0x10000000, 2 << 20
_UF2_BLOCK = struct.Struct("<4s8xII8xI476s4x")  # magic, address, size, family, content
_RP2040_FAMILY = 0xE48BFF56


def flash_with(uf2):
    """What is in the flash of a new Pico, once this file has been dropped on its drive."""
    flash = bytearray(b"\xff" * _FLASH_BYTES)
    for magic, address, size, family, content in _UF2_BLOCK.iter_unpack(uf2.read_bytes()):
        assert (magic, family) == (b"UF2\n", _RP2040_FAMILY), f"{uf2} is not for an RP2040."
        flash[address - _FLASH_START : address - _FLASH_START + size] = content[:size]
    return bytes(flash)


class Pico:
    def __init__(self, flash, folder):
        """Powers on with `flash` as its flash contents. The emulator's files go in `folder`."""
        self.plugged = True  # into a computer. It has a battery too, so it runs on without one
        self.open = True  # whether a program on that computer has its port open
        self.seconds = self.busy_s = self.resets = 0
        self.slept_s = 0  # in `lightsleep`, since the last reset
        self._folder, self._unsent, self._received = folder, b"", b""
        (folder / "flash").write_bytes(flash)
        sources = [HERE / "sensor.c", *_IMU.glob("*.c")]
        subprocess.run(
            ["cc", "-O2", "-I", _IMU, *sources, "-lm", "-o", folder / "sensor"], check=True
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._sensor = subprocess.Popen([folder / "sensor"], **pipes)
        bus = (self._sensor.stdin.fileno(), self._sensor.stdout.fileno())
        self._node = subprocess.Popen(
            ["node", HERE / "main.js", install.boot_rom(), folder / "flash", *map(str, bus)],
            env={**os.environ, "NODE_PATH": str(install.node_modules())},
            pass_fds=bus,
            **pipes,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Cuts its power. `flash` then holds what was in its flash."""
        self._node.communicate()
        self._sensor.communicate()
        self.flash = (self._folder / "flash").read_bytes()

    def run(self, seconds):
        step = {
            "run_ms": 1000 * seconds,
            "send": self._unsent.hex(),
            "plugged": self.plugged,
            "open": self.open,
        }
        self._unsent = b""
        print(json.dumps(step), file=self._node.stdin, flush=True)
        line = self._node.stdout.readline()
        assert line, "The emulator has stopped."
        state = json.loads(line)
        self.seconds, self.busy_s, self.resets = state["seconds"], state["busy_s"], state["resets"]
        self.slept_s = state["slept_s"]
        self._received += bytes.fromhex(state["received"])
        return True

    def busy_share(self, seconds):
        """Runs it, and returns the share of that time in which its processor was awake."""
        began_s, busy_s = self.seconds, self.busy_s
        self.run(seconds)
        return (self.busy_s - busy_s) / (self.seconds - began_s)

    def send(self, data):
        self._unsent += data

    def receive(self):
        data, self._received = self._received, b""
        return data

    def play(self, motion, rate_hz):
        """Rows of three or six, in g and degrees a second, from now and in a loop."""
        six_axes(motion).tofile(path := self._folder / "motion")
        print("play", self.seconds, len(motion), rate_hz, path, file=self._sensor.stdin, flush=True)
