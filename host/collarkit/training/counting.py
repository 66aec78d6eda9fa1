"""Counting the classes of an activity model that `--count` names, such as jumps."""

import numpy as np

from collarkit_codegen.spec.model import Impulses

from ..arrays import Ints, Mask
from ..inference.events import Jolts, count_impulses
from .event_labels import APART_MS, matches, near, spans_of
from .impulses import Evidence, choose_impulses
from .prepare import Prepared


def _evidence(prepared: Prepared, name: str, rows: Ints) -> Evidence:
    """These rows of the examples, with the class's labelled events that they reach."""
    examples, recordings = prepared.dataset.examples, prepared.recordings
    runs = [run.samples for run in examples.runs]
    whole = Jolts.of(runs, prepared.dataset.budget.sampling)
    run = examples.run[rows]
    firsts = np.cumsum([0, *map(len, runs)])[run] + examples.first_sample[rows]
    offsets_ms = np.cumsum([0, *(round(one.clock.t_ms[-1]) + APART_MS for one in recordings)])
    # A name that only a rule gives has no labels of its own.
    labels = prepared.classes.get(name, [])
    events = np.vstack([spans_of(one, labels) + offsets_ms[n] for n, one in enumerate(recordings)])
    start_ms, end_ms = (
        own[rows] + offsets_ms[examples.recording[rows]]
        for own in (examples.start_ms, examples.end_ms)
    )
    first, stop = near(start_ms, end_ms, events)
    jolts = Jolts(whole.sampling, whole.sizes_mg, firsts, run)
    return Evidence(jolts, start_ms, events[stop > first])


def class_impulses(prepared: Prepared) -> dict[str, Impulses]:
    """How to count each class, judged on the windows that are labelled as it."""
    classes, names = prepared.dataset.examples.classes, list(prepared.classes)
    return {
        name: choose_impulses(
            _evidence(prepared, name, np.arange(len(classes))), np.array(names)[classes] == name
        )
        for name in prepared.events
    }


def held_out_counts(
    prepared: Prepared, name: str, impulses: Impulses, rows: Ints, flagged: Mask
) -> tuple[int, int, int]:
    """In these rows, how many events are labelled, matched one to one, and counted in all."""
    evidence = _evidence(prepared, name, rows)
    counted = count_impulses(evidence.jolts, flagged, impulses).spans_ms(evidence.start_ms)
    return len(evidence.events), matches(counted, evidence.events), len(counted)
