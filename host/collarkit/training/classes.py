"""Which classes a model learns, and what becomes of those that are too rare."""

from dataclasses import replace

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.model import Sampling

from ..labels.class_map import ClassMap
from ..recordings.label_names import label_key
from .examples import Examples, LabelledRun, listed

MIN_WINDOWS = 10  # a class with fewer is left out
ENOUGH_S = 60  # a class with less data than this is rare
LIGHT, CHAOTIC = "active_light", "active_chaotic"
# Thresholds on the RMS acceleration about a window's mean. Below the first, a class is not active.
_LIGHT_MG, _CHAOTIC_MG = 30, 350


def _seconds(examples: Examples, classes: int, sampling: Sampling) -> list[float]:
    labels = np.concatenate([run.classes for run in examples.runs])
    return list(np.bincount(labels[labels >= 0], minlength=classes) / sampling.rate_hz)


def _regrouped(
    examples: Examples, classes: ClassMap, new_names: dict[str, str]
) -> tuple[Examples, ClassMap]:
    """Renames classes, merging any that get the same name and dropping any that get none."""
    merged: ClassMap = {}
    for old, new in new_names.items():
        merged.setdefault(new, []).extend(classes[old])
    places = [list(merged).index(new_names[old]) if old in new_names else -1 for old in classes]
    lookup = np.array([*places, -1], np.int16)
    runs = [LabelledRun(run.samples, lookup[run.classes]) for run in examples.runs]
    renamed = replace(examples, classes=lookup[examples.classes].astype(np.int64), runs=runs)
    return renamed.only(renamed.classes >= 0), merged


def merge_rare(
    examples: Examples, classes: ClassMap, sampling: Sampling, notes: list[str]
) -> tuple[Examples, ClassMap]:
    """Merges each rare, active class into one of two broad classes, by how strongly it moves."""
    new_names = {name: name for name in classes}
    seconds = _seconds(examples, len(classes), sampling)
    for label, name in enumerate(classes):
        rows = np.flatnonzero(examples.classes == label)
        if not len(rows) or seconds[label] >= ENOUGH_S or name in (LIGHT, CHAOTIC):
            continue
        windows = [
            examples.runs[examples.run[row]].samples[examples.first_sample[row] :, :3][
                : sampling.window_samples
            ]
            for row in rows
        ]
        movement_mg = np.median(np.linalg.norm(np.std(windows, axis=1), axis=1))
        if movement_mg >= _LIGHT_MG:
            new_names[name] = CHAOTIC if movement_mg >= _CHAOTIC_MG else LIGHT
            notes.append(f"{name!r} has only {seconds[label]:.0f} s, and joins {new_names[name]}.")
    examples, merged = _regrouped(examples, classes, new_names)
    # A broad class answers to its own name too, as when its proposals have been accepted as labels.
    taken = {label_key(label) for labels in merged.values() for label in labels}
    for name in {LIGHT, CHAOTIC}.intersection(merged) - taken:
        merged[name].append(name)
    return examples, merged


def keep_learnable(
    examples: Examples, classes: ClassMap, sampling: Sampling, notes: list[str]
) -> tuple[Examples, ClassMap]:
    """Drops the classes that have too few windows, and notes which ones need more data."""
    found = np.bincount(examples.classes[examples.in_bounds], minlength=len(classes))
    counts = dict(zip(classes, found, strict=True))
    seconds = dict(zip(classes, _seconds(examples, len(classes), sampling), strict=True))
    present = [name for name in classes if counts[name]]
    kept = [name for name in present if counts[name] >= MIN_WINDOWS]
    samples = sampling.window_samples + (MIN_WINDOWS - 1) * sampling.step_samples
    needs = (
        f"a class needs {MIN_WINDOWS} windows, or {samples / sampling.rate_hz:.0f} s without a gap"
    )
    if len(present) < 2:
        raise CollarError(
            f"Only one class, {present[0]!r}, fills any window, and a model needs two or more. "
            "Add recordings of another behaviour, or check the class map."
        )
    if len(kept) < 2:
        rare = listed([name for name in present if name not in kept])
        raise CollarError(
            f"There is too little of {rare}: {needs}. Record more, or merge classes with "
            "--classes FILE."
        )
    if absent := [name for name in classes if not seconds[name]]:
        notes.append(f"Not in the model, as no window has it: {listed(absent)}.")
    short = [
        name for name in classes if seconds[name] and (seconds[name] < ENOUGH_S or name not in kept)
    ]
    for name in short:
        more = f"Record {max(ENOUGH_S - seconds[name], 10):.0f} s more"
        fate = "too little to trust" if name in kept else f"so it is not in the model: {needs}"
        notes.append(f"{name!r} has {seconds[name]:.0f} s, {fate}. {more}.")
    if set(short) - {LIGHT, CHAOTIC} and set(present) - set(short):
        notes.append(f"--fold-rare puts rare active classes into {LIGHT} or {CHAOTIC}.")
    return _regrouped(examples, classes, {name: name for name in kept})
