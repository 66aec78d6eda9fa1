"""Which of the classroom's three LEDs show each class of a model."""

from itertools import cycle

_LESSON = {"resting": "CK_GREEN", "walking": "CK_YELLOW", "playing": "CK_RED"}
_STEADY = [*_LESSON.values(), "CK_GREEN | CK_YELLOW", "CK_YELLOW | CK_RED", "CK_GREEN | CK_RED"]
# All three together are kept for the button and for faults.
_PATTERNS = [*_STEADY, *(f"{leds} | CK_BLINKING" for leds in _STEADY)]


def class_leds(classes: list[str]) -> list[str]:
    """A C expression for each class's LEDs.

    Classes named as in the lesson keep the lesson's colours. Beyond twelve, patterns repeat.
    """
    own = {name: _LESSON.get(name.casefold()) for name in classes}
    spare = cycle([pattern for pattern in _PATTERNS if pattern not in own.values()])
    patterns = {name: leds or next(spare) for name, leds in own.items()}
    return [patterns[name] for name in classes]
