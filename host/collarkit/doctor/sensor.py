"""Checks of a board's sensor, from some seconds of its raw samples while it lies still."""

from collections.abc import Iterator

import numpy as np

from collarkit_codegen.spec.boards import RATE_TOLERANCE
from collarkit_codegen.spec.collar import Calibration
from collarkit_codegen.spec.operations import AXES

from ..arrays import Floats
from ..link.calibration import calibrated
from ..link.connection import Connection, Mode
from ..link.messages import Message
from ..link.sample_clock import sample_times_s
from ..recordings.resample import STEPS
from .finding import Finding, Outcome, judged

SECONDS = 10
_KEEP_ALIVE_S = 2  # a board stops recording unless the request is repeated

# A sensor within its data sheet stays well inside these limits, even before it is calibrated.
_GRAVITY_TOLERANCE_G = 0.15
_MOST_NOISE_G, _MOST_NOISE_DPS = 0.02, 2.0


def check_sensor(
    connection: Connection, nominal_hz: float, calibration: Calibration
) -> Iterator[Finding]:
    """Records for SECONDS, and then checks the rate, the size of gravity and the noise."""
    blocks = _record(connection)
    if len(blocks) < 2:
        yield Finding("Rate", Outcome.FAILED, "No samples came. Check the sensor's wiring.")
        return
    yield _rate(blocks, nominal_hz)
    raw = np.array([sample for block in blocks for sample in block.samples()])
    samples = calibrated(raw, calibration) / STEPS
    yield _gravity(samples)
    yield _noise(samples)


def _record(connection: Connection) -> list[Message]:
    clock, events = connection.transport.now_s, []
    for _ in range(SECONDS // _KEEP_ALIVE_S):
        connection.set_mode(Mode.RECORDING)
        until_s = clock() + _KEEP_ALIVE_S
        while clock() < until_s:
            events += connection.events(0.1)
    connection.set_mode(Mode.CLASSIFYING)
    return [event for event in events if event.name == "samples"]


def _rate(blocks: list[Message], nominal_hz: float) -> Finding:
    runs, firsts, waiting = (
        np.array([block.number(field) for block in blocks]) for field in ("run", "first", "waiting")
    )
    ends = firsts + [len(block.samples()) for block in blocks]
    if breaks := int(np.count_nonzero((runs[1:] != runs[:-1]) | (firsts[1:] != ends[:-1]))):
        return Finding(
            "Rate",
            Outcome.FAILED,
            f"The samples broke off {breaks} time{'s' * (breaks != 1)} in {SECONDS} s. Check the "
            "sensor's wires and power, and try another USB cable.",
        )
    arrived_s = np.array([block.arrived_s for block in blocks])
    span = np.array([firsts[0], ends[-1]])
    begin_s, end_s = sample_times_s(span, ends - 1 + waiting, arrived_s, nominal_hz)
    rate_hz = (ends[-1] - firsts[0]) / (end_s - begin_s)
    error = rate_hz / nominal_hz - 1
    return judged(
        "Rate",
        f"{rate_hz:.1f} Hz by this computer's clock, {error:+.1%} from {nominal_hz:g} Hz.",
        abs(error) <= RATE_TOLERANCE,
        "A model would misjudge every rhythm. Try again when this computer is idle; if that does "
        "not help, replace the sensor.",
    )


def _gravity(samples: Floats) -> Finding:
    gravity_g = float(np.median(np.linalg.norm(samples[:, :3], axis=1)))
    return judged(
        "Gravity",
        f"{gravity_g:.3f} g.",
        abs(gravity_g - 1) <= _GRAVITY_TOLERANCE_G,
        "It should be 1 g. On a collar, run `collarkit calibrate`. If that does not help, replace "
        "the sensor.",
    )


def _noise(samples: Floats) -> Finding:
    spreads = samples.std(axis=0)
    accel_g, gyro_dps = spreads[:3].max(), spreads[3:].max()
    found = f"{1000 * accel_g:.1f} mg and {gyro_dps:.2f} deg/s, on the noisiest axes."
    if dead := [axis for axis, span in zip(AXES, np.ptp(samples, axis=0), strict=True) if not span]:
        return Finding(
            "Noise",
            Outcome.FAILED,
            f"{found} There is none at all on {', '.join(dead)}, which a working sensor always "
            "has. Unplug the board for ten seconds; if that does not help, replace the sensor.",
        )
    return judged(
        "Noise",
        found,
        accel_g <= _MOST_NOISE_G and gyro_dps <= _MOST_NOISE_DPS,
        "That is too much for a board that lies still. Put it on a firm table and try again; if "
        "that does not help, check the sensor's power.",
    )
