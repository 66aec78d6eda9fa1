"""What the host expects of a board, and where a board's answers differ."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.model import Model

from ..arrays import Ints
from ..features.measure import measure
from ..inference.events import Jolts, checks, count_impulses, slowed
from ..inference.predict import classify
from ..inference.rules import apply_rules


def answers(model: Model, features: Ints) -> Ints:
    """The rows expected for features that go straight to the classifier.

    Each has the features, the label and the confidence. Every row is treated as the first window
    after a gap, so smoothing has no effect.
    """
    return np.column_stack([features, *classify(model, features, np.ones(len(features), bool))])


def _answers(model: Model, samples: Ints, features: Ints, *, settled: bool) -> tuple[Ints, Ints]:
    """One run's labels and confidences, after the rules."""
    after_gap = np.arange(len(features)) == 0
    before_rules = classify(model, features, after_gap, settled=settled)
    return apply_rules(model, *before_rules, after_gap, [samples])


def _own_rows(model: Model, samples: Ints) -> Ints:
    """One model's features, label and confidence for each window, without its events."""
    if len(samples) < model.sampling.window_samples:
        return np.empty((0, len(model.features) + 2), np.int64)
    features = measure(samples, model.sampling, model.inputs, model.gate_mg)
    return np.column_stack([features, *_answers(model, samples, features, settled=False)])


def _totals(model: Model, samples: Ints, rows: Ints, event: str) -> tuple[Ints, Ints]:
    """An event's running count, and its running time in samples, after each window."""
    shown = rows[:, -2] == model.labels.index(event)
    counted = count_impulses(Jolts.of([samples], model.sampling), shown, model.impulses_of(event))
    return counted.running(counted.begins), counted.running(counted.time_samples)


def expected_rows(model: Model, samples: Ints) -> Ints:
    """What a board should report for a run of samples at `model.sensor`'s rate.

    Each window of the main model has a row: `model.outputs`, the label after the rules, and the
    confidence.
    """
    rows = _own_rows(model, own_samples := slowed(samples, model.ratio))
    words, times = [], {}
    for event in model.events:
        counts, times[event] = _totals(model, own_samples, rows, event)
        words.append(counts)
    ends = model.sensor.window_samples + model.sensor.step_samples * np.arange(len(rows))
    for other in model.beside:
        own, sampling = _own_rows(other, samples), other.sampling
        # How many windows this event model has completed when each main window ends.
        done = np.maximum((ends - sampling.window_samples) // sampling.step_samples + 1, 0)
        columns = (*_totals(other, samples, own, other.events[0]), checks(own))
        counts, times[other.events[0]], check = (np.append(0, x)[done] for x in columns)
        words += [counts, check]
    words += [times[event] for event in model.timed_events]
    if model.settling:
        words.append(_answers(model, own_samples, rows[:, :-2], settled=True)[0])
    return np.column_stack([rows[:, :-2], *words, rows[:, -2:]])


@dataclass(frozen=True)
class Difference:
    """Where a board's answers for one run differ from the host's."""

    windows: int  # how many differ
    first: int  # the first window that differs
    what: str  # a description of the first difference


def difference(model: Model, expected: Ints, words: Ints) -> Difference | None:
    """Compares a board's output with `expected`. A missing or extra window counts as different."""
    width = expected.shape[1]
    got = words[: len(words) // width * width].reshape(-1, width)
    shared = min(len(got), len(expected))
    wrong = got[:shared] != expected[:shared]
    count = int(wrong.any(axis=1).sum()) + abs(len(got) - len(expected))
    if not count:
        return None
    if not wrong.any():
        what = f"the board gave {len(got)} windows and the host {len(expected)}"
        return Difference(count, min(shared, len(expected) - 1), what)
    row, column = np.argwhere(wrong)[0]
    name = [*model.outputs, "the label", "the confidence"][column]
    what = f"{name} is {got[row, column]} on the board and {expected[row, column]} on the host"
    return Difference(count, int(row), what)
