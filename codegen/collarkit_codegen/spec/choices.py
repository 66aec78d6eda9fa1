"""Names and limits that the command options and the model file share.

This module imports nothing slow, because `--help` loads it.
"""

from typing import Literal, get_args

Kind = Literal["tree", "forest", "extra-trees", "boosting", "lightgbm", "centroid"]
KINDS: tuple[Kind, ...] = get_args(Kind)
COMPILERS = ("emlearn", "micromlgen", "packed")
AUTO = "auto"
LIBRARY_BOARD = "library"  # what `export` takes for any other board: the classifier alone

RATES_HZ = (13, 25, 26, 52, 104)
ACCEL_RANGES_G = (2, 4, 8, 16)
GYRO_RANGES_DPS = (250, 500, 1000, 2000)

MIN_WINDOW = 4
MAX_WINDOW = 256  # keeps every sum within 32 bits
MAX_CLASSES = 32
MAX_LABELS = MAX_CLASSES + 1  # with the `off` that a long stillness gives
MAX_NAME_BYTES = 48
MAX_EVENTS = 6
MAX_OUTPUTS = 255
MAX_SMOOTHING = 3
MAX_WAIT_WINDOWS = 64
MAX_SPLITS = 4096  # in one tree
MAX_TREES = 4096
MAX_DEPTH = 32

RESTING = "resting"
OFF = "off"  # the collar is not being worn
UNKNOWN = "unknown"  # time that was not observed, so never the name of a class

STILL_MINUTES = 60  # after which a collar is taken to be off
# The protocol's name for that `off`, which tells the diary how much earlier it began.
STILL_NAME = "off after {} min"

# The built-in models, with the VeDBA in mg above which an animal is moving, and moving vigorously.
# A large animal at rest still pants, chews and shifts its weight.
STARTER = "starter"
STARTERS = {STARTER: (30, 300), "starter-large": (100, 500)}

RULE_JERK = 6.5  # g/s: the threshold of the simple rule that event models are compared with


def not_event(event: str) -> str:
    """The name of an event model's negative class."""
    return f"not {event}"
