"""Warnings that a finished model should not be trusted, each with its likely cause and cure."""

import os
import shlex
import subprocess
from collections import defaultdict
from dataclasses import dataclass, replace

from collarkit_codegen.spec.model import Score

from ..labels.files import own_label_file
from ..recordings.options import Labelling
from ..recordings.recording import Recording
from .label_shifts import find_shifts
from .pets_day import pets_day_notes
from .train import Study

# A model is little better than chance if it gets neither this share of the way from chance to a
# perfect score, nor this many times the score of chance. The second matters with many classes.
_LEAST_SKILL, _LEAST_TIMES_CHANCE = 0.25, 2


@dataclass(frozen=True)
class CheckedStudy(Study):
    warnings: list[str]


def checked(study: Study, labelling: Labelling) -> CheckedStudy:
    """`labelling` is how the label files were read, which decides how to mend them."""
    assert study.model.training
    recordings, classes = study.prepared.recordings, study.prepared.classes
    shifted = shift_warnings(recordings, find_shifts(recordings, classes), labelling)
    poor = chance_warnings(study.model.training.score, shifted=bool(shifted))
    notes = [*study.notes, *pets_day_notes(classes, study.model.rules)]
    return CheckedStudy(**vars(replace(study, notes=notes)), warnings=[*poor, *shifted])


def chance_warnings(score: Score, *, shifted: bool) -> list[str]:
    # Guessing each class as often as it occurs gives this macro F1, whatever the mix of classes.
    chance = 1 / len(score.classes)
    if score.macro_f1 >= min(chance + _LEAST_SKILL * (1 - chance), _LEAST_TIMES_CHANCE * chance):
        return []
    cure = (
        "Mend the labels' times first."
        if shifted
        else "Check that the labels match the movement with `collarkit inspect --plot`, merge "
        "classes that move alike, or record more."
    )
    return [
        f"This model is little better than chance, so do not rely on it: its macro F1 is "
        f"{score.macro_f1:.2f}, and guessing would score {chance:.2f}. {cure}"
    ]


def shift_warnings(
    recordings: list[Recording], shifts_s: dict[int, float], labelling: Labelling
) -> list[str]:
    """One warning for each shift, naming the recordings that need it."""
    groups = defaultdict(list)
    for index, shift_s in shifts_s.items():
        groups[shift_s].append(recordings[index])
    warnings = []
    for shift_s, group in groups.items():
        titles = ", ".join(recording.title for recording in group)
        which = f"all {len(group)} recordings" if len(group) == len(recordings) > 1 else titles
        warnings.append(
            f"The labels of {which} fit the movement much better {abs(shift_s):g} s "
            f"{'earlier' if shift_s < 0 else 'later'}, so they are probably out of sync. "
            + _cure(group, recordings, shift_s, labelling)
        )
    return warnings


def _cure(
    group: list[Recording], recordings: list[Recording], shift_s: float, labelling: Labelling
) -> str:
    first = group[0]
    offset = f"--label-offset {(labelling.offset_s or 0) + shift_s:.12g}"
    # --label-offset moves every label file that it applies to, so it must not reach a good one.
    offset_moves = {id(one) for one in recordings if _takes_offset(one, labelling)}
    if offset_moves == set(map(id, group)):
        return f"Train again with {offset}."
    if first.in_memory or (labelling != Labelling() and id(first) in offset_moves):
        step = f"Add {shift_s:g} s to the times of those labels"
    else:
        animal = ["--animal", first.animal_id] if first.shares_file and first.animal_id else []
        quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
        command = quoted(["collarkit", "label", str(first.path), *animal])
        step = f"Run `{command} --shift {shift_s:g}`" + ", the same for the others" * (
            len(group) > 1
        )
    most = offset_moves.issuperset(map(id, group)) and 2 * len(group) > len(offset_moves)
    return f"{step}, and train again." + f" If every label file is out, give {offset}." * most


def _takes_offset(recording: Recording, labelling: Labelling) -> bool:
    """Whether --label-offset moves its labels. It moves no column, nor the page's own file."""
    if recording.labels_from_recording:
        return False
    return bool(labelling.file) or recording.label_file != own_label_file(recording.path)
