"""The drivers against modelled chips, under the sanitizers."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import collarkit
from collarkit.emulation.simavr import SOURCES
from collarkit.emulation.uno import Fault
from collarkit.features.settings import WindowSettings, make_sampling
from collarkit.recordings.resample import resample
from collarkit_codegen.spec.boards import NANO_33_IOT
from collarkit_codegen.spec.choices import RATES_HZ
from collarkit_codegen.targets.arduino.export import LIBRARY
from collarkit_codegen.toolchain import run_tool
from support.native import SANITIZED, STRICT, run_program

CHIPS = {
    "mpu6050": (0x68, 0x68),
    "mpu6500 at 0x69": (0x70, 0x69),
    "lsm6ds3": (0x69, 0x6A),
    "lsm6ds3tr-c": (0x6A, 0x6A),
    "lsm6dsox": (0x6C, 0x6A),
}
HEALTHY, STARTING, ABSENT, FOREIGN, ASLEEP, FROZEN, BUS_STUCK = range(7)
POSE = np.array([[0.25, -0.5, 1.5, 100, -200, 30]])
TOO_BUSY, TOO_BUSY_BETWEEN_SAMPLES = 9, 10


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    program = tmp_path_factory.mktemp("rig") / "rig"
    library, bench = LIBRARY / "src", SOURCES / "imu"
    drivers = (library / "sensors").glob("*.c")
    sources = [Path(__file__).with_name("sensor_rig.c"), *drivers, *bench.glob("imu*.c")]
    run_tool(
        "cc", [*SANITIZED, *STRICT, "-I", library, "-I", bench, *sources, "-lm", "-o", program]
    )

    def run(chip, axes=6, rate_hz=26, ranges=(2, 250), fault=0, motion=POSE):
        arguments = [*chip, axes, rate_hz, *ranges, int(fault)]
        output = run_program(program, arguments, motion.astype(np.float32).tobytes())
        *lines, last = [line.split() for line in output.decode().splitlines()]
        rows = np.array([line for line in lines if "gap" not in line], int).reshape(-1, 2 + axes)
        gaps = [(int(line[0]), int(line[1])) for line in lines if "gap" in line]
        overflows, writes, low_power = map(int, last)
        return SimpleNamespace(
            t_ms=rows[:, 0],
            samples=rows[:, 2:],
            gaps=gaps,
            overflows=overflows,
            writes=writes,
            low_power=low_power,
        )

    return run


def assert_reads_pose(samples, scale=1):
    expected = (POSE[0] * [1000, 1000, 1000, 10, 10, 10] * scale)[: samples.shape[1]]
    assert len(samples) > 20
    assert np.all(np.abs(samples - expected) <= 6 + 0.001 * np.abs(expected))


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("axes", [3, 6])
@pytest.mark.parametrize("rate_hz", RATES_HZ)
def test_each_rate_is_within_5_percent(rig, chip, axes, rate_hz):
    got = rig(CHIPS[chip], axes, rate_hz)
    assert np.sum(got.t_ms >= 1000) / 7 == pytest.approx(rate_hz, rel=0.05)
    assert_reads_pose(got.samples)
    assert got.gaps == []


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("scale", [2, 4, 8])
def test_each_range_has_its_scale(rig, chip, scale):
    got = rig(CHIPS[chip], ranges=(2 * scale, 250 * scale), motion=POSE * scale)
    assert_reads_pose(got.samples, scale)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(
    ("fault", "health"),
    [(Fault.UNPOWERED, ABSENT), (Fault.FROZEN, FROZEN), (Fault.BUS_SHORTED, BUS_STUCK)],
)
def test_a_fault_is_named_and_gives_no_samples_and_ends(rig, chip, fault, health):
    got = rig(CHIPS[chip], fault=fault)
    assert got.gaps[0][0] < 2400
    assert {named for at_ms, named in got.gaps if at_ms < 4000} == {health}
    assert not np.any((got.t_ms > 2400) & (got.t_ms < 4000))
    assert got.t_ms[got.t_ms >= 4000][0] < 4600
    assert_reads_pose(got.samples[got.t_ms > 4000])


@pytest.mark.parametrize("fault", [TOO_BUSY, TOO_BUSY_BETWEEN_SAMPLES])
@pytest.mark.parametrize("chip", CHIPS)
def test_an_overflow_is_a_counted_gap_and_keeps_the_axes_in_step(rig, chip, fault):
    got = rig(CHIPS[chip], fault=fault)
    assert (got.gaps, got.overflows) == ([(32000, HEALTHY)], 1)
    assert_reads_pose(got.samples[got.t_ms >= 32000])


def test_a_foreign_chip_is_never_written_to(rig):
    got = rig((0x00, 0x68))
    assert (got.gaps[-1][1], got.writes, len(got.samples)) == (FOREIGN, 0, 0)


def tone(hz, rate_hz, seconds):
    wave = 0.3 * np.sin(2 * np.pi * hz * np.arange(seconds * rate_hz) / rate_hz)
    return np.column_stack([0 * wave, 0 * wave, 1 + wave])


@pytest.mark.parametrize("chip", ["lsm6ds3", "lsm6ds3tr-c", "lsm6dsox"])
@pytest.mark.parametrize("rate_hz", [13, 26, 52])
def test_an_lsm6_keeps_the_filter_that_training_copies_in_either_mode(rig, chip, rate_hz):
    for hz in (2, 5, 9, 15, 21):
        recording = collarkit.read(tone(hz, 104, 20), rate=104)
        sampling = make_sampling([recording], WindowSettings(), rate_hz, 3, NANO_33_IOT)
        (run,) = resample(recording, sampling)
        got = rig(CHIPS[chip], 3, rate_hz, motion=np.pad(tone(hz, 1000, 1), [(0, 0), (0, 3)]))
        assert got.low_power == (rate_hz < 52)
        expected = run.samples[20:-20, 2].std()
        assert got.samples[5:, 2].std() == pytest.approx(expected, rel=0.04, abs=3)


@pytest.mark.parametrize("rate_hz", [13, 26])
def test_low_power_noise_is_far_below_what_training_and_stillness_allow(rig, rate_hz):
    got = rig(CHIPS["lsm6ds3"], 3, rate_hz, ranges=(16, 2000))
    assert got.low_power
    assert got.samples.std(axis=0).max() < 3
