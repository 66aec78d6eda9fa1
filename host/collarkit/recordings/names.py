"""Parsing column names: `ANeck_x` is the neck sensor's x acceleration, `Time (s)` is in seconds."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_UNITS = {
    "s": "s sec secs second seconds",
    "ms": "ms msec millis millisecond milliseconds",
    "us": "us μs usec micros microseconds",
    "ns": "ns nanos nanoseconds",
    "min": "min mins minute minutes",
    "h": "h hr hrs hour hours",
    "days": "days",
    "g": "g",
    "mg": "mg millig",
    "m/s2": "m/s2 m/s/s ms-2 ms2 mps2 mss",
    "deg/s": "deg/s deg/sec degrees/s degrees/second °/s dps degs",
    "mdeg/s": "mdeg/s mdps",
    "rad/s": "rad/s rad/sec rads radians/s",
    # Units of quantities that are not read, such as magnetic field, angle and position.
    "other": "μt ut gauss deg ° m m/s",
}
_UNIT_OF = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings.split()}
G_FORCE = "gforce"  # the name given to the sensor of gFx, gFy and gFz
_ACCEL = r"a|ac|gf|acc|acce?l[a-z]*|ac[eé]l[a-zé]*|accél[a-zé]*|beschl[a-z]*"
_GYRO = r"g|gy|w|as|omega|g[iy]r[a-z]*|rot|rotation[a-z]*|angular[a-z]*"
_FILLER = {"axis", "rate", "velocity", "vel", "raw", "value", "total"}
_NOT_MOTION = re.compile(
    r"m|h|q|b|mag.*|ang(le)?|grav.*|quat.*|euler|orient.*|pos.*|compass|att.*|tilt"
)
_WORDS = re.compile(r"[A-Z]+(?![^\WA-Z\d_])|[^\W\d_][^\WA-Z\d_]*|\d+")


@dataclass(frozen=True)
class Name:
    """A column's name, split into words and a unit."""

    words: tuple[str, ...]  # in lower case, without the unit
    unit: str | None

    @property
    def plain(self) -> str:
        """The words joined together, for matching: "accx" for `Acc_X (g)`."""
        return "".join(self.words)


@dataclass(frozen=True)
class Axis:
    """The sensor axis that a column's name refers to."""

    kind: str  # "a" for acceleration, "g" for gyroscope, or "" if the name does not say
    letter: str  # "x", "y" or "z"
    sensor: str  # the rest of the name, such as "neck"


def unit_named(text: str) -> str | None:
    """The standard name of the unit that `text` spells, or None if it is not a known unit."""
    return _UNIT_OF.get(re.sub(r"[\s^*·()\[\]]", "", _tidy(text).casefold()))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").strip()


@lru_cache(maxsize=1024)  # the files of a study share their header
def parse_name(text: str) -> Name:
    text, unit = _tidy(text), None
    if found := re.search(r"[(\[](.*)[)\]]", text) or re.search(r"[ _]([^ _]+/\S+)$", text):
        unit = unit_named(found[1])
        text = text.replace(found[0], " ") if unit else text
    text = re.sub(r"(?i)[_ ]m_s_?2$", "_mps2", re.sub(r"(?i)[_ ](rad|deg)_s$", r"_\1s", text))
    words = [word.casefold() for word in _WORDS.findall(text)]
    for count in (2, 1):  # "ms2" is two words
        if not unit and len(words) > count and (unit := _UNIT_OF.get("".join(words[-count:]))):
            del words[-count:]
    return Name(tuple(words), unit)


@lru_cache(maxsize=1024)
def parse_axis(name: Name) -> Axis | None:
    """The accelerometer or gyroscope axis that a name refers to, or None for any other column."""
    words: list[str] = []
    for word in name.words:
        joined = re.fullmatch(f"({_ACCEL}|{_GYRO})([xyz])|([xyz])(axis|acc.*|gyr.*)", word)
        words += filter(None, joined.groups()) if joined else [word]
    # In GyX and gy_x, "gy" means gyroscope, not the gyroscope's y axis.
    if words[:2] == ["g", "y"] and words[2:3] in (["x"], ["y"], ["z"]):
        del words[1]
    # In names like gFx, "gF" is g-force, which is acceleration.
    if found := re.fullmatch("gf([xyz])", name.plain):
        return Axis("a", found[1], G_FORCE)
    letters = [word for word in words if word in ("x", "y", "z")]
    rest = [word for word in words if word not in letters and word not in _FILLER]
    if len(letters) != 1 or name.unit in ("other", "min", "h", "days"):
        return None
    # Try the gyroscope first, so that "angular acceleration" is not taken for the accelerometer.
    for kind, pattern in (("g", _GYRO), ("a", _ACCEL)):
        if kind_words := [word for word in rest if re.fullmatch(pattern, word)]:
            rest.remove(max(kind_words, key=len))
            return Axis(kind, letters[0], "".join(rest))
    if any(map(_NOT_MOTION.fullmatch, rest)):
        return None
    kind = "g" if name.unit in ("deg/s", "mdeg/s", "rad/s") else ""
    return Axis(kind, letters[0], "".join(rest))


def count_axes(cells: list[str]) -> int:
    """How many of the cells are names of motion axes."""
    return sum(len(cell) < 80 and parse_axis(parse_name(cell)) is not None for cell in cells)
