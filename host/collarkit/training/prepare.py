"""Preparing recordings for cross-validation: the rate, windows, folds and augmented copies."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.catalogue import Feature, axes_needed, feature_set
from collarkit_codegen.spec.choices import RATES_HZ
from collarkit_codegen.spec.model import Rule, Sampling, Stillness

from ..labels.class_map import ClassMap, check_names, one_class_each, without_non_behaviours
from ..loading.failures import check_each
from ..recordings.recording import Recording
from .classes import keep_learnable, merge_rare
from .copies import make_copies
from .duplicates import without_duplicates
from .examples import check_labelled, gather, inseparable, labels_in, listed
from .leaderboard import can_judge_posture, reads_posture
from .memory_budget import MemoryBudget
from .options import Options
from .rules import make_rules
from .sampling import choose_sampling, note_rate
from .splits import ByClass, animal_numbers, choose_split
from .trials import Dataset, Recipe

# The first is the baseline, which wins unless another clearly beats it.
_DIRECTION, _EACH_AXIS = ("context", "posture"), ("context", "posture", "axes")
_SETS_TO_TRY = (("context",), ("gravity",), _DIRECTION, _EACH_AXIS)
# Behaviours show well at 26 Hz, where a board does a quarter of the work that 104 Hz takes. A
# faster rate is used only for a short window, to bring it up to this many samples.
_ENOUGH_HZ, _ENOUGH_SAMPLES = 26, 52
_USUAL_FEATURE_COUNT = 50  # the rate must leave enough RAM for this many features


@dataclass(frozen=True)
class Prepared:
    """The usable recordings and classes, the recipes to try, and the dataset to try them on."""

    recordings: list[Recording]
    classes: ClassMap
    rules: list[Rule]
    stillness: Stillness | None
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
        examples, classes = merge_rare(examples, classes, sampling, notes)
    examples, classes = keep_learnable(examples, classes, sampling, notes)
    if not np.ptp(examples.features, axis=0).any():
        raise inseparable()
    names = list(classes)
    check_names(names)
    rules, events = make_rules(options.rules, names, sampling)

    animals, stratify = [recording.animal for recording in recordings], ByClass(examples.classes)
    split = choose_split(examples, animals, stratify)
    lone = [names[label] for label in stratify.lone_classes(animal_numbers(examples, animals))]
    if lone and split.held_out == "animals":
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
        bool(stillness := options.rules.stillness),
    )
    copies = make_copies(examples, split.fold, sampling, features)
    dataset = Dataset(features, examples, *copies, split, len(names), budget, options.balance)
    if not options.feature_sets:
        # The single axes also show a sensor's calibration, so they need a test that can catch it.
        unwanted = _DIRECTION if can_judge_posture(dataset) else _EACH_AXIS
        recipes = [recipe for recipe in recipes if recipe.sets != unwanted]
    return Prepared(recordings, classes, rules, stillness, events, recipes, dataset)


def usable(recordings: list[Recording], notes: list[str]) -> list[Recording]:
    """The recordings that have labels, without duplicates. Notes each one that is left out."""
    check_labelled(recordings)
    labelled = [recording for recording in recordings if labels_in(recording)]
    notes += [f"Left out, as it has no labels: {r.title}" for r in recordings if not labels_in(r)]
    check_each(labelled, Recording.check_units)
    return without_duplicates(labelled, notes)


def uses_gyro(recordings: list[Recording], wanted: bool, notes: list[str]) -> bool:
    without = [recording.path for recording in recordings if recording.axes < 6]
    if wanted and 0 < len(without) < len(recordings):
        notes.append(f"The gyroscope is not used, since {without[0]} has none.")
    return wanted and not without


def _recipes(options: Options, gyro: bool) -> list[Recipe]:
    recipes = []
    for sets in [options.feature_sets] if options.feature_sets else _SETS_TO_TRY:
        recipes.append(recipe := Recipe(sets, tuple(feature_set(*sets, gyro=gyro))))
        if options.feature_sets and reads_posture(recipe):
            recipes.append(Recipe(sets, recipe.features, turns=False))
    return recipes


def _sampling(
    recordings: list[Recording],
    options: Options,
    features: list[Feature],
    classes: int,
    notes: list[str],
) -> Sampling:
    board, settings = options.board, options.windows
    fastest_hz = max(_ENOUGH_HZ, _ENOUGH_SAMPLES / settings.window_s)
    some = features[: options.most_features or _USUAL_FEATURE_COUNT]
    sampling = choose_sampling(
        recordings,
        settings,
        board,
        axes_needed(features),
        lambda one: sizing.pipeline_ram_bytes(board, one, some, classes),
        rates_hz=[rate for rate in RATES_HZ if rate <= fastest_hz],
    )
    note_rate(recordings, sampling, features, notes)
    return sampling
