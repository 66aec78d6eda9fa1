"""The results of training, as tables and as a self-contained page."""

import os
from pathlib import Path

import numpy as np

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.model import Model, Trees

from ..labels.class_map import ClassMap
from ..recordings.label_names import label_key
from ..recordings.recording import Recording
from ..web.colours import colours
from ..web.pages import render
from . import findings
from .checks import CheckedStudy
from .options import Options
from .timelines import SLICES, duration, timeline
from .train import Study, assemble
from .trials import CONDITIONS, Steadying

_MOST_TIMELINES = 40
_MOST_IMPORTANCES = 20
CONDITIONS_EXPLAINED = (
    "Turned is with the collar turned 45 degrees. Spliced is with the recordings cut into short "
    "bouts and shuffled, so that the behaviour changes every few seconds."
)


def cost_cells(model: Model, options: Options) -> tuple[str, str, str]:
    """Estimates of flash, RAM, and thousands of cycles a second."""
    board = options.board
    trees = len(model.body.trees) if isinstance(model.body, Trees) else len(model.features)
    cycles = sizing.cycles_per_second(board, model.sampling, model.inputs, trees)
    return (
        f"{sizing.flash_bytes(model, board, options.compiler):,}",
        f"{sizing.ram_bytes(model, board):,}",
        "-" if cycles is None else f"{cycles // 1000:,}",
    )


COST_TITLES = ("flash, B", "RAM, B", "kcycles/s")


def leaderboard_rows(study: Study, options: Options) -> list[tuple[str, ...]]:
    """A heading row, then a row for each trial. Sizes and costs are from its first fold's model."""
    rows: list[tuple[str, ...]] = [("  model: features", *CONDITIONS, *COST_TITLES)]
    for trial in study.leaderboard.trials:
        kind, fitted = trial.candidate.kind, trial.fits[0]
        shape = f" {fitted.shape}" if fitted.shape else ""
        share = trial.candidate.work_share
        work = f", {share:.0%} of the work" if share < 1 else ""
        mark = "*" if trial is study.leaderboard.winner.trial else " "
        rows.append(
            (
                f"{mark} {kind}{shape}: {trial.candidate.recipe}{work}",
                *(f"{score:.3f}" for score in trial.scores),
                *cost_cells(assemble(study.prepared, kind, fitted, Steadying()), options),
            )
        )
    return rows


def _short_paths(recordings: list[Recording]) -> list[str]:
    """Paths relative to their common folder, so that a shared page does not reveal full paths."""
    paths = [recording.path.resolve() for recording in recordings]
    root = (
        os.path.commonpath([path.parent for path in paths])
        if len({p.anchor for p in paths}) == 1
        else None
    )
    return [path.relative_to(root).as_posix() if root else path.name for path in paths]


def _short_names(recordings: list[Recording]) -> list[str]:
    return [
        f"{name} ({recording.animal_id})" if recording.animal_id else name
        for name, recording in zip(_short_paths(recordings), recordings, strict=True)
    ]


def _without_folders(note: str, recordings: list[Recording]) -> str:
    for recording, name in zip(recordings, _short_paths(recordings), strict=True):
        note = note.replace(str(recording.path), name)
    return note


def _own_labels(recordings: list[Recording], classes: ClassMap) -> dict[str, list[str]]:
    """For each class, the labels that it has in the files. Its own name alone is left out."""
    used = {label_key(name): name for one in recordings for name in one.label_names}
    return {
        name: _unless_same([used[key] for key in map(label_key, labels) if key in used], name)
        for name, labels in classes.items()
    }


def _suspect_labels(
    suspect: findings.SuspectLabel, recording: Recording, classes: ClassMap
) -> list[str]:
    """What the file itself calls the stretch, which is what its owner will search it for."""
    name, labels = list(classes.items())[suspect.label]
    first, end = np.searchsorted(recording.clock.t_ms, [suspect.start_ms, suspect.end_ms])
    found = [recording.label_names[i] for i in np.unique(recording.labels[first:end]) if i >= 0]
    keys = set(map(label_key, labels))
    return _unless_same([label for label in found if label_key(label) in keys], name)


def _unless_same(labels: list[str], name: str) -> list[str]:
    labels = list(dict.fromkeys(labels))
    return [] if list(map(label_key, labels)) == [label_key(name)] else labels


def render_report(study: CheckedStudy, options: Options) -> str:
    answers, examples = study.answers, study.prepared.dataset.examples
    recordings, classes = study.prepared.recordings, len(study.model.classes)
    names, source = _short_names(recordings), examples.recording[answers.rows]
    by_animal = study.prepared.dataset.split.held_out == "animals"
    groups = [
        (recording.animal_id or str(Path(name).parent)) if by_animal else name
        for name, recording in zip(names, recordings, strict=True)
    ]
    group_names, group = np.unique(groups, return_inverse=True)
    timelines = []
    for index in np.unique(source)[:_MOST_TIMELINES]:
        own = source == index
        times = (examples.start_ms[answers.rows[own]], examples.end_ms[answers.rows[own]])
        drawn = timeline(answers.truth[own], answers.predicted[own], *times)
        timelines.append((names[index], drawn))
    suspects = [
        (one, _suspect_labels(one, recordings[one.recording], study.prepared.classes))
        for one in findings.suspect_labels(answers, examples)
    ]
    fitted = study.fitted
    pairs = zip(fitted.features, fitted.importances.tolist(), strict=True)
    importances = [(feature.name, share) for feature, share in pairs if share]
    return render(
        "training/templates/training.html",
        model=study.model,
        board=options.board,
        costs=dict(zip(COST_TITLES, cost_cells(study.model, options), strict=True)),
        overall=findings.overall(answers),
        classes=findings.for_classes(answers, group[source], classes),
        confusion=answers.counts[0].tolist(),
        group_title="Animal" if by_animal else "Recording",
        groups={
            str(group_names[index]): found
            for index, found in findings.for_animals(answers, group[source], classes).items()
        },
        leaderboard=leaderboard_rows(study, options),
        importances=sorted(importances, key=lambda pair: -pair[1])[:_MOST_IMPORTANCES],
        colour_of=colours(study.model.classes),
        timelines=timelines,
        more_timelines=len(np.unique(source)) - len(timelines),
        slices=SLICES,
        duration=duration,
        suspects=suspects,
        own_labels=_own_labels(recordings, study.prepared.classes),
        conditions_explained=CONDITIONS_EXPLAINED,
        warnings=[_without_folders(warning, recordings) for warning in study.warnings],
        recording_names=names,
        notes=[_without_folders(note, recordings) for note in study.notes],
    )
