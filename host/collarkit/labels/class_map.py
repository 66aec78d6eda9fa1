"""The class map, which says which labels make up each of a model's classes."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.choices import MAX_CLASSES
from collarkit_codegen.spec.model import check_class_name

from ..arrays import Ints
from ..recordings.label_names import label_key
from ..recordings.recording import Recording
from ..recordings.text import read_all
from .ready_maps import NOT_BEHAVIOURS as NOT_BEHAVIOURS
from .ready_maps import READY_MAPS, ReadyMap

ClassMap = dict[str, list[str]]  # class name -> its labels
_SYNTAX_HINT = 'Each line should read like: resting = ["sleep", "sit"]'
_MAX_CHARACTERS = 1_000_000
# tomllib's memory grows with the square of the number of parts in a key such as a.b.c.
_DEEP_KEY = re.compile(
    r"""(?m)(^|[{,\[])[ \t]*+(([\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){8}"""
)


def read_class_map(path: Path) -> ClassMap:
    return read_ready_map(path.stem) if path in READY_MAPS.values() else _read_file(path)


def read_ready_map(name: str) -> ReadyMap:
    return ReadyMap(name, _read_file(READY_MAPS[name]))


def _read_file(path: Path) -> ClassMap:
    content = read_all(path, None, _MAX_CHARACTERS, "a class map. Check --classes")
    too_deep = CollarError(f"{path} is nested too deeply to be a class map. {_SYNTAX_HINT}")
    if _DEEP_KEY.search(content):
        raise too_deep
    try:
        entries = tomllib.loads(content)
    except RecursionError as error:
        raise too_deep from error
    except ValueError as error:
        raise CollarError(f"{path} is not valid TOML: {error}. {_SYNTAX_HINT}") from error
    return checked_class_map(entries, str(path))


def checked_class_map(entries: Mapping[str, object], source: str) -> ClassMap:
    """Validates a mapping from class names to labels. `source` names it in messages."""
    if not entries:
        raise CollarError(f"{source} lists no classes. {_SYNTAX_HINT}")
    classes: ClassMap = {}
    owners: dict[str, str] = {}
    for name, value in entries.items():
        labels = list(value) if isinstance(value, list | tuple | set) else [value]
        if not all(isinstance(label, str) or type(label) is int for label in labels):
            raise CollarError(f"{source}: {name!r} is not a list of labels. {_SYNTAX_HINT}")
        if not isinstance(name, str):
            raise CollarError(
                f"{source}: the class {name!r} needs a name that is text. {_SYNTAX_HINT}"
            )
        classes[name] = [str(label) for label in labels]
        for label in classes[name]:
            if (owner := owners.setdefault(label_key(label), name)) != name:
                raise CollarError(
                    f"{source} lists {label!r} under both {owner!r} and {name!r}. Keep it in one."
                )
    return classes


def check_names(names: list[str], *, counted: bool = True) -> None:
    """Raises if a name is not a valid class name or, when `counted`, if there are too many."""
    if counted and len(names) > MAX_CLASSES:
        raise CollarError(
            f"There are {len(names)} classes, and a model takes {MAX_CLASSES}. Merge or leave out "
            "some with --classes FILE."
        )
    for name in names:
        try:
            check_class_name(name)
        except ValueError as error:
            raise CollarError(
                f"{name[:60]!r} cannot be a class: {error}. Rename it with --classes FILE."
            ) from error


def one_class_each(labels: Iterable[str]) -> ClassMap:
    """The default class map: one class for each label that is a behaviour."""
    # Of several spellings of one label, the lower-case one sorts last and so is kept.
    names = {label_key(label): label for label in sorted(labels)}
    return {names[key]: [names[key]] for key in sorted(names) if key not in NOT_BEHAVIOURS}


def without_non_behaviours(classes: ClassMap, *, keep_empty: bool = False) -> ClassMap:
    """Removes `unknown` and `unsure`, which are never trained on even if the map lists them.

    A class that this leaves with no labels is removed too, unless `keep_empty` is set.
    """
    kept = {
        name: [label for label in labels if label_key(label) not in NOT_BEHAVIOURS]
        for name, labels in classes.items()
    }
    return {name: own for name, own in kept.items() if own or keep_empty or not classes[name]}


def sample_classes(recording: Recording, classes: ClassMap) -> Ints:
    """Each sample's class as a position in the map, or -1."""
    index = {label_key(label): i for i, labels in enumerate(classes.values()) for label in labels}
    of_label = [index.get(label_key(name), -1) for name in recording.label_names]
    return np.array([*of_label, -1], np.int16)[recording.labels]


def unlisted_labels(recordings: Iterable[Recording], classes: ClassMap) -> list[str]:
    """The labels in the recordings that belong to no class."""
    listed = {label_key(label) for labels in classes.values() for label in labels}
    names = {name for recording in recordings for name in recording.label_names}
    return sorted(name for name in names if label_key(name) not in listed)
