"""An event's scores as tables, for the terminal and for a page."""

from typing import TYPE_CHECKING

from collarkit_codegen.spec.boards import Board

from ..web.pages import render
from .scores import EventScore

if TYPE_CHECKING:
    from .train import EventStudy

Rows = list[tuple[str, ...]]

_ESTIMATES = {
    "false alarms an hour": "false_alarms_an_hour",
    "precision": "precision",
    "recall": "recall",
    "F1": "f1",
    "ROC-AUC": "roc_auc",
    "PR-AUC": "pr_auc",
}


def score_rows(scores: dict[str, EventScore]) -> Rows:
    """A table with a row for each figure and a column for each detector."""
    each = list(scores.values())
    rows = [("", *scores)]
    if each[0].events:
        rows.append(("events found", *(f"{one.found} of {one.events}" for one in each)))
    rows.append(("false alarms", *(f"{one.false_alarms:,}" for one in each)))
    rows.append(("a collar would count", *(f"{one.counted:,}" for one in each)))
    for title, name in _ESTIMATES.items():
        if any(values := [getattr(one, name) for one in each]):
            rows.append((title, *(str(value or "-") for value in values)))
    return rows


def contender_rows(study: "EventStudy") -> Rows:
    rows = [
        (
            f"{'*' if one is study.winner else ' '} {one.size}",
            *(f"{one.macro_f1:.3f}", f"{one.threshold:.3f}", f"{one.flash_bytes:,}"),
            "yes" if one.fits else "no",
        )
        for one in study.contenders
    ]
    return [("  model", "macro F1", "threshold", "flash, B", "fits"), *rows]


def shrinking_cost(study: "EventStudy", board: Board) -> str:
    """A sentence on what was lost by shrinking the best full-size model to fit the board."""
    winner = study.winner
    best = max((one for one in study.contenders if not one.size.leaves), key=lambda c: c.macro_f1)
    if best is winner:
        return f"The {best.size} fits the {board.title} at full size, so it was not shrunk."
    return (
        f"For the {board.title}, the {best.size} was replaced by the {winner.size}. "
        "The change: macro F1 "
        f"{winner.macro_f1 - best.macro_f1:+.3f}, events found "
        f"{winner.score.found - best.score.found:+}, false alarms "
        f"{winner.score.false_alarms - best.score.false_alarms:+}."
    )


def render_event_report(study: "EventStudy", board: Board) -> str:
    return render(
        "events/templates/event.html",
        model=study.model,
        first=study.winner.score,
        contenders=contender_rows(study),
        scores=score_rows(study.scores),
        shrinking=shrinking_cost(study, board),
        importances=sorted(study.winner.importances.items(), key=lambda pair: -pair[1]),
        notes=study.notes,
    )
