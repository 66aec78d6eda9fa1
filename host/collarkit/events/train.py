"""Training a detector for one event.

A full-size forest and full-size boosting are cross-validated on capped negatives, and again after
learning from their own false alarms. One that is too big for the board is shrunk. Of those that
fit, the winner is the best at held-out events, which are as rare there as they really are.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.catalogue import FEATURES, GATE, Feature, axes_needed, feature_set
from collarkit_codegen.spec.choices import not_event
from collarkit_codegen.spec.model import HeldOutAnimal, Impulses, Model, Sampling, Training

from ..arrays import Floats, Ints, Mask
from ..features.windows import too_short
from ..labels.class_map import ClassMap, check_names
from ..recordings.recording import Recording
from ..recordings.resample import resample
from ..training.comparing import Progress
from ..training.event_labels import matches, spans_of
from ..training.examples import labels_in, listed
from ..training.fit import with_needed_features
from ..training.held_out import held_out_animals
from ..training.impulses import Evidence, choose_impulses
from ..training.memory_budget import MemoryBudget
from ..training.options import Options
from ..training.prepare import usable, uses_gyro
from ..training.sampling import note_rate
from ..training.scores import confusion, macro_f1, score
from ..training.seen import stretches_of
from ..training.shrink import largest_that_fits
from .detector import FULL_SIZES, Size, choose_gate, training_rows
from .evaluate import RULE_TITLE, event_labels, score_rule
from .fitting import Fit, Fitter, TrainingSet
from .sampling import event_sampling
from .scores import EventScore, best_of, counted_spans, merit, score_events, tally
from .truth import Timeline, make_timeline

MIN_EVENTS = 4
_THRESHOLDS = expit(np.arange(-3, 7.1, 0.25))  # dense near 1, as boosting's probabilities are
# The share of a collar's model flash for one event. The rest is for activities and other events.
_FLASH_SHARE = 0.4


@dataclass(frozen=True)
class Contender:
    """One size of detector, with its held-out results and its final model."""

    size: Size
    macro_f1: float  # of the windows, at a threshold of one half
    score: EventScore  # each fold is scored at a threshold that was chosen on the others
    merit: tuple[float, ...]  # the highest wins
    flagged: Mask
    counted: Floats  # a row of (start_ms, end_ms) for each held-out event that it counts
    model: Model  # fitted on all the data
    threshold: float
    importances: dict[str, float]
    agreement: float
    flash_bytes: int
    fits: bool


@dataclass(frozen=True)
class EventStudy:
    """A trained event model, with the intermediate results that its report needs."""

    model: Model
    contenders: list[Contender]
    winner: Contender
    scores: dict[str, EventScore]  # by title: the winner's, the two plain ones' and the rule's
    notes: list[str]


class _Trainer:
    """Holds the windows and folds that every contender is trained and scored on."""

    def __init__(
        self,
        recordings: list[Recording],
        event: str,
        labels: list[str],
        sampling: Sampling,
        features: list[Feature],
        options: Options,
        most_an_hour: float | None,
    ) -> None:
        self.recordings, self.event, self.labels = recordings, event, labels
        self.sampling, self.features, self.options = sampling, features, options
        self.most_an_hour, self._period_ms = most_an_hour, 1000 / sampling.rate_hz
        self._runs = [resample(recording, sampling) for recording in recordings]
        self.timeline = self._cut([FEATURES[GATE]], None)
        self._check_enough()
        self.split = self.timeline.split([recording.animal for recording in recordings])
        masks = [self.split.training_mask(fold) for fold in range(self.split.count)]
        everything = np.ones(len(self.timeline), bool)
        self.fold_sets = [self._training_set(mask) for mask in masks]
        self.full_set = self._training_set(everything)
        budget = MemoryBudget(
            options.board,
            sampling,
            [event, not_event(event)],
            0,
            1,
            options.compiler,
            options.most_features,
            bool(options.rules.stillness),
        )
        self._fitter = Fitter([*self.fold_sets, self.full_set], features, budget)
        share = _FLASH_SHARE if options.board.has_log else 1
        self.budget_bytes = share * options.board.model_flash_bytes

    def _cut(self, features: list[Feature], gate_mg: int | None) -> Timeline:
        labelled = self.recordings, self.labels, self.sampling
        return make_timeline(*labelled, self._runs, features, gate_mg)

    def _check_enough(self) -> None:
        if not len(self.timeline):
            raise too_short("The data", self.sampling)
        if len(self.timeline.events) < MIN_EVENTS:
            raise CollarError(
                f"The recordings hold {len(self.timeline.events)} of {self.event!r}, and "
                f"training needs {MIN_EVENTS}. Label more, or start with `collarkit rule`."
            )

    def _training_set(self, within: Mask) -> TrainingSet:
        jolts, positive = self.timeline.features[:, 0], self.timeline.positive & within
        if (jolts[positive] > 0).sum() < 2 or (self.timeline.negative & within).sum() < 2:
            raise CollarError(
                f"With some {self.split.held_out} held out for scoring, too little is left to "
                f"learn from. Add recordings both with {self.event!r} and without it."
            )
        gate_mg = choose_gate(jolts[positive])
        rows = training_rows(self.timeline, within, jolts, gate_mg)
        negatives = np.flatnonzero(self.timeline.negative & within & (jolts > gate_mg))
        return TrainingSet(self._cut(self.features, gate_mg), gate_mg, rows, negatives)

    def _model(self, fit: Fit, threshold: float, impulses: Impulses) -> Model:
        detector, kept = fit
        trees, confidence = detector.with_threshold(threshold)
        body, features = with_needed_features(
            trees, [self.features[i] for i in kept], (FEATURES[GATE],)
        )
        return Model(
            kind=detector.size.kind,
            classes=[not_event(self.event), self.event],
            sampling=self.sampling.model_copy(update={"axes": axes_needed(features)}),
            features=[feature.name for feature in features],
            gate_mg=self.full_set.gate_mg,
            stillness=self.options.rules.stillness,
            events=[self.event],
            impulses={self.event: impulses},
            confidence=confidence,
            body=body,
        )

    def flash_bytes(self, model: Model) -> int:
        board, compiler = self.options.board, self.options.compiler
        return sizing.flash_bytes(model, board, "packed" if compiler == "auto" else compiler)

    def fits(self, model: Model) -> bool:
        board = self.options.board
        return (
            self.flash_bytes(model) <= self.budget_bytes
            and sizing.ram_bytes(model, board) <= board.model_ram_bytes
        )

    def reduced_size(self, full: Size) -> Size | None:
        """The largest reduced size that fits the board, if any does."""

        def fits(size: Size) -> bool:
            fitted = self._fitter.shrunk_on_last(size)
            return self.fits(self._model(fitted, 0.5, Impulses.of_bouts(self.sampling)))

        return largest_that_fits(_smaller(full), fits)

    def _threshold(self, probabilities: Floats, within: Mask | None) -> float:
        tallies = [tally(self.timeline, probabilities > level, within) for level in _THRESHOLDS]
        return float(_THRESHOLDS[best_of(tallies, self.most_an_hour)])

    def _events_in(self, within: Mask) -> Floats:
        first, stop = self.timeline.near(self.timeline.events)
        return np.asarray(self.timeline.events[within[(first + stop - 1) // 2]])

    def _impulses(self, flagged: Mask, within: Mask) -> Impulses:
        """Judged on the events `within`. If the model found none, on the windows that hold them."""
        timeline = self.timeline
        evidence = Evidence(timeline.jolts, timeline.start_ms, self._events_in(within))
        found = (flagged & timeline.positive & within).any()
        return choose_impulses(evidence, (flagged if found else timeline.positive) & within)

    def _held_out(self, probabilities: Floats) -> tuple[Mask, Floats]:
        """The flagged windows and counted events. Each fold's settings are chosen on the others."""
        flagged, counted = np.zeros(len(self.timeline), bool), []
        for number in range(self.split.count):
            held = self.split.fold == number
            above = probabilities > self._threshold(probabilities, ~held)
            flagged |= above & held
            spans = counted_spans(self.timeline, above, self._impulses(above, ~held))
            counted.append(self._starting_in(spans, held))
        spans = np.vstack(counted)
        return flagged, spans[np.argsort(spans[:, 0])]

    def _starting_in(self, spans: Floats, within: Mask) -> Floats:
        """Those of the counted events whose first window is one of these."""
        first = np.searchsorted(self.timeline.end_ms, spans[:, 0] + self._period_ms, side="right")
        return np.asarray(spans[within[first.clip(max=len(within) - 1)]])

    def cross_validate(self, size: Size, *, shrunk: bool) -> Contender:
        """Cross-validates one size, chooses its threshold, and fits it on all the data."""
        *fits, final = self._fitter.on_each(size, shrunk=shrunk)
        detector, kept = final
        timeline, fold = self.timeline, self.split.fold
        probabilities = np.zeros(len(timeline))
        for number, ((own, columns), data) in enumerate(zip(fits, self.fold_sets, strict=True)):
            past_gate = (fold == number) & (timeline.features[:, 0] > data.gate_mg)
            probabilities[past_gate] = own.probabilities(
                data.timeline.features[past_gate][:, columns]
            )
        flagged, counted = self._held_out(probabilities)
        threshold = self._threshold(probabilities, None)
        impulses = self._impulses(probabilities > threshold, np.ones(len(timeline), bool))
        model = self._model(final, threshold, impulses)
        scored = score_events(timeline, probabilities, flagged, counted)
        names = (self.features[index].name for index in kept)
        return Contender(
            size=size,
            macro_f1=float(macro_f1(_window_counts(timeline, probabilities > 0.5))),
            score=scored,
            merit=(*merit(tally(timeline, flagged), self.most_an_hour), scored.count_f1),
            flagged=flagged,
            counted=counted,
            model=model,
            threshold=threshold,
            importances=dict(zip(names, detector.importances.tolist(), strict=True)),
            agreement=detector.agreement,
            flash_bytes=self.flash_bytes(model),
            fits=self.fits(model) and (shrunk or not self.options.most_features),
        )

    def animal_errors(self, winner: Contender) -> list[HeldOutAnimal]:
        """The errors on each held-out animal, for the model file."""
        timeline, errors = self.timeline, []
        step_hours = self.sampling.step_samples / self.sampling.rate_hz / 3600
        for own in held_out_animals(self.split, [one.animal for one in self.recordings]):
            labelled, counted = self._events_in(own), self._starting_in(winner.counted, own)
            errors.append(
                HeldOutAnimal(
                    hours=round(int(own.sum()) * step_hours, 7),
                    confusion=_window_counts(timeline, winner.flagged, own).tolist(),
                    events={self.event: (len(labelled), matches(counted, labelled), len(counted))},
                )
            )
        return errors


def _window_counts(timeline: Timeline, flagged: Mask, within: Mask | bool = True) -> Ints:
    scored = (timeline.positive | timeline.negative) & within
    return confusion(timeline.positive[scored].astype(int), flagged[scored].astype(int), 2)


def _smaller(full: Size) -> Iterator[Size]:
    forest = full.kind == "forest"
    for trees, leaves in ((150, 24), (100, 16), (60, 12), (40, 8), (20, 8), (10, 6), (4, 4)):
        yield replace(full, trees=trees, leaves=leaves if forest else min(leaves, 8))


def train_event(
    recordings: list[Recording],
    event: str,
    classes: ClassMap | None,
    options: Options,
    most_an_hour: float | None = None,
    progress: Progress = lambda *_: None,
) -> EventStudy:
    """Trains an event model that fits the board in `options`.

    `most_an_hour` limits the false alarms. Without it, the threshold is the one with the best F1.
    """
    notes: list[str] = []
    check_names([event, not_event(event)])
    recordings, labels = usable(recordings, notes), event_labels(event, classes)
    if not any(len(spans_of(recording, labels)) for recording in recordings):
        seen = sorted({name for recording in recordings for name in labels_in(recording)})
        raise CollarError(f"No label is {listed(labels)}. The recordings have {listed(seen)}.")
    gyro = uses_gyro(recordings, options.gyro, notes)
    features = feature_set(*(options.feature_sets or ["bark"]), gyro=gyro)
    # The gate skips quiet windows, which would break a feature that has to see every one.
    features = [feature for feature in features if not feature.needs_every_window]
    sampling = event_sampling(recordings, labels, options, axes_needed(features), notes)
    note_rate(recordings, sampling, features, notes)
    trainer = _Trainer(recordings, event, labels, sampling, features, options, most_an_hour)

    sizes = [size for size in FULL_SIZES if options.kind in (None, size.kind)]
    sizes += [replace(size, retrained=True) for size in sizes]
    contenders = []
    for done, size in enumerate(sizes, start=1):
        contenders.append(full := trainer.cross_validate(size, shrunk=False))
        if not full.fits and (smaller := trainer.reduced_size(size)):
            contenders.append(trainer.cross_validate(smaller, shrunk=True))
        progress(done, len(sizes))
    if not (fitting := [contender for contender in contenders if contender.fits]):
        raise CollarError(
            f"No model of {event!r} fits the {options.board.title}. Give a shorter --window, or a "
            "lower --model-rate."
        )
    winner = max(fitting, key=lambda contender: contender.merit)
    training = Training(
        labels={event: labels},
        recordings=sorted(recording.fingerprint for recording in recordings),
        slowest_rate_hz=round(min(recording.clock.rate_hz for recording in recordings), 2),
        simulated=options.simulated,
        held_out=trainer.split.held_out,
        optimistic=trainer.split.optimistic,
        score=score(_window_counts(trainer.timeline, winner.flagged), winner.model.classes),
        agreement=round(winner.agreement, 5),
        stretches=stretches_of(recordings),
        animals=trainer.animal_errors(winner),
    )
    plain = [one for one in contenders if not (one.size.leaves or one.size.retrained)]
    scores = {str(contender.size): contender.score for contender in (winner, *plain)}
    scores[RULE_TITLE] = score_rule(recordings, labels, sampling)
    model = winner.model.model_copy(update={"training": training})
    return EventStudy(model, contenders, winner, scores, notes)
