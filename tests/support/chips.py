"""The modelled sensors on a bus, read by the MicroPython drivers on CPython."""

import ctypes
import errno
from ctypes import c_bool, c_double, c_int, c_size_t, c_uint8, c_void_p

import numpy as np

from collarkit.emulation.motions import six_axes
from collarkit.emulation.simavr import SOURCES
from collarkit.emulation.uno import Fault
from collarkit_codegen.toolchain import run_tool
from collarkit_device.sensors.sensor import GAP, Sensor

POSE = np.array([[0.25, -0.5, 1.5, 100, -200, 30]])
CALLS = {
    "imu_new": (c_void_p, [c_uint8, c_uint8, c_double]),
    "imu_play": (None, [c_void_p, c_void_p, c_size_t, c_double]),
    "imu_set_fault": (None, [c_void_p, c_int]),
    "imu_advance": (None, [c_void_p, c_double]),
    "imu_select": (c_bool, [c_void_p, c_uint8]),
    "imu_write": (None, [c_void_p, c_uint8]),
    "imu_read": (c_uint8, [c_void_p]),
}


def load_chips(folder):
    path = folder / "imu.so"
    run_tool("cc", ["-O1", "-shared", "-fPIC", *SOURCES.glob("imu/*.c"), "-lm", "-o", path])
    library = ctypes.CDLL(str(path))
    for name, (result, arguments) in CALLS.items():
        getattr(library, name).restype, getattr(library, name).argtypes = result, arguments
    return library


class Bus:
    def __init__(self, chips, chip, seconds, motion=POSE, rate_hz=1, clock_error=0):
        self.chips, self.imu, self.seconds = chips, chips.imu_new(*chip, clock_error), seconds
        self.motion, self.fault, self.writes = six_axes(motion), Fault.NONE, 0
        chips.imu_play(self.imu, self.motion.ctypes.data, len(motion), rate_hz)

    def set_fault(self, fault):
        self.chips.imu_advance(self.imu, self.seconds())
        self.chips.imu_set_fault(self.imu, fault)
        self.fault = fault

    def _select(self, address, register):
        self.chips.imu_advance(self.imu, self.seconds())
        if self.fault == Fault.BUS_SHORTED:
            raise OSError(errno.ETIMEDOUT, "stuck")
        if not self.chips.imu_select(self.imu, address):
            raise OSError(errno.ENODEV, "absent")
        self.chips.imu_write(self.imu, register)

    def readfrom_mem_into(self, address, register, into):
        self._select(address, register)
        into[:] = bytes(self.chips.imu_read(self.imu) for _ in into)

    def writeto_mem(self, address, register, data):
        self._select(address, register)
        self.chips.imu_write(self.imu, *data)
        self.writes += 1


class Rig:
    def __init__(self, chips, chip, axes=6, rate_hz=26, ranges=(2, 250), filter_hz=0, **motion):
        self.ms, self.gaps = 0, 0
        self.bus = Bus(chips, chip, lambda: self.ms / 1000, **motion)
        self.sensor = Sensor(lambda: self.bus, (axes, rate_hz, *ranges), filter_hz)

    def run(self, seconds):
        samples, end_ms = [], self.ms + 1000 * seconds
        while self.ms < end_ms:
            self.ms += 50
            while reading := self.sensor.poll(self.ms):
                self.gaps += reading == GAP
                samples += [list(self.sensor.sample)] * (reading != GAP)
        return np.array(samples)
