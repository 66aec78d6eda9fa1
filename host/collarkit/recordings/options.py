"""What a user can say about a file that the file does not say itself."""

import math
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from collarkit_codegen.spec.operations import AXES

MIN_RATE_HZ, MAX_RATE_HZ = 5, 4000
ROLES = ("time", *AXES, "label", "event", "animal")
TIME_UNITS = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}  # in milliseconds
ACCEL_UNITS = {"g": 1.0, "mg": 1000.0, "m/s2": 9.80665}  # to a g
GYRO_UNITS = {"deg/s": 1.0, "mdeg/s": 1000.0, "rad/s": math.pi / 180}  # to a degree per second
DATE_ORDERS = ("dmy", "mdy")
ZEROS = ("start", "midnight", "column")


@dataclass(frozen=True)
class Labelling:
    file: Path | None = None
    offset_s: float | None = None  # added to every label
    zero: str | None = None  # what its times count from
    zone: tzinfo | None = None
    column: str | None = None
    part: str | None = None  # a task, an observation or a tier
    fps: float | None = None


@dataclass(frozen=True)
class Reading:
    rate_hz: float | None = None  # for a file that has no times
    columns: dict[str, str] = field(default_factory=dict)  # role -> name, number, or "" for none
    sensor: str | None = None
    animal: str | None = None
    time_unit: str | None = None
    accel_unit: str | float | None = None  # a name, or counts to a g
    gyro_unit: str | float | None = None  # a name, "none", or counts to a degree per second
    date_order: str | None = None
    zone: tzinfo | None = None  # of clock times that name none
    start: str | None = None  # the first sample's clock time
    labels: Labelling = field(default_factory=Labelling)
