"""The options of `train`, some of which `sweep` shares."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal

import click

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.spec.choices import AUTO, KINDS, MAX_SMOOTHING, STILL_MINUTES, Kind

from . import shared
from .keywords import decorated


def _sets(_: object, __: object, text: str) -> tuple[str, ...] | None:
    names = tuple(name.strip().lower() for name in text.replace("+", ",").split(","))
    if names == (AUTO,):
        return None
    if unknown := [name for name in names if name not in SETS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(SETS)}.")
    return names


kind_option = click.option(
    "--model",
    "kind",
    type=click.Choice([AUTO, *KINDS]),
    default=AUTO,
    show_default=True,
    callback=lambda _, __, name: None if name == AUTO else name,
)
features_option = click.option(
    "--features",
    "sets",
    default=AUTO,
    metavar="SET,...",
    callback=_sets,
    help=f"One or more of {', '.join(SETS)}.  [default: chosen by validation]",
)
gyro_option = click.option("--no-gyro", is_flag=True, help="Use the accelerometer alone.")
balance_option = click.option(
    "--balance",
    type=click.Choice(["weights", "resample"]),
    default="weights",
    show_default=True,
    help="Both thin out common classes. resample also adds to rare ones by SMOTE.",
)
FEATURE_COUNT = click.IntRange(1, 255)
CLASS_TARGET = click.IntRange(10, 200_000)


_OPTIONS = (
    shared.default_board_option,
    kind_option,
    features_option,
    click.option(
        "--max-features",
        type=FEATURE_COUNT,
        metavar="N",
        help="Keep at most N features: those most useful for their cost.",
    ),
    gyro_option,
    shared.model_rate_option,
    click.option(
        "--window",
        type=shared.SECONDS,
        metavar="S",
        help="Seconds in a window.  [default: 2, or 4 for a long event]",
    ),
    shared.step_option,
    click.option(
        "--group-size",
        type=(click.IntRange(0, 100), click.IntRange(100, 1000)),
        default=(80, 120),
        metavar="LOW HIGH",
        help="Samples that a window must receive, in % of those expected.  [default: 80 120]",
    ),
    balance_option,
    click.option(
        "--class-target",
        type=CLASS_TARGET,
        metavar="N",
        help="The most windows to use of each class.",
    ),
    click.option(
        "--smoothing",
        type=click.Choice([2**shift for shift in range(MAX_SMOOTHING + 1)]),
        help="Windows to smooth over.  [default: chosen by validation]",
    ),
    click.option("--fold-rare", is_flag=True, help="Merge rare classes into two broad ones."),
    click.option(
        "--split",
        type=click.Choice(["fair", "random"]),
        default="fair",
        help="fair holds out animals, recordings or blocks of time. random holds out a fifth of "
        "the windows, which gives an optimistic score.",
    ),
    click.option(
        "--wait",
        type=shared.Number(0, 10),
        metavar="S",
        help="Seconds for which the minute totals and `predict` wait for what follows a window; 0 "
        "for none.  [default: 2 if that scores no worse, unless --smoothing is given]",
    ),
    click.option(
        "--rest-after",
        type=shared.Number(0, 3600),
        default=60,
        metavar="S",
        help="Seconds after which `still` is reported as `resting`; 0 for never.  [default: 60]",
    ),
    click.option(
        "--off",
        metavar="CLASS",
        help="The class that means the collar is not worn. It is reported as `off`.",
    ),
    click.option(
        "--off-after",
        type=click.IntRange(0, 1440),
        default=STILL_MINUTES,
        metavar="MINUTES",
        help="Report `off` once the collar has lain perfectly still for this long; 0 for never.  "
        f"[default: {STILL_MINUTES}]",
    ),
    click.option(
        "--count",
        metavar="CLASS",
        multiple=True,
        help="Also count and time each separate event of this class, such as each jump.",
    ),
    click.option(
        "--event", metavar="NAME", help="Detect this short event, in place of activities."
    ),
    click.option(
        "--false-alarms",
        type=shared.Number(0, 3600),
        metavar="N",
        help="With --event, the most false alarms to allow in an hour.  "
        "[default: whatever gives the best F1]",
    ),
    shared.compiler_option,
)
_ONLY_FOR_ACTIVITIES = (
    "balance",
    "class_target",
    "smoothing",
    "wait",
    "fold_rare",
    "split",
    "rest_after",
    "off",
    "count",
)


@dataclass(frozen=True)
class TrainingRequest:
    """The options above, as the user gave them."""

    board: Board
    kind: Kind | None
    sets: tuple[str, ...] | None
    max_features: int | None
    no_gyro: bool
    model_rate: int | None
    window: float | None
    step: float | None
    group_size: tuple[int, int]
    balance: Literal["weights", "resample"]
    class_target: int | None
    smoothing: int | None
    wait: float | None
    fold_rare: bool
    split: str
    rest_after: float
    off: str | None
    off_after: int
    count: tuple[str, ...]
    event: str | None
    false_alarms: float | None
    compiler: str


def training_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the training options to a command, which receives them as one argument, `request`."""

    @functools.wraps(command)
    def with_request(**given: Any) -> object:  # noqa: ANN401
        request = TrainingRequest(**{f.name: given.pop(f.name) for f in fields(TrainingRequest)})
        _check_options(request.event, request.kind, request.false_alarms)
        return command(request=request, **given)

    return decorated(with_request, _OPTIONS)


def _check_options(event: str | None, kind: Kind | None, false_alarms: float | None) -> None:
    if event is None:
        if false_alarms is not None:
            raise CollarError("--false-alarms applies only to event models. Give --event too.")
        return
    context = click.get_current_context()
    for name in _ONLY_FOR_ACTIVITIES:
        if context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
            raise CollarError(
                f"--{name.replace('_', '-')} does not apply to --event. Leave it out."
            )
    if kind not in (None, "forest", "boosting"):
        raise CollarError(
            "With --event, --model must be forest or boosting. For the rule, use `collarkit rule`."
        )
