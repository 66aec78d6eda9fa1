"""Which animal a recording is of, and short names for animals in tables of results."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ..recordings.recording import Recording

Animal = str | Path  # a name, or the folder that holds the animal's recordings
_SPLITS = ("training", "testing", "train", "test", "validation", "valid", "val")


def animal_folder(file: Path, named_for_label: bool) -> Path:
    """The file's folder, leaving out those that name a behaviour or one side of a split.

    `training/tom` and `testing/tom` hold the same animal, and `training` itself is not one.
    """
    folder = file.parent.resolve()
    folder = folder.parent if named_for_label else folder
    for split in (folder, folder.parent):
        if split.name.lower() in _SPLITS:
            others = (one for one in split.parent.iterdir() if one != split and one.is_dir())
            if any(one.name.lower() in _SPLITS for one in others):
                return split.parent / folder.relative_to(split)
    return folder


def animal_of(recording: Recording) -> Animal:
    """Its id or, without one, its folder. A table in memory has no folder, so it stands alone."""
    if recording.animal_id or recording.in_memory:
        return recording.animal_id or recording.title
    return recording.folder


def by_animal(recordings: list[Recording]) -> dict[str, list[int]]:
    """The positions of each animal's recordings, under its short name."""
    numbers: dict[Animal, list[int]] = {}
    for number, recording in enumerate(recordings):
        numbers.setdefault(animal_of(recording), []).append(number)
    return {name: numbers[animal] for animal, name in short_names(numbers).items()}


def short_names(animals: Iterable[Animal]) -> dict[Animal, str]:
    """A different name for each animal. A folder gets as much of its path as that takes."""
    depths = dict.fromkeys(animals, 1)
    while True:
        names = {
            animal: Path(*animal.parts[-depth:]).as_posix() if isinstance(animal, Path) else animal
            for animal, depth in depths.items()
        }
        uses = Counter(names.values())
        unclear = [
            animal
            for animal, name in names.items()
            if uses[name] > 1 and isinstance(animal, Path) and depths[animal] < len(animal.parts)
        ]
        if not unclear:
            return dict(sorted(names.items(), key=lambda pair: pair[1]))
        for animal in unclear:
            depths[animal] += 1
