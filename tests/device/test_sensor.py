"""The drivers against the same modelled chips as the C drivers'."""

import ctypes
import errno
from ctypes import c_bool, c_double, c_int, c_size_t, c_uint8, c_void_p

import numpy as np
import pytest

from collarkit.emulation.motions import six_axes
from collarkit.emulation.simavr import SOURCES
from collarkit.emulation.simulated import SimulatedCollar
from collarkit.emulation.uno import Fault
from collarkit.inference.predict import predict
from collarkit.link.connection import HEALTH
from collarkit_codegen.spec.choices import RATES_HZ
from collarkit_codegen.toolchain import run_tool
from collarkit_device.sensor import GAP, Sensor
from support.collar import ARCHIE

CHIPS = {
    "mpu6050": (0x68, 0x68),
    "mpu6500 at 0x69": (0x70, 0x69),
    "lsm6ds3 at 0x6B": (0x69, 0x6B),
    "lsm6dsox": (0x6C, 0x6A),
}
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


@pytest.fixture(scope="module")
def chips(tmp_path_factory):
    path = tmp_path_factory.mktemp("imu") / "imu.so"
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
    def __init__(self, chips, chip, axes=6, rate_hz=26, ranges=(2, 250), **motion):
        self.ms, self.gaps = 0, 0
        self.bus = Bus(chips, chip, lambda: self.ms / 1000, **motion)
        self.sensor = Sensor(lambda: self.bus, (axes, rate_hz, *ranges))

    def run(self, seconds):
        samples, end_ms = [], self.ms + 1000 * seconds
        while self.ms < end_ms:
            self.ms += 50
            while reading := self.sensor.poll(self.ms):
                self.gaps += reading == GAP
                samples += [list(self.sensor.sample)] * (reading != GAP)
        return np.array(samples)


def assert_reads_pose(samples, scale=1):
    expected = (POSE[0] * [1000, 1000, 1000, 10, 10, 10] * scale)[: samples.shape[1]]
    assert len(samples) > 10
    assert np.all(np.abs(samples - expected) <= 6 + 0.001 * np.abs(expected))


def test_a_chip_gets_its_time_to_reset_though_finding_it_was_slow(chips):
    rig = Rig(chips, CHIPS["mpu6050"])

    def open_slowly():
        rig.ms += 200  # as when the driver is loaded on a board
        return rig.bus

    rig.sensor = Sensor(open_slowly, rig.sensor.sampling)
    assert_reads_pose(rig.run(2))
    assert rig.gaps == 0


@pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
@pytest.mark.parametrize("axes", [3, 6])
def test_each_rate_is_within_5_percent(chips, chip, axes):
    for rate_hz in RATES_HZ:
        rig = Rig(chips, chip, axes, rate_hz)
        rig.run(1)
        assert_reads_pose(samples := rig.run(10))
        assert (len(samples) / 10, rig.gaps) == (pytest.approx(rate_hz, rel=0.05), 0)


@pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
def test_each_range_reads_true(chips, chip):
    for scale in (1, 2, 4, 8):
        rig = Rig(chips, chip, ranges=(2 * scale, 250 * scale), motion=POSE * scale)
        rig.run(1)
        assert_reads_pose(rig.run(1), scale)


@pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
@pytest.mark.parametrize(
    ("fault", "health"),
    [
        (Fault.UNPOWERED, "missing"),
        (Fault.FROZEN, "stuck on one reading"),
        (Fault.BUS_SHORTED, "on a stuck bus"),
    ],
)
def test_a_fault_is_named_and_passes(chips, chip, fault, health):
    rig = Rig(chips, chip)
    rig.run(1)
    rig.bus.set_fault(fault)
    rig.run(1)
    assert (len(rig.run(2)), HEALTH[rig.sensor.health]) == (0, health)
    rig.bus.set_fault(Fault.NONE)
    rig.run(1)
    assert_reads_pose(rig.run(1))


@pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
def test_a_dip_in_power_or_a_long_wait_is_a_gap(chips, chip):
    rig = Rig(chips, chip)
    rig.run(1)
    rig.ms += 700  # as the radio starts
    assert (len(rig.run(1)), rig.gaps) == (pytest.approx(1.7 * 26, abs=3), 0)
    rig.ms += 30_000
    assert_reads_pose(rig.run(1))
    assert (rig.gaps, rig.sensor.overflows) == (1, 1)
    rig.bus.set_fault(Fault.UNPOWERED)
    rig.bus.set_fault(Fault.NONE)
    rig.run(1.5)
    assert_reads_pose(rig.run(1))
    assert rig.gaps == 2


@pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
def test_a_long_wait_between_two_samples_is_a_gap_and_keeps_the_axes_in_step(chips, chip):
    rig = Rig(chips, chip)
    rig.run(1)
    rig.ms += 300
    assert rig.sensor.poll(rig.ms)
    assert rig.sensor.waiting
    rig.ms += 30_000  # in a maker's callback
    assert_reads_pose(rig.run(1))
    assert (rig.gaps, rig.sensor.overflows) == (1, 1)


def test_nothing_is_written_to_another_chip(chips):
    rig = Rig(chips, (0x12, 0x68))
    assert (len(rig.run(2)), HEALTH[rig.sensor.health], rig.bus.writes) == (0, HEALTH[3], 0)


@pytest.mark.parametrize("chip", ["mpu6050", "lsm6ds3 at 0x6B"])
def test_a_recording_in_the_registers_gives_predicts_labels(chips, chip, cat_model, cat_recordings):
    recording, collar, heard = cat_recordings[0], SimulatedCollar.of(cat_model, ARCHIE), []
    motion = (recording.values, recording.clock.rate_hz)
    collar.board.imu = Bus(chips, CHIPS[chip], collar.board.seconds, *motion, clock_error=0.01)
    collar.board.collar.tracker.begin()
    collar.board.collar.on_label = lambda name, _: heard.append((collar.seconds, name))
    collar.run(120)
    windows = predict(cat_model, recording)
    same = [
        name == windows["label"][(windows["end_ms"] / 1000 - s).abs().argmin()] for s, name in heard
    ]
    assert len(same) > 110
    assert np.mean(same) > 0.93
