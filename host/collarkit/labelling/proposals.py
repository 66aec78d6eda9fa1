"""Turning a model's predictions into proposed labels, for a person to accept or correct."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.model import Model

from ..inference.predict import predict, predict_events
from ..recordings.label_names import tidy_label
from ..recordings.recording import Recording

# A proposed span is split where the confidence crosses this threshold. Otherwise its mean
# confidence would hide the doubtful part.
_CONFIDENT = 0.75


@dataclass(frozen=True)
class Proposal:
    """A span or a point that the model suggests. It is not a label until it is accepted."""

    start_ms: float
    end_ms: float
    label: str
    confidence: float


def _is_event_model(model: Model) -> bool:
    """Whether the model only detects an event. Its other class just means "no event"."""
    return model.gate_mg is not None and bool(model.events)


def names_proposed(model: Model) -> dict[str, bool]:
    """Maps each label that the model can propose to whether it is an event."""
    own = model.events if _is_event_model(model) else model.classes
    beside = {name: True for other in model.beside for name in other.events}
    return dict.fromkeys(own, _is_event_model(model)) | beside


def propose_labels(model: Model, recording: Recording) -> list[Proposal]:
    proposals = [] if _is_event_model(model) else _propose_spans(model, recording)
    if any((names := names_proposed(model)).values()):
        counted = predict_events(model, recording).itertuples(index=False)
        for start_ms, end_ms, name, confidence in counted:
            if names.get(label := tidy_label(name)):
                at_ms = _sharpest_ms(recording, start_ms, end_ms)
                proposals.append(Proposal(at_ms, at_ms, label, float(confidence)))
    return proposals


def _sharpest_ms(recording: Recording, start_ms: float, end_ms: float) -> float:
    """When the acceleration changes most between two samples, within the given times."""
    first, end = np.searchsorted(recording.clock.t_ms, [start_ms, end_ms + 1])
    jolts = np.linalg.norm(np.diff(recording.values[first:end, :3], axis=0), axis=1)
    return float(recording.clock.t_ms[first + np.append([0], jolts).argmax()])


def _propose_spans(model: Model, recording: Recording) -> list[Proposal]:
    # Turn the rules off. The names that they report, such as `resting` for a long `still`, are not
    # classes that training learns.
    windows = predict(model.model_copy(update={"rules": []}), recording)
    starts_ms, ends_ms = windows["start_ms"].to_numpy(float), windows["end_ms"].to_numpy(float)
    labels, confidence = windows["label"].to_numpy(), windows["confidence"].to_numpy()
    # Split the overlap of neighbouring windows at its middle. Beside a gap, a window keeps its
    # edge.
    joined = starts_ms[1:] <= ends_ms[:-1] + 1
    between_ms = (starts_ms[1:] + ends_ms[:-1]) / 2
    starts_ms = np.append(starts_ms[0], np.where(joined, between_ms, starts_ms[1:]))
    ends_ms = np.append(np.where(joined, between_ms, ends_ms[:-1]), ends_ms[-1])
    changes = ~joined | (labels[1:] != labels[:-1]) | np.diff(confidence >= _CONFIDENT)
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
