"""The answers that an exported library's self-test expects."""

from collections import Counter
from collections.abc import Hashable

from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.library.trials import Known, Trial, candidate_trials

from ..arrays import Ints
from ..inference.events import checks
from .compare import expected_rows

_TRIALS = 16


def known_answers(model: Model) -> list[Known]:
    """Chooses trials one at a time, each as unlike those before it as it can be."""
    traits: dict[Known, set[Hashable]] = {}
    for trial in candidate_trials():
        rows = expected_rows(model, trial.samples(model))
        label, confidence = rows[-1, -2:].tolist()
        traits[Known(trial, label, confidence, int(checks(rows)[-1]))] = _traits(model, trial, rows)
    chosen: list[Known] = []
    seen: Counter[Hashable] = Counter()
    for _ in range(_TRIALS):
        best = max(traits, key=lambda one: sum(4.0 ** -seen[trait] for trait in traits[one]))
        seen.update(traits.pop(best))
        chosen.append(best)
    return chosen


def _traits(model: Model, trial: Trial, rows: Ints) -> set[Hashable]:
    """What a trial exercises: its size and speed, the labels that it gives, and its events."""
    traits: set[Hashable] = {("gain", trial.gains[1]), ("stride", trial.stride)}
    traits |= {("label", label) for label in rows[:, -2].tolist()}
    for event in model.event_names:
        count = rows[-1, model.outputs.index(f"the count of {event}")]
        traits.add(("event", event, min(int(count), 3)))
    if model.settling:
        traits.add(("settles otherwise", bool((rows[:, -3] != rows[:, -2]).any())))
    return traits
