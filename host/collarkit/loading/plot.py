"""Plotting recordings: the signal, with its labels above it and its gaps shaded."""

import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import new_file
from collarkit_codegen.spec.operations import AXES

from ..labels.samples import spans_of
from ..recordings.envelope import envelope
from ..recordings.recording import Recording
from ..recordings.table import TextColumn

_PIXEL_COLUMNS = 2400
_MAX_ANIMALS = 12
_MAX_LABELS = 40
_AXIS_COLOURS = ("#d55e00", "#009e73", "#0072b2")


def plot_recordings(recordings: list[Recording], path: Path) -> None:
    if len(recordings) > _MAX_ANIMALS:
        raise CollarError(f"A plot takes up to {_MAX_ANIMALS} animals. Choose one with --animal.")
    heights = [1.2 + 0.7 * r.axes + 0.2 * len(_lanes(r)) for r in recordings]
    with rc_context({"text.parse_math": False}), warnings.catch_warnings():
        # A character missing from the font is drawn as a box.
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((12, sum(heights)), dpi=120, layout="constrained")
        parts = figure.subfigures(len(recordings), squeeze=False, height_ratios=heights)
        for part, recording in zip(parts[:, 0], recordings, strict=True):
            _draw(part, recording)
        with new_file(path) as draft:
            figure.savefig(draft)


def _lanes(recording: Recording) -> list[str]:
    """The label and event names to draw, each of which gets a row of its own."""
    names = [*recording.label_names, *sorted(mark.label for mark in recording.marks)]
    return list(dict.fromkeys(names))[:_MAX_LABELS]


def _draw(figure: SubFigure, recording: Recording) -> None:
    t_ms, runs = recording.clock.t_ms, recording.clock.runs
    end_ms = t_ms[-1] + recording.clock.period_ms
    unit, unit_ms = next(
        pair
        for pair in (("hours", 3.6e6), ("minutes", 6e4), ("seconds", 1e3), ("seconds", 0))
        if end_ms > 5 * pair[1]
    )
    unit_ms = unit_ms or 1e3
    lanes = _lanes(recording)
    ratios = [0.3 + 0.2 * len(lanes), *[2] * (recording.axes // 3)]
    top, *panels = figure.subplots(len(ratios), sharex=True, height_ratios=ratios)
    _draw_labels(top, recording, lanes, unit_ms)

    edges_ms = np.linspace(0, end_ms, _PIXEL_COLUMNS + 1)
    low, high = envelope(t_ms, recording.values, edges_ms)
    filled = ~np.isnan(low[:, 0])
    x_ms = np.repeat(edges_ms[:-1][filled], 2)
    values = np.stack([low[filled], high[filled]], axis=1).reshape(len(x_ms), -1)
    gaps_ms = np.array([(t_ms[a.stop - 1], t_ms[b.start]) for a, b in pairwise(runs)]).reshape(
        -1, 2
    )
    # A NaN at each gap breaks the line there.
    breaks = np.searchsorted(x_ms, gaps_ms[:, 0], side="right")
    x_ms, values = np.insert(x_ms, breaks, np.nan), np.insert(values, breaks, np.nan, axis=0)
    gaps = [(start / unit_ms, (end - start) / unit_ms) for start, end in gaps_ms]
    for first, panel, title in zip((0, 3), panels, ("g", "deg/s"), strict=False):
        for axis, colour in enumerate(_AXIS_COLOURS, first):
            panel.plot(x_ms / unit_ms, values[:, axis], colour, lw=0.6, alpha=0.8, label=AXES[axis])
        if gaps:
            across = panel.get_xaxis_transform()
            panel.broken_barh(gaps, (0, 1), transform=across, color="0.85", lw=0.5, label="gap")
        panel.set_ylabel(title)
        for line in panel.legend(
            loc="upper left", bbox_to_anchor=(1, 1), frameon=False
        ).get_lines():
            line.set_linewidth(2)
    start = recording.origin.describe()
    panels[-1].set_xlabel(f"{unit} from {start or 'the first sample'}")
    panels[-1].set_xlim(0, end_ms / unit_ms)
    top.set_title(" ".join(filter(None, [recording.path.name, recording.animal_id])), loc="left")


def _draw_labels(panel: Axes, recording: Recording, lanes: list[str], unit_ms: float) -> None:
    spans = spans_of(TextColumn(recording.label_names, recording.labels), recording.clock)
    for lane, name in enumerate(lanes):
        colour = colormaps["tab10"](lane % 10)
        marks = [mark for mark in recording.marks if mark.label == name]
        bars = [span for span in spans if span.label == name] or marks
        panel.broken_barh(
            [(bar.start_ms / unit_ms, (bar.end_ms - bar.start_ms) / unit_ms) for bar in bars],
            (lane - 0.4, 0.8),
            facecolor=colour,
        )
        points = [mark.start_ms / unit_ms for mark in marks if mark.start_ms == mark.end_ms]
        panel.plot(points, [lane] * len(points), "d", color=colour, ms=5)
    panel.set_yticks(range(len(lanes) or 1), [name[:30] for name in lanes] or ["no labels"])
    panel.set_ylim(max(len(lanes), 1) - 0.5, -0.5)
