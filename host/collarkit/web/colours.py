"""Each class's colour. It comes from the name, so that it is the same on every page."""

import zlib
from collections.abc import Iterable

from collarkit_codegen.spec.choices import OFF, RESTING, UNKNOWN

_USUAL = {
    RESTING: "#a9c8e8",  # pale, since it fills most of a day
    "walking": "#e69f00",
    "playing": "#c2366f",
    "eating": "#2b62b5",
    "grooming": "#1b9e77",
    "running": "#e4572e",
    OFF: "#6b7280",
    UNKNOWN: "#dedbd3",
}
_OTHERS = (
    *("#8a5a2b", "#8e6bd0", "#a6c636", "#27b7cf", "#f2a2c0", "#14574b", "#f0d93a", "#4b2a7b"),
    *("#8c1d18", "#7ddfb0", "#d965d9", "#6b7a14", "#f7b98a", "#0f2f5c", "#cdb9f2", "#3f9e1f"),
)


def colours(names: Iterable[str]) -> dict[str, str]:
    """If two names would get one colour, the later takes the next that is free."""
    found, taken = {OFF: _USUAL[OFF], UNKNOWN: _USUAL[UNKNOWN]}, set[str]()
    for name in dict.fromkeys(names):
        number = zlib.crc32(name.casefold().encode())
        others = (_OTHERS[(number + step) % len(_OTHERS)] for step in range(len(_OTHERS)))
        free = (one for one in (_USUAL.get(name.casefold()), *others) if one and one not in taken)
        found[name] = next(free, f"hsl({number % 360} 55% {35 + number % 3 * 15}%)")
        taken.add(found[name])
    return found
