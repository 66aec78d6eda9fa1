"""From recordings to all that trials need: the sampling, the windows, their folds and copies."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.catalogue import Feature, axes_needed, band_notes, feature_set
from collarkit_codegen.spec.model import Rule, Sampling

from ..features.settings import candidate_rates, make_sampling
from ..labels.class_map import ClassMap, check_names, one_class_each, without_non_behaviours
from ..recordings.recording import Recording
from .classes import fold_rare, keep_learnable
from .copies import make_copies
from .examples import check_labelled, gather, inseparable, labels_in, listed
from .leaderboard import reads_posture
from .memory_budget import MemoryBudget
from .options import Options
from .rules import make_rules
from .splits import choose_split
from .trials import Dataset, Recipe

# The first is the one to beat.
_SETS_TO_TRY = (("context",), ("gravity",), ("context", "posture"), ("context", "axes"))
# Behaviours show well at this rate, and a board then does a quarter of the work that 104 Hz takes.
_ENOUGH_HZ, _ENOUGH_SAMPLES = 26, 52
_FEATURES_WORTH_HAVING = 50


@dataclass(frozen=True)
class Prepared:
    recordings: list[Recording]
    classes: ClassMap
    rules: list[Rule]
    events: list[str]
    recipes: list[Recipe]
    dataset: Dataset


def prepare(
    recordings: list[Recording], classes: ClassMap | None, options: Options, notes: list[str]
) -> Prepared:
    """Adds to `notes` whatever was left out or assumed."""
    recordings = usable(recordings, notes)
    classes = classes or one_class_each(name for r in recordings for name in r.label_names)
    classes = without_non_behaviours(classes)
    check_names(list(classes), counted=not options.fold_rare)
    recipes = _recipes(options, uses_gyro(recordings, options.gyro, notes))
    features = list(dict.fromkeys(feature for recipe in recipes for feature in recipe.features))
    sampling = _sampling(recordings, options, features, len(classes), notes)
    examples = gather(recordings, classes, sampling, features, notes)
    if options.fold_rare:
        examples, classes = fold_rare(examples, classes, sampling, notes)
    examples, classes = keep_learnable(examples, classes, sampling, notes)
    if not np.ptp(examples.features, axis=0).any():
        raise inseparable()
    names = list(classes)
    check_names(names)
    rules, events = make_rules(options.rules, names, sampling)

    split = choose_split(examples, [recording.animal for recording in recordings])
    if lone := [names[label] for label in split.lone_classes]:
        notes.append(f"Only one animal shows {listed(lone)}, which scores 0 when it is held out.")
    labels = names + [rule.becomes for rule in rules] + events
    budget = MemoryBudget(
        options.board,
        sampling,
        labels,
        len(rules),
        len(events),
        options.compiler,
        options.most_features,
    )
    copies = make_copies(examples, split.fold, sampling, features)
    dataset = Dataset(features, examples, *copies, split, len(names), budget, options.balance)
    return Prepared(recordings, classes, rules, events, recipes, dataset)


def usable(recordings: list[Recording], notes: list[str]) -> list[Recording]:
    check_labelled(recordings)
    unique: dict[str, Recording] = {}
    for recording in recordings:
        if not labels_in(recording):
            notes.append(f"Left out, as it has no labels: {recording.title}")
            continue
        recording.check_units()
        # A copy would be scored against itself.
        if (first := unique.setdefault(recording.fingerprint, recording)) is not recording:
            notes.append(
                f"Left out, as it has the same samples as {first.title}: {recording.title}"
            )
    return list(unique.values())


def uses_gyro(recordings: list[Recording], wanted: bool, notes: list[str]) -> bool:
    without = [recording.path for recording in recordings if recording.axes < 6]
    if wanted and 0 < len(without) < len(recordings):
        notes.append(f"The gyroscope is not used, since {without[0]} has none.")
    return wanted and not without


def _recipes(options: Options, gyro: bool) -> list[Recipe]:
    recipes = []
    for sets in [options.feature_sets] if options.feature_sets else _SETS_TO_TRY:
        plain = Recipe(sets, tuple(feature_set(*sets, gyro=gyro)))
        if reads_posture(plain):
            recipes.append(Recipe(sets, plain.features, turns=True))
        if options.feature_sets or not reads_posture(plain):
            recipes.append(plain)
    return recipes


def _sampling(
    recordings: list[Recording],
    options: Options,
    features: list[Feature],
    classes: int,
    notes: list[str],
) -> Sampling:
    board, settings = options.board, options.windows
    rates = candidate_rates(recordings, settings)
    fastest_hz = max(_ENOUGH_HZ, _ENOUGH_SAMPLES / settings.window_s, rates[-1])
    some = features[: options.most_features or _FEATURES_WORTH_HAVING]
    for rate_hz in (rate for rate in rates if rate <= fastest_hz):
        sampling = make_sampling(recordings, settings, rate_hz, axes_needed(features))
        needed_bytes = sizing.pipeline_ram_bytes(board, sampling, some, classes)
        if needed_bytes <= board.model_ram_bytes:
            break
    sizing.check_rate(board, sampling.rate_hz)
    sizing.check_ram(board, sampling, needed_bytes)
    note_rate(recordings, sampling, features, notes)
    return sampling


def note_rate(
    recordings: list[Recording], sampling: Sampling, features: list[Feature], notes: list[str]
) -> None:
    slowest = min(recordings, key=lambda recording: recording.clock.rate_hz)
    if sampling.rate_hz > 1.05 * slowest.clock.rate_hz:
        notes.append(
            f"{slowest.path} is at {slowest.clock.rate_hz:.3g} Hz, so a board at "
            f"{sampling.rate_hz} Hz will sense quick movement that training never saw."
        )
    notes += band_notes(features, min(sampling.rate_hz, slowest.clock.rate_hz))
