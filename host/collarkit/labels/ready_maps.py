"""The class maps that come with collarkit, such as `--classes cat`.

Whoever writes a map knows what it leaves out. Whoever names a ready one may never have read it, so
a ready map takes the usual spellings, and refuses recordings whose labels it mostly does not know.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.choices import UNKNOWN

from ..recordings.label_names import label_key

if TYPE_CHECKING:
    from ..recordings.recording import Recording

READY_MAPS = {"cat": Path(__file__).with_name("cat.toml")}
CATCH_ALL = "other"
UNSURE = "unsure"
NOT_BEHAVIOURS = (UNKNOWN, UNSURE)
# The Purrbuddy collar's names for two classes. Recordings that use one get a class of that name.
_SECOND_NAMES = {"resting": "still", "desk": "deceased"}
_MOST_LEFT_OUT = 0.1  # of the labelled time
_MOST_NAMED = 6


class ReadyMap(dict[str, list[str]]):
    """A built-in class map. A class with two names is under both, since a model may have either."""

    def __init__(self, name: str, classes: Mapping[str, list[str]]) -> None:
        super().__init__({own: _spellings(labels) for own, labels in classes.items()})
        self.update({second: self[own] for own, second in _SECOND_NAMES.items() if own in self})
        self.name = name
        self.class_names = list(classes)

    @property
    def everyday_names(self) -> list[str]:
        """The classes that most days have. A map lists those first, ending with the catch-all."""
        return self.class_names[: self.class_names.index(CATCH_ALL) + 1]


def _spellings(labels: list[str]) -> list[str]:
    return list(dict.fromkeys(label.replace("_", gap) for label in labels for gap in "_ -"))


def classes_to_train(
    classes: dict[str, list[str]] | None, recordings: list[Recording]
) -> dict[str, list[str]] | None:
    """Narrows a ready map to the classes that the recordings show. Any other map is unchanged."""
    if not isinstance(classes, ReadyMap):
        return classes
    check_coverage(classes, recordings)
    used = {label_key(name) for recording in recordings for name in recording.label_names}
    shown = [name for name in classes.class_names if used.intersection(classes[name])]
    second = {own: name for own, name in _SECOND_NAMES.items() if name in used}
    return {second.get(name, name): classes[name] for name in shown}


def check_coverage(
    classes: Mapping[str, list[str]] | None, recordings: Iterable[Recording]
) -> None:
    """Raises if `classes` is a ready map that would leave out much of the labelled time."""
    if not isinstance(classes, ReadyMap):
        return
    seconds: Counter[str] = Counter()
    for recording in recordings:
        for label, own in recording.label_seconds().items():
            if label_key(label) not in NOT_BEHAVIOURS:
                seconds[label_key(label)] += round(own)
    known = {label for labels in classes.values() for label in labels}
    strange = [(label, own) for label, own in seconds.most_common() if label not in known]
    share = sum(own for _, own in strange) / max(seconds.total(), 1)
    if share > _MOST_LEFT_OUT:
        named = ", ".join(f"{label!r} ({own:,} s)" for label, own in strange[:_MOST_NAMED])
        more = f" and {len(strange) - _MOST_NAMED} more" * (len(strange) > _MOST_NAMED)
        raise CollarError(
            f"--classes {classes.name} would leave out {100 * share:.0f} % of the labelled time, "
            f"as it has no class for {named}{more}. Leave out --classes, or copy "
            f"{READY_MAPS[classes.name]}, add your labels, and give the copy as --classes."
        )
