"""The training report's figures: overall, for each class and animal, and the doubtful labels.

All of them come from held-out predictions.
"""

from dataclasses import dataclass

import numpy as np
from sklearn import metrics

from ..arrays import Floats, Ints
from .examples import Examples
from .held_out import Answers
from .scores import confusion, macro_f1

_DAY_MINUTES = 1440
_MOST_SUSPECTS = 10


def overall(answers: Answers) -> dict[str, float]:
    """The headline metrics. AUC, recall, precision and F1 are macro averages over the classes."""
    truth, predicted = answers.truth, answers.predicted
    present = np.unique(truth)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, predicted, labels=present, average="macro", zero_division=0
    )
    areas = [metrics.roc_auc_score(truth == c, answers.probabilities[:, c]) for c in present]
    return {
        "Accuracy": float((truth == predicted).mean()),
        "AUC": float(np.mean(areas)),
        "Recall": recall,
        "Precision": precision,
        "F1": f1,
        "Kappa": metrics.cohen_kappa_score(truth, predicted),
        "MCC": metrics.matthews_corrcoef(truth, predicted),
    }


@dataclass(frozen=True)
class ClassFinding:
    """One class's mean confidence, and how far off a diary's daily total for it would be."""

    confidence: float | None
    when_right: float | None
    when_wrong: float | None
    true_minutes: float  # in a day with the same mix of classes as the recordings
    error_minutes: float
    worst_error_minutes: float  # for the animal whose error is largest


def for_classes(answers: Answers, animal: Ints, classes: int) -> list[ClassFinding]:
    def mean(values: Floats) -> float | None:
        return float(values.mean()) if len(values) else None

    def minutes(labels: Ints) -> Floats:
        return np.bincount(labels, minlength=classes) * _DAY_MINUTES / len(labels)

    truth, predicted = answers.truth, answers.predicted
    errors = np.array(
        [minutes(predicted[animal == a]) - minutes(truth[animal == a]) for a in np.unique(animal)]
    )
    true_minutes, error = minutes(truth), minutes(predicted) - minutes(truth)
    return [
        ClassFinding(
            confidence=mean(answers.confidence[truth == c]),
            when_right=mean(answers.confidence[(truth == c) & (predicted == c)]),
            when_wrong=mean(answers.confidence[(truth == c) & (predicted != c)]),
            true_minutes=true_minutes[c],
            error_minutes=error[c],
            worst_error_minutes=max(errors[:, c], key=abs),
        )
        for c in range(classes)
    ]


def for_animals(
    answers: Answers, animal: Ints, classes: int
) -> dict[int, tuple[int, float, float]]:
    """Each animal's number of windows, macro F1 and accuracy."""
    found = {}
    for one in np.unique(animal):
        counts = confusion(answers.truth[animal == one], answers.predicted[animal == one], classes)
        found[int(one)] = (
            int(counts.sum()),
            float(macro_f1(counts)),
            float(counts.trace() / counts.sum()),
        )
    return found


@dataclass(frozen=True)
class SuspectLabel:
    """A labelled stretch that the model took for another class."""

    recording: int
    start_ms: int
    end_ms: int
    label: int
    predicted: int
    probability: float  # the mean that the model gave to its own prediction


def suspect_labels(answers: Answers, examples: Examples) -> list[SuspectLabel]:
    """The stretches most likely to be mislabelled, with the most confident and longest first.

    In each, a model that was not trained on the stretch predicted one other class throughout.
    """
    rows, truth, predicted = answers.rows, answers.truth, answers.predicted
    breaks = (np.diff(truth) != 0) | (np.diff(predicted) != 0) | (np.diff(examples.run[rows]) != 0)
    breaks |= examples.start_ms[rows[1:]] > examples.end_ms[rows[:-1]]
    edges = np.array([0, *(np.flatnonzero(breaks) + 1), len(rows)])
    starts, lengths, every = edges[:-1], np.diff(edges), np.arange(len(rows))
    of_prediction, of_label = (
        np.add.reduceat(answers.probabilities[every, c], starts) / lengths
        for c in (predicted, truth)
    )
    weight = np.where(
        truth[starts] == predicted[starts], 0, (of_prediction - of_label) * np.sqrt(lengths)
    )
    return [
        SuspectLabel(
            recording=int(examples.recording[rows[starts[i]]]),
            start_ms=int(examples.start_ms[rows[starts[i]]]),
            end_ms=int(examples.end_ms[rows[edges[i + 1] - 1]]),
            label=int(truth[starts[i]]),
            predicted=int(predicted[starts[i]]),
            probability=float(of_prediction[i]),
        )
        for i in np.argsort(-weight, kind="stable")[:_MOST_SUSPECTS]
        if weight[i] > 0
    ]
