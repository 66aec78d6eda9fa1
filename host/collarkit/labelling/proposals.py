"""A model's answers as stretches of time and points, for a person to accept or correct."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.model import Model

from ..inference.predict import predict, predict_events
from ..recordings.label_names import tidy_label
from ..recordings.recording import Recording

_SURE = 0.75  # a stretch is cut where it crosses this, so that doubt is not averaged away


@dataclass(frozen=True)
class Proposal:
    start_ms: float
    end_ms: float
    label: str
    confidence: float


def _only_detects(model: Model) -> bool:
    """Its other class is the absence of its event, and no behaviour."""
    return model.gate_mg is not None and bool(model.events)


def names_proposed(model: Model) -> dict[str, bool]:
    """Each name, and whether it is an event's."""
    own = model.events if _only_detects(model) else model.classes
    beside = {name: True for other in model.beside for name in other.events}
    return dict.fromkeys(own, _only_detects(model)) | beside


def propose_labels(model: Model, recording: Recording) -> list[Proposal]:
    proposals = [] if _only_detects(model) else _stretches(model, recording)
    if any((names := names_proposed(model)).values()):
        counted = predict_events(model, recording).itertuples(index=False)
        for start_ms, end_ms, name, confidence in counted:
            if names.get(label := tidy_label(name)):
                at_ms = _sharpest_ms(recording, start_ms, end_ms)
                proposals.append(Proposal(at_ms, at_ms, label, float(confidence)))
    return proposals


def _sharpest_ms(recording: Recording, start_ms: float, end_ms: float) -> float:
    first, end = np.searchsorted(recording.clock.t_ms, [start_ms, end_ms])
    jolts = np.linalg.norm(np.diff(recording.values[first:end, :3], axis=0), axis=1)
    return float(recording.clock.t_ms[first + np.append([0], jolts).argmax()])


def _stretches(model: Model, recording: Recording) -> list[Proposal]:
    # A rule's word, such as `resting` for a long `still`, is nothing that training learns.
    windows = predict(model.model_copy(update={"rules": []}), recording)
    starts_ms, ends_ms = windows["start_ms"].to_numpy(float), windows["end_ms"].to_numpy(float)
    labels, confidence = windows["label"].to_numpy(), windows["confidence"].to_numpy()
    # Overlapping windows share out their time; at a gap, each keeps its own end.
    joined = starts_ms[1:] <= ends_ms[:-1] + 1
    between_ms = (starts_ms[1:] + ends_ms[:-1]) / 2
    starts_ms = np.append(starts_ms[0], np.where(joined, between_ms, starts_ms[1:]))
    ends_ms = np.append(np.where(joined, between_ms, ends_ms[:-1]), ends_ms[-1])
    changes = ~joined | (labels[1:] != labels[:-1]) | np.diff(confidence >= _SURE)
    firsts = np.append(0, np.flatnonzero(changes) + 1)
    return [
        Proposal(
            float(starts_ms[first]),
            float(ends_ms[end - 1]),
            tidy_label(labels[first]),
            round(float(confidence[first:end].mean()), 3),
        )
        for first, end in zip(firsts, [*firsts[1:], len(labels)], strict=True)
    ]
