"""A sensor's offsets and gains: measured with the collar still on each face, and applied."""

from collections import deque
from collections.abc import Callable

import numpy as np
from pydantic import ValidationError

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.collar import GAIN_ONE, Calibration

from ..arrays import Floats, Ints
from .connection import Connection, Mode

_STILL_SAMPLES = 200
_STILL_SPREAD = np.array([15] * 3 + [10] * 3)  # a hand trembles more than this
_PATIENCE_S = 180


def calibrated(samples: Ints, calibration: Calibration) -> Ints:
    """The twin of `prepare` in ck_collar.c."""
    values = samples.astype(np.int64) - calibration.offsets
    values[:, :3] = ((values[:, :3] * calibration.gains + GAIN_ONE // 2) >> 14).clip(-16000, 16000)
    return np.asarray(values.clip(-32767, 32767), np.int16)


def fit_calibration(poses: Floats) -> Calibration:
    """Gravity has one length however the collar lies, so its faces need not be square."""
    from scipy.optimize import least_squares  # slow to import, and `record` does not need it

    accel = poses[:, :3] / 1000
    fitted = least_squares(
        lambda p: np.linalg.norm((accel - p[:3]) * p[3:], axis=1) - 1, [0, 0, 0, 1, 1, 1]
    ).x
    offsets = np.rint([*fitted[:3] * 1000, *poses[:, 3:].mean(axis=0)]).astype(int).tolist()
    try:
        return Calibration(
            offsets=offsets, gains=np.rint(fitted[3:] * GAIN_ONE).astype(int).tolist()
        )
    except ValidationError as error:
        raise CollarError(
            "Those readings are too far out for a working sensor. Try again on a firm, level table."
        ) from error


def measure_calibration(connection: Connection, say: Callable[[str], None]) -> Calibration:
    clock = connection.transport.now_s
    latest: deque[tuple[int, ...]] = deque(maxlen=_STILL_SAMPLES)
    poses: dict[tuple[int, bool], Floats] = {}
    say("Lay the collar on a table and let go. Each of its six faces takes two seconds.")
    deadline_s, reminded_s = clock() + _PATIENCE_S, 0.0
    while len(poses) < 6:
        if clock() > deadline_s:
            raise CollarError(
                "The collar never lay still on a new face. Prop it up, and try again."
            )
        if clock() > reminded_s + 2:
            reminded_s = clock()
            connection.set_mode(Mode.RECORDING)
        for event in connection.events(0.1):
            latest.extend(event.samples() if event.name == "samples" else [])
        if len(latest) < _STILL_SAMPLES or (np.std(latest, axis=0) > _STILL_SPREAD).any():
            continue
        pose = np.mean(latest, axis=0)
        axis = int(np.abs(pose[:3]).argmax())
        face = (axis, bool(pose[axis] > 0))
        if face not in poses and abs(pose[axis]) > 0.85 * np.linalg.norm(pose[:3]):
            poses[face], deadline_s = pose, clock() + _PATIENCE_S
            say(f"Face {len(poses)} of 6 is done." + " Turn it onto another." * (len(poses) < 6))
    connection.set_mode(Mode.CLASSIFYING)
    return fit_calibration(np.array(list(poses.values())))
