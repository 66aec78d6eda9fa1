"""Predicting labels and events for a recording, exactly as a board would."""

import numpy as np
import pandas as pd

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.catalogue import GATE
from collarkit_codegen.spec.model import Model

from ..arrays import Ints, Mask
from ..features.windows import Windows, cut_runs, too_short
from ..recordings.recording import Recording
from ..recordings.resample import Run, resample
from .decide import class_scores, decide, later_rows, smooth
from .events import Jolts, count_impulses, slowed
from .rules import apply_rules

_SLOWEST_SHARE = 0.7  # a recording must have at least this share of the rate that training saw


def classify(
    model: Model, features: Ints, after_gap: Mask, *, settled: bool = False
) -> tuple[Ints, Ints]:
    """Each window's class before the rules, and its confidence in thousandths.

    These are what a board knows as each window ends. With `settled`, they are the steadier ones
    that it counts in its minutes, if the model has those.
    """
    scores = class_scores(model.body, features)
    if settled and model.settling:
        scores = smooth(scores, after_gap, model.settling.smoothing, evenly=True)
    else:
        scores = smooth(scores, after_gap, model.smoothing)
    classes, confidence = decide(scores, model.confidence)
    if model.gate_mg is not None:
        quiet = features[:, model.features.index(GATE)] <= model.gate_mg
        classes[quiet], confidence[quiet] = 0, 1000
    return classes, confidence


def _described(model: Model, after_gap: Mask) -> Ints:
    """For each window, the row of the settled answer that describes it."""
    return later_rows(after_gap, model.settling.wait_windows if model.settling else 0)


def final_classes(model: Model, windows: Windows) -> Ints:
    """The classes behind `predict`'s labels, before the rules."""
    classes, _ = classify(model, windows.features, windows.after_gap, settled=True)
    return classes[_described(model, windows.after_gap)]


def model_runs(model: Model, recording: Recording) -> list[Run]:
    """Resampled through the sensor's rate, as on a board."""
    runs = resample(recording, model.sensor)
    return [Run(slowed(run.samples, model.ratio), run.t_ms[:: model.ratio]) for run in runs]


def model_windows(model: Model, recording: Recording) -> Windows:
    runs = model_runs(model, recording)
    return cut_runs(recording, runs, model.sampling, model.inputs, model.gate_mg)


def _labelled_windows(
    model: Model, recording: Recording, runs: list[Run], *, wait: bool
) -> tuple[Windows, Ints, Ints]:
    """The windows, with each one's label and confidence after the rules."""
    windows = cut_runs(recording, runs, model.sampling, model.inputs, model.gate_mg)
    answers = classify(model, windows.features, windows.after_gap, settled=wait)
    samples = [run.samples for run in runs]
    labels, confidence = apply_rules(model, *answers, windows.after_gap, samples)
    rows = _described(model, windows.after_gap) if wait else slice(None)
    return windows, labels[rows], confidence[rows]


def check_axes(model: Model, recording: Recording) -> None:
    if recording.axes < model.sensor.axes:
        raise CollarError(
            f"The model reads a gyroscope, and {recording.path} has no gx, gy and gz. Use a "
            "recording that has them, or train with --no-gyro."
        )


def check_suits(model: Model, recording: Recording) -> None:
    """Raises an error unless the recording has the axes, units and rate that the model needs."""
    check_axes(model, recording)
    recording.check_units()
    seen_hz = min(model.sampling.rate_hz, model.training.slowest_rate_hz if model.training else 1e9)
    if recording.clock.rate_hz < _SLOWEST_SHARE * seen_hz:
        raise CollarError(
            f"{recording.path} is at {recording.clock.rate_hz:.3g} Hz, too slow to show the "
            f"movement that the model learned at {seen_hz:.3g} Hz. Record faster, or train with a "
            "lower --model-rate."
        )
    for other in model.beside:
        check_suits(other, recording)


def predict(model: Model, recording: Recording, *, wait: bool = True) -> pd.DataFrame:
    """A row for each window: start_ms, end_ms, label, confidence, flag.

    The labels are those that a board counts in its minutes or, without `wait`, shows at once.
    """
    check_suits(model, recording)
    runs = model_runs(model, recording)
    windows, labels, confidence = _labelled_windows(model, recording, runs, wait=wait)
    if not len(windows):
        raise too_short(recording.path, model.sampling)
    return pd.DataFrame(
        {
            "start_ms": windows.start_ms,
            "end_ms": windows.end_ms,
            "label": np.array(model.labels)[labels],
            "confidence": confidence / 1000,
            "flag": np.where(windows.in_bounds, "", "possibly_inaccurate"),
        }
    )


def predict_events(model: Model, recording: Recording) -> pd.DataFrame:
    """A row for each event that the board would count: start_ms, end_ms, event, confidence.

    An event that is counted in bouts has the times of the bout's first window.
    """
    if not model.event_names:
        raise CollarError("That model counts no events. Train it with --event or --count.")
    check_suits(model, recording)
    rows: list[tuple[int, int, str, float]] = []
    for own in (model, *model.beside):
        if not own.events:
            continue
        runs = model_runs(own, recording)
        windows, labels, confidence = _labelled_windows(own, recording, runs, wait=False)
        jolts = Jolts.of([run.samples for run in runs], own.sampling)
        for name in own.events:
            counted = count_impulses(jolts, labels == own.labels.index(name), own.impulses_of(name))
            at = counted.windows[counted.begins]
            spans_ms = np.column_stack([windows.start_ms[at], windows.end_ms[at]])
            if name in own.impulses:
                spans_ms = np.rint(counted.spans_ms(windows.start_ms)).astype(np.int64)
            rows += [
                (start_ms, end_ms, name, thousandths / 1000)
                for (start_ms, end_ms), thousandths in zip(spans_ms, confidence[at], strict=True)
            ]
    return pd.DataFrame(sorted(rows), columns=["start_ms", "end_ms", "event", "confidence"])
