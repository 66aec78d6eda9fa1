"""The parts of `Classifier` for a user's own program: checking its rate, and converting its units.

They are imported only when they are needed, so that a collar holds none of this in its heap.
"""

_TOLERANCE = 0.05


def check_rate(needed_hz: int, stated_hz: "float | None") -> None:
    """A model that is fed at the wrong rate still gives confident answers, and they are wrong."""
    if stated_hz is None:
        print(f"Warning: the labels are wrong unless there are {needed_hz} samples a second.")
        print("Give Classifier rate_hz, the rate at which you add them.")
    elif not abs(stated_hz / needed_hz - 1) <= _TOLERANCE:
        problem = f"this model needs {needed_hz} samples a second, not {stated_hz}. "
        raise ValueError(problem + "Read the sensor at that rate, or train with --model-rate")


def to_sample(
    axes: int, accel_g: "tuple[float, ...]", gyro_dps: "tuple[float, ...]"
) -> "list[int]":
    if axes > len(accel_g) + len(gyro_dps):
        raise ValueError("this model reads the gyroscope too")
    return [round(g * 1000) for g in accel_g] + [round(d * 10) for d in gyro_dps]
