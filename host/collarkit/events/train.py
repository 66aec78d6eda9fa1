"""Training for one event: a full-size forest against boosting, then the best that fits a board."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed
from scipy.special import expit

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.catalogue import FEATURES, GATE, Feature, axes_needed, feature_set
from collarkit_codegen.spec.choices import not_event
from collarkit_codegen.spec.model import Model, Sampling, Training

from ..arrays import Floats, Ints, Mask
from ..features.windows import cut_runs, too_short
from ..labels.class_map import ClassMap, check_names
from ..recordings.recording import Recording
from ..recordings.resample import resample
from ..training.examples import labels_in, listed
from ..training.fit import for_the_board
from ..training.leaderboard import Progress
from ..training.memory_budget import MemoryBudget
from ..training.options import Options
from ..training.prepare import usable, uses_gyro
from ..training.sampling import note_rate
from ..training.scores import confusion, macro_f1, score
from ..training.shrink import features_that_fit, largest_that_fits
from .detector import FULL_SIZES, Detector, Size, choose_gate, fit_detector, training_rows
from .evaluate import RULE_TITLE, event_labels, score_rule
from .sampling import event_sampling
from .scores import EventScore, best_of, score_events, tally
from .truth import Timeline, spans_of, timeline

MIN_EVENTS = 4
_THRESHOLDS = expit(np.arange(-3, 7.1, 0.25))  # boosting's chances crowd near 1
_FLASH_SHARE = 0.4  # on a collar, the rest is for the activity model and other events


@dataclass(frozen=True)
class Contender:
    size: Size
    macro_f1: float  # of the windows, at a threshold of one half
    score: EventScore  # at thresholds that other folds chose
    flagged: Mask
    model: Model  # fitted on all the data
    threshold: float
    importances: dict[str, float]
    agreement: float
    flash_bytes: int
    fits: bool


@dataclass(frozen=True)
class EventStudy:
    model: Model
    contenders: list[Contender]
    shipped: Contender
    scores: dict[str, EventScore]  # by title, with the rule's last
    notes: list[str]


@dataclass(frozen=True)
class _Side:
    """What one fit learns from. The gate changes the features, so each has its own."""

    line: Timeline
    gate_mg: int
    rows: Ints


class _Trainer:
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
        self.most_an_hour = most_an_hour
        self._runs = {id(recording): resample(recording, sampling) for recording in recordings}
        self.line = self._timeline([FEATURES[GATE]], None)
        self._check_enough()
        self.split = self.line.split([recording.animal for recording in recordings])
        masks = [self.split.training_mask(fold) for fold in range(self.split.count)]
        everything = np.ones(len(self.line), bool)
        self.sides = [self._side(within) for within in (*masks, everything)]
        share = _FLASH_SHARE if options.board.has_log else 1
        self.budget_bytes = share * options.board.model_flash_bytes

    def _timeline(self, features: list[Feature], gate_mg: int | None) -> Timeline:
        return timeline(
            self.recordings,
            self.labels,
            self.sampling,
            lambda one: cut_runs(one, self._runs[id(one)], self.sampling, features, gate_mg),
        )

    def _check_enough(self) -> None:
        if not len(self.line):
            raise too_short("The data", self.sampling)
        if len(self.line.events) < MIN_EVENTS:
            raise CollarError(
                f"The recordings hold {len(self.line.events)} of {self.event!r}, and training "
                f"needs {MIN_EVENTS}. Label more, or start with `collarkit rule`."
            )

    def _side(self, within: Mask) -> _Side:
        jolts, shows = self.line.features[:, 0], self.line.shows & within
        if (jolts[shows] > 0).sum() < 2 or (self.line.clear & within).sum() < 2:
            raise CollarError(
                f"With some {self.split.held_out} held out, too little is left with {self.event!r} "
                "and without it. Add recordings of both."
            )
        gate_mg = choose_gate(jolts[shows])
        rows = training_rows(self.line, within, jolts, gate_mg)
        return _Side(self._timeline(self.features, gate_mg), gate_mg, rows)

    def _fit(self, size: Size, side: _Side, *, shrunk: bool) -> tuple[Detector, list[int]]:
        table, shows = side.line.features[side.rows], side.line.shows[side.rows]
        kept = list(range(len(self.features)))
        options, names = self.options, [self.event, not_event(self.event)]
        budget = MemoryBudget(
            options.board, self.sampling, names, 0, 1, options.compiler, options.most_features
        )
        if shrunk:
            kept = features_that_fit(
                self.features, lambda: fit_detector(size, table, shows).importances, budget
            )
        return fit_detector(size, table[:, kept], shows), kept

    def _model(self, detector: Detector, kept: list[int], threshold: float) -> Model:
        trees, confidence = detector.with_threshold(threshold)
        body, features = for_the_board(trees, [self.features[i] for i in kept], (FEATURES[GATE],))
        return Model(
            kind=detector.size.kind,
            classes=[not_event(self.event), self.event],
            sampling=self.sampling.model_copy(update={"axes": axes_needed(features)}),
            features=[feature.name for feature in features],
            gate_mg=self.sides[-1].gate_mg,
            events=[self.event],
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

    def shrunk(self, full: Size) -> Size | None:
        """The largest reduced size that fits the board, if any does."""

        def fits(size: Size) -> bool:
            return self.fits(self._model(*self._fit(size, self.sides[-1], shrunk=True), 0.5))

        return largest_that_fits(_smaller(full), fits)

    def _threshold(self, chances: Floats, within: Mask | None) -> float:
        tallies = [tally(self.line, chances > level, within) for level in _THRESHOLDS]
        return float(_THRESHOLDS[best_of(tallies, self.most_an_hour)])

    def contend(self, size: Size, *, shrunk: bool) -> Contender:
        jobs = (delayed(self._fit)(size, side, shrunk=shrunk) for side in self.sides)
        *fits, (detector, kept) = Parallel(n_jobs=-1, prefer="threads")(jobs)
        line, fold = self.line, self.split.fold
        chances, flagged = np.zeros(len(line)), np.zeros(len(line), bool)
        for number, ((own, columns), side) in enumerate(zip(fits, self.sides, strict=False)):
            loud = (fold == number) & (line.features[:, 0] > side.gate_mg)
            chances[loud] = own.chances(side.line.features[loud][:, columns])
        for number in range(len(fits)):
            held = fold == number
            flagged[held] = chances[held] > self._threshold(chances, ~held)
        threshold = self._threshold(chances, None)
        model = self._model(detector, kept, threshold)
        names = (self.features[index].name for index in kept)
        return Contender(
            size=size,
            macro_f1=float(macro_f1(_window_counts(line, chances > 0.5))),
            score=score_events(line, chances, flagged),
            flagged=flagged,
            model=model,
            threshold=threshold,
            importances=dict(zip(names, detector.importances.tolist(), strict=True)),
            agreement=detector.agreement,
            flash_bytes=self.flash_bytes(model),
            fits=self.fits(model) and (shrunk or not self.options.most_features),
        )


def _window_counts(line: Timeline, flagged: Mask) -> Ints:
    fair = line.shows | line.clear
    return confusion(line.shows[fair].astype(int), flagged[fair].astype(int), 2)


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
    """`most_an_hour` limits the false alarms. Without it, the threshold gives the best F1."""
    notes: list[str] = []
    check_names([event, not_event(event)])
    recordings, labels = usable(recordings, notes), event_labels(event, classes)
    if not any(len(spans_of(recording, labels)) for recording in recordings):
        seen = sorted({name for recording in recordings for name in labels_in(recording)})
        raise CollarError(f"No label is {listed(labels)}. The recordings have {listed(seen)}.")
    gyro = uses_gyro(recordings, options.gyro, notes)
    features = feature_set(*(options.feature_sets or ["bark"]), gyro=gyro)
    features = [feature for feature in features if not feature.needs_every_window]
    sampling = event_sampling(recordings, labels, options, axes_needed(features), notes)
    note_rate(recordings, sampling, features, notes)
    trainer = _Trainer(recordings, event, labels, sampling, features, options, most_an_hour)

    sizes = [size for size in FULL_SIZES if options.kind in (None, size.kind)]
    contenders = []
    for done, size in enumerate(sizes, start=1):
        contenders.append(full := trainer.contend(size, shrunk=False))
        if not full.fits and (smaller := trainer.shrunk(size)):
            contenders.append(trainer.contend(smaller, shrunk=True))
        progress(done, len(sizes))
    if not (fitting := [contender for contender in contenders if contender.fits]):
        raise CollarError(
            f"No model of {event!r} fits the {options.board.title}. Give a shorter --window, or a "
            "lower --model-rate."
        )
    shipped = max(fitting, key=lambda contender: contender.macro_f1)
    training = Training(
        labels={event: labels},
        recordings=sorted(recording.fingerprint for recording in recordings),
        slowest_rate_hz=round(min(recording.clock.rate_hz for recording in recordings), 2),
        simulated=options.simulated,
        held_out=trainer.split.held_out,
        optimistic=trainer.split.optimistic,
        score=score(_window_counts(trainer.line, shipped.flagged), shipped.model.classes),
        agreement=round(shipped.agreement, 5),
    )
    scores = {str(contender.size): contender.score for contender in contenders}
    scores[RULE_TITLE] = score_rule(recordings, labels, sampling)
    model = shipped.model.model_copy(update={"training": training})
    return EventStudy(model, contenders, shipped, scores, notes)
