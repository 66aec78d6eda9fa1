"""Whether a model fits a board, worked out without a compiler."""

from ..errors import CollarError
from .boards import RATE_TOLERANCE, Board
from .catalogue import Feature
from .choices import AUTO, RATES_HZ
from .costs import SAMPLE_CYCLES, all_work
from .model import Model, Sampling, Trees
from .operations import AXES, Input
from .packed import pack
from .plan import make_plan, work_words

# The code for spectra and for events is large, so each counts as several of `Costs.routine`.
_SPECTRUM_ROUTINES = 6
_EVENT_ROUTINES = 8
_STILLNESS_ROUTINES = 2
_EVENT_RAM_BYTES = 140
_TREE_CYCLES = 130


def pipeline_flash_bytes(
    board: Board,
    features: list[Feature],
    classes: list[str],
    rules: int,
    events: int = 0,
    *,
    stillness: bool = False,
) -> int:
    """The flash that a model needs, apart from its trees or centroids."""
    channels = {name for feature in features for name in feature.channels}
    statistics = {feature.statistic for feature in features}
    routines = len(statistics | (channels - set(AXES))) + _EVENT_ROUTINES * bool(events)
    routines += _SPECTRUM_ROUTINES * any(Input.SPECTRUM in f.operation.inputs for f in features)
    routines += _STILLNESS_ROUTINES * stillness
    names = sum(len(name.encode()) + 1 for name in classes)
    costs = board.costs
    calls = len(features) + len(channels) + len(classes) + 4 * rules + 3 * events
    return costs.runtime + costs.routine * routines + costs.feature * calls + names


def tree_flash_bytes(board: Board, splits: int, leaves: int) -> int:
    """The flash for one tree that is compiled to code, as opposed to packed."""
    return board.costs.tree + board.costs.split * splits + board.costs.leaf * leaves


def _body_bytes(model: Model, board: Board, compiler: str) -> int:
    if not isinstance(model.body, Trees):
        return board.costs.routine + 2 * len(model.features) * (3 + len(model.classes))
    if compiler == "packed" and board.costs.packed is not None:
        return board.costs.packed + pack(model.body).size_bytes
    return sum(tree_flash_bytes(board, len(t.splits), len(t.leaves)) for t in model.body.trees)


def flash_bytes(model: Model, board: Board, compiler: str = AUTO) -> int:
    """An upper bound on the flash for a model and its event models."""
    compiler = choose_compiler(model, board, compiler)
    every = [model, *model.beside]
    features = [feature for one in every for feature in one.inputs]
    names = [*model.event_counters, *(name for one in every for name in one.labels)]
    rules = sum(len(one.rules) for one in every) + 2 * len(model.beside)
    events, stillness = len(model.event_names), any(one.stillness for one in every)
    pipeline = pipeline_flash_bytes(board, features, names, rules, events, stillness=stillness)
    return pipeline + sum(_body_bytes(one, board, compiler) for one in every)


def choose_compiler(model: Model, board: Board, wanted: str) -> str:
    """Resolves `auto`: emlearn, or packed trees if emlearn's code would not fit."""
    if wanted != AUTO:
        return wanted
    fits = flash_bytes(model, board, "emlearn") <= board.model_flash_bytes
    return "emlearn" if fits or board.costs.packed is None else "packed"


def _stack_bytes(board: Board, sampling: Sampling, features: list[Feature], classes: int) -> int:
    plan, window = make_plan([f for f in features if not f.sources]), sampling.window_samples
    measuring = 2 * window * max(plan.buffer_count, 1)
    measuring += 4 * work_words(window) * (Input.WORK in plan.needs)
    # The scores are on the stack only after measuring has ended, so the two share that space.
    return max(measuring, 4 * classes) + board.costs.stack


def _static_bytes(sampling: Sampling, features: int, classes: int) -> int:
    return 2 * sampling.window_samples * sampling.axes + 2 * features + 4 * classes


def pipeline_ram_bytes(
    board: Board, sampling: Sampling, features: list[Feature], classes: int, events: int = 0
) -> int:
    """The RAM for a model that is not trained yet. It allows for smoothing and settling."""
    own = _static_bytes(sampling, len(features) + 1, 2 * classes)
    return own + _stack_bytes(board, sampling, features, classes) + _events_bytes(events)


def _events_bytes(events: int) -> int:
    return _EVENT_RAM_BYTES + 23 * events if events else 0


def _averages(model: Model) -> int:
    """How many running averages of its scores a model keeps."""
    return bool(model.smoothing) + bool(model.settling)


def ram_bytes(model: Model, board: Board) -> int:
    """An upper bound on RAM. The models run one at a time, so only the deepest stack counts."""
    every = [model, *model.beside]
    static = sum(
        _static_bytes(one.sampling, len(one.outputs), len(one.classes) * _averages(one))
        for one in every
    )
    stack = max(_stack_bytes(board, one.sampling, one.inputs, len(one.classes)) for one in every)
    return static + stack + _events_bytes(len(model.event_names) + 4 * len(model.beside))


def cycles_per_second(
    board: Board, sampling: Sampling, features: list[Feature], trees: int
) -> int | None:
    """A rough figure, for comparing models. None for a board whose speed is not known."""
    if board.costs.slowness is None:
        return None
    window = sum(all_work(features, sampling.window_samples).values()) + _TREE_CYCLES * trees
    each_sample = SAMPLE_CYCLES + window / sampling.step_samples
    return int(round(each_sample * sampling.rate_hz * board.costs.slowness, -3))


def check_rate(board: Board, rate_hz: int) -> None:
    if not board.has_rate(rate_hz):
        raise CollarError(
            f"The {board.title}'s {board.sensor} has no rate within {RATE_TOLERANCE:.0%} of "
            f"{rate_hz} Hz. Train with a --model-rate of {', '.join(map(str, RATES_HZ))}."
        )


def check_ram(board: Board, sampling: Sampling, needed_bytes: int) -> None:
    if needed_bytes > board.model_ram_bytes:
        raise CollarError(
            f"A window of {sampling.window_samples} samples on {sampling.axes} axes needs about "
            f"{needed_bytes:,} B of RAM, and the {board.title} has {board.model_ram_bytes:,} B for "
            f"a model. Train it for this board (--board {board.name}), with a lower "
            "--model-rate or a shorter --window."
        )


def check_fits(model: Model, board: Board, compiler: str = AUTO) -> None:
    """Raises a CollarError unless the board has the log, rate, RAM and flash that are needed."""
    if model.beside and not board.has_log:
        raise CollarError(
            f"The {board.title} has no log to count events in. Flash the activity model or the "
            "event's model alone, or use a collar."
        )
    check_rate(board, model.sensor.rate_hz)
    every = [one.sampling for one in (model, *model.beside)]
    check_ram(board, max(every, key=lambda one: one.window_samples), ram_bytes(model, board))
    needed = flash_bytes(model, board, compiler)
    if needed <= board.model_flash_bytes:
        return
    cure = f"Train it again with --board {board.name}."
    if flash_bytes(model, board) <= board.model_flash_bytes:
        cure = f"Use --compiler packed, or train it again with --compiler {compiler}."
    raise CollarError(
        f"The model needs about {needed:,} B of flash, and the {board.title} has "
        f"{board.model_flash_bytes:,} B for one. {cure}"
    )
