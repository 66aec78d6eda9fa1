"""Starts the interpreter as a Pico starts. The prompt that follows is the interpreter's own.

usage: micropython -i boot.py FOLDER MPY MINOR_VERSION RUN_MAIN

The folder is its disk, and standard input and output are its USB port. Unlike a board's, its
Ctrl-C is seen only when the program reads that port.
"""

import io
import os
import sys

import machine  # noqa: F401  (the stand-in, which is out of reach once the disk is mounted)
import vfs


class Input(io.IOBase):
    def ioctl(self, request, _):
        return 0 if request == 10 else -1  # its file number, so that it can be polled

    def read(self, count):
        if (data := sys.stdin.buffer.read(count)) == b"\x03":
            raise KeyboardInterrupt
        return data


class Sys:
    platform = "rp2"

    class implementation:
        _machine = "Raspberry Pi Pico with RP2040"
        _mpy = int(sys.argv[2])
        version = (1, int(sys.argv[3]), 0, "")

    def __init__(self, real):
        self._real, self.stdin = real, Input()
        self.stdin.buffer = self.stdin

    def __getattr__(self, name):
        return getattr(self._real, name)


vfs.umount("/")
vfs.mount(vfs.VfsPosix(sys.argv[1]), "/")
os.chdir("/")
sys.path[:] = ["", ".frozen", "/lib"]
sys.modules["sys"] = Sys(sys)
if sys.argv[4] == "1" and "main.py" in os.listdir():
    with open("main.py") as file:
        exec(file.read(), {"__name__": "__main__"})
