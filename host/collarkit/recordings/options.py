"""The options that supply what a recording or a label file does not state itself."""

import math
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from collarkit_codegen.spec.operations import AXES

MIN_RATE_HZ, MAX_RATE_HZ = 5, 4000
ROLES = ("time", *AXES, "label", "event", "animal", "order")
TIME_UNITS = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}  # milliseconds per unit
STATED_TIME_UNITS = TIME_UNITS | {"min": 6e4, "h": 3.6e6, "days": 8.64e7}
ACCEL_UNITS = {"g": 1.0, "mg": 1000.0, "m/s2": 9.80665}  # units per g
GYRO_UNITS = {"deg/s": 1.0, "mdeg/s": 1000.0, "rad/s": math.pi / 180}  # units per deg/s
DATE_ORDERS = ("dmy", "mdy")
ZEROS = ("start", "midnight", "column")  # what label times can be measured from
LABEL_SOURCES = ("folder", "name")


@dataclass(frozen=True)
class Labelling:
    """How to read a label file: --labels, --fps and the --label-* options."""

    file: Path | None = None
    offset_s: float | None = None  # added to every label
    zero: str | None = None  # what the file's times are measured from: one of ZEROS
    zone: tzinfo | None = None
    column: str | None = None  # the column that holds the labels
    part: str | None = None  # a Label Studio task, a BORIS observation or an ELAN tier
    fps: float | None = None
    category: str | None = None  # such as a behavioural category of BORIS
    source: str | None = None  # what gives each whole file its label: one of LABEL_SOURCES


@dataclass(frozen=True)
class Reading:
    """How to read recordings. Each field is a command option, and is None if not given."""

    rate_hz: float | None = None  # for a file that has no times
    columns: dict[str, str] = field(default_factory=dict)  # role -> name, number, or "" for none
    sensor: str | None = None
    animal: str | None = None
    time_unit: str | None = None
    accel_unit: str | float | None = None  # a unit's name, or raw counts per g
    gyro_unit: str | float | None = None  # a unit's name, "none", or raw counts per deg/s
    date_order: str | None = None
    zone: tzinfo | None = None  # for clock times that do not state a zone
    start: str | None = None  # the first sample's clock time
    labels: Labelling = field(default_factory=Labelling)
