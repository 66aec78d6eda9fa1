"""Varying one setting at a time, while the others keep the defaults of `train`."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from collarkit_codegen.errors import CollarError

from ..labels.class_map import ClassMap
from ..labels.ready_maps import classes_to_train
from ..recordings.recording import Recording
from ..web.pages import render
from .comparing import Progress, cross_validate
from .estimators import SHAPES
from .options import Options
from .prepare import Prepared, prepare
from .report import CONDITIONS_EXPLAINED, COST_TITLES, cost_cells
from .scores import macro_f1
from .train import assemble
from .trials import CONDITIONS, Candidate, Steadying

_MOST_TICKS = 6  # more values than this would overlap along a plot's axis


def _windows(options: Options, **changes: Any) -> Options:  # noqa: ANN401
    return replace(options, windows=replace(options.windows, **changes))


@dataclass(frozen=True)
class Setting:
    """Something that a sweep can vary. `apply` returns the options with a value set."""

    title: str
    usual_values: tuple[float, ...]
    apply: Callable[[Options, Any], Options]


SETTINGS = {
    "window": Setting("window, s", (0.5, 1, 2, 4), lambda o, s: _windows(o, window_s=s)),
    "step": Setting("step, s", (0.25, 0.5, 1, 2), lambda o, s: _windows(o, step_s=s)),
    "group_size": Setting(
        "group size, ± %",
        (5, 20, 50),
        lambda o, n: _windows(o, group_size_percent=(100 - n, 100 + n)),
    ),
    "class_target": Setting(
        "class target",
        (100, 500, 2500),
        lambda o, n: replace(o, balance=replace(o.balance, target=n)),
    ),
    "max_features": Setting(
        "features", (4, 8, 16, 32, 64), lambda o, n: replace(o, most_features=n)
    ),
}


@dataclass(frozen=True)
class Point:
    """The result for one value of one setting."""

    setting: str
    value: float
    scores: dict[str, float]  # macro F1, by condition
    kept: float | None  # the share of labelled windows that are within the group-size bounds
    costs: tuple[str, ...]
    failure: str | None = None


@dataclass(frozen=True)
class Sweep:
    points: list[Point]
    description: str
    notes: list[str]


def run_sweep(
    recordings: list[Recording],
    classes: ClassMap | None,
    options: Options,
    values: dict[str, tuple[float, ...]],
    progress: Progress = lambda *_: None,
) -> Sweep:
    options = replace(options, feature_sets=options.feature_sets or ("context",))
    classes = classes_to_train(classes, recordings)
    notes: list[str] = []
    usual = prepare(recordings, classes, options, notes)
    trials = [(name, value) for name, own in values.items() for value in sorted(set(own))]
    points = []
    for name, value in trials:
        changed = SETTINGS[name].apply(options, value)
        try:
            same = changed.windows == options.windows
            prepared = usual if same else prepare(recordings, classes, changed, [])
            points.append(_point(name, value, prepared, changed))
        except CollarError as error:
            points.append(Point(name, value, {}, None, (), str(error)))
        progress(len(points), len(trials))
    split = usual.dataset.split
    description = (
        f"Macro F1 of {options.kind or 'lightgbm'} on {usual.recipes[0]} features, on held-out "
        f"{split.held_out}{', which is optimistic' * split.optimistic}. Windows outside the "
        "group-size bounds are scored too, because a board has to label them."
    )
    return Sweep(points, description, notes)


def _point(name: str, value: float, prepared: Prepared, options: Options) -> Point:
    budget = replace(prepared.dataset.budget, most_features=options.most_features)
    dataset = replace(prepared.dataset, budget=budget, balance=options.balance)
    kind = options.kind or "lightgbm"
    [trial] = cross_validate(dataset, [Candidate(kind, SHAPES[kind][0], prepared.recipes[0])])
    if isinstance(trial, CollarError):
        raise trial
    fits, folds = trial.fits, range(dataset.split.count)
    counts = np.sum([dataset.confusions(fits[n], n, out_of_bounds=True)[0] for n in folds], axis=0)
    scores = dict(zip(CONDITIONS, macro_f1(counts).round(4).tolist(), strict=True))
    costs = cost_cells(assemble(prepared, kind, fits[0], Steadying()), options)
    return Point(name, value, scores, round(float(dataset.examples.in_bounds.mean()), 4), costs)


def sweep_rows(sweep: Sweep) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("setting", "value", *CONDITIONS, "windows kept", *COST_TITLES)]
    for point in sweep.points:
        figures = [f"{score:.3f}" for score in point.scores.values()]
        cells = (
            [*figures, f"{point.kept:.1%}", *point.costs] if figures else ["-"] * (len(rows[0]) - 2)
        )
        rows.append((SETTINGS[point.setting].title, f"{point.value:g}", *cells))
    return rows


def failures(sweep: Sweep) -> list[str]:
    failed = (point for point in sweep.points if point.failure)
    return [f"{SETTINGS[p.setting].title} {p.value:g} was not tried. {p.failure}" for p in failed]


def _plots(sweep: Sweep) -> dict[str, str]:
    """A plot for each setting, all on one scale. Each fits a phone, and the page arranges them."""
    scored = [point for point in sweep.points if point.scores]
    scores = [score for point in scored for score in point.scores.values()]
    limits = (min(scores, default=0) - 0.01, max(scores, default=1) + 0.01)
    return {
        SETTINGS[name].title: _plot([point for point in scored if point.setting == name], limits)
        for name in dict.fromkeys(point.setting for point in scored)
    }


def _plot(points: list[Point], limits: tuple[float, float]) -> str:
    """One setting's scores, as a PNG image in a `data:` URL."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(3.1, 2.6), layout="constrained")
    panel = figure.subplots()
    values = [f"{point.value:g}" for point in points]
    for condition, style in zip(CONDITIONS, ("o-", "x--", "s:"), strict=True):
        panel.plot(values, [point.scores[condition] for point in points], style, label=condition)
    panel.set(xlabel=SETTINGS[points[0].setting].title, ylabel="macro F1", ylim=limits)
    panel.set_xticks(values[:: -(-len(values) // _MOST_TICKS)])
    panel.grid(alpha=0.3)
    spacing = {"columnspacing": 0.7, "handlelength": 1.2, "handletextpad": 0.3, "borderpad": 0}
    figure.legend(loc="outside upper center", ncols=len(CONDITIONS), frameon=False, **spacing)
    figure.savefig(picture := io.BytesIO(), format="png", dpi=220)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()


def render_sweep(sweep: Sweep) -> str:
    return render(
        "training/templates/sweep.html",
        description=sweep.description,
        rows=sweep_rows(sweep),
        plots=_plots(sweep),
        conditions_explained=CONDITIONS_EXPLAINED,
        notes=[*sweep.notes, *failures(sweep)],
    )
