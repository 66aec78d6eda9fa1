"""The simplest detector, and the baseline for others: a threshold on a window's peak jerk."""

import math

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.catalogue import GATE
from collarkit_codegen.spec.choices import RULE_JERK, not_event
from collarkit_codegen.spec.model import (
    MAX_IMPULSE_MG,
    Confidence,
    Impulses,
    Model,
    Sampling,
    Stillness,
    Tree,
    Trees,
)
from collarkit_codegen.spec.operations import JERK

from ..features.settings import WindowSettings
from ..labels.class_map import check_names
from ..training.impulses import USUAL_SPACING_S, spacing_samples
from ..training.sampling import choose_sampling


def rule_for_board(event: str, above: float, settings: WindowSettings, board: Board) -> Model:
    """The rule's model, at the fastest rate that fits the board. `above` is in g/s."""
    check_names([event, not_event(event)])

    def ram_bytes(sampling: Sampling) -> int:
        return sizing.ram_bytes(rule_model(event, sampling, above), board)

    model = rule_model(event, choose_sampling([], settings, board, 3, ram_bytes), above)
    sizing.check_fits(model, board)
    return model


def rule_impulses(sampling: Sampling, above: float = RULE_JERK) -> Impulses:
    """An impulse is the jerk that makes the rule flag its window."""
    size_mg = min(int(above * 1000 / sampling.rate_hz), MAX_IMPULSE_MG)
    return Impulses(size_mg=size_mg, spacing_samples=spacing_samples(USUAL_SPACING_S, sampling))


def rule_model(event: str, sampling: Sampling, above: float = RULE_JERK) -> Model:
    """A one-split tree that flags each window whose peak jerk is over `above`, in g/s."""
    threshold = round(above * JERK.steps)
    return Model(
        kind="rule",
        classes=[not_event(event), event],
        sampling=sampling.model_copy(update={"axes": 3}),
        features=[GATE, "jerk_3d_max"],
        # Three axes that each change by no more than this cannot reach the threshold together.
        gate_mg=min(max(int(above * 1000 / sampling.rate_hz / math.sqrt(3)) - 1, 0), 32767),
        stillness=Stillness(),
        events=[event],
        impulses={event: rule_impulses(sampling, above)},
        confidence=Confidence(method="share", scale=1),
        body=Trees(
            start=[0, 0], trees=[Tree(splits=[(1, threshold, -1, -2)], leaves=[(0, 1), (1, 1)])]
        ),
    )
