"""The drivers against the same modelled chips as the C drivers'."""

import numpy as np
import pytest

from collarkit.emulation.simulated import SimulatedCollar
from collarkit.emulation.uno import Fault
from collarkit.inference.predict import predict
from collarkit.link.connection import HEALTH
from collarkit_codegen.spec.choices import RATES_HZ
from collarkit_device.sensors.sensor import Sensor
from support.chips import POSE, Bus, Rig, load_chips
from support.collar import ARCHIE

CHIPS = {
    "mpu6050": (0x68, 0x68),
    "mpu6500 at 0x69": (0x70, 0x69),
    "lsm6ds3 at 0x6B": (0x69, 0x6B),
    "lsm6ds3tr-c": (0x6A, 0x6A),
    "lsm6dsox": (0x6C, 0x6A),
}


@pytest.fixture(scope="module")
def chips(tmp_path_factory):
    return load_chips(tmp_path_factory.mktemp("imu"))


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
def test_each_range_has_its_scale(chips, chip):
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
def test_a_fault_is_named_and_the_sensor_recovers(chips, chip, fault, health):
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
def test_a_recording_read_via_the_sensor_matches_predict(chips, chip, cat_model, cat_recordings):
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
