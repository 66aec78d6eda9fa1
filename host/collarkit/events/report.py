"""An event's scores as tables, for the terminal and for a page."""

from typing import TYPE_CHECKING

from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.model import Model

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
    "precision of the count": "count_precision",
    "recall of the count": "count_recall",
}


def score_rows(scores: dict[str, EventScore]) -> Rows:
    """A table with a row for each figure and a column for each detector."""
    each = list(scores.values())
    rows = [("", *scores)]
    if each[0].events:
        rows.append(("events found", *(f"{one.found} of {one.events}" for one in each)))
    rows.append(("false alarms", *(f"{one.false_alarms:,}" for one in each)))
    rows.append(("a collar would count", *(f"{one.counted:,}" for one in each)))
    if each[0].events:
        rows.append(("matched one to one", *(f"{one.matched:,}" for one in each)))
        rows.append(("error in the total", *(f"{one.count_error:+.0%}" for one in each)))
    for title, name in _ESTIMATES.items():
        if any(values := [getattr(one, name) for one in each]):
            rows.append((title, *(str(value or "-") for value in values)))
    return rows


def contender_rows(study: "EventStudy") -> Rows:
    rows = [
        (
            f"{'*' if one is study.winner else ' '} {one.size}",
            *(f"{one.macro_f1:.3f}", f"{one.score.found}", f"{one.score.false_alarms:,}"),
            f"{one.score.f1.value if one.score.f1 else 0:.3f}",
            *(f"{one.threshold:.3f}", f"{one.flash_bytes:,}"),
            "yes" if one.fits else "no",
        )
        for one in study.contenders
    ]
    headings = ("  model", "macro F1", "found", "false alarms", "event F1", "threshold")
    return [(*headings, "flash, B", "fits"), *rows]


def shrinking_cost(study: "EventStudy", board: Board) -> str:
    """A sentence on what was lost by shrinking the best full-size model to fit the board."""
    winner = study.winner
    best = max((one for one in study.contenders if not one.size.leaves), key=lambda c: c.merit)
    if best.fits and not winner.size.leaves:
        return f"The {winner.size} fits the {board.title} at full size, so it was not shrunk."
    if best.fits:
        return f"The {winner.size} did better than any model at full size."
    return (
        f"For the {board.title}, the {best.size} was replaced by the {winner.size}. "
        "The change: macro F1 "
        f"{winner.macro_f1 - best.macro_f1:+.3f}, events found "
        f"{winner.score.found - best.score.found:+}, false alarms "
        f"{winner.score.false_alarms - best.score.false_alarms:+}."
    )


def how_it_counts(model: Model, event: str) -> str:
    impulses = model.impulses[event]
    spacing = f"{impulses.spacing_samples / model.sampling.rate_hz:.2g} s"
    if not impulses.size_mg:
        return f"It counts each stretch of {event} once, and joins those within {spacing}."
    jerk = impulses.size_mg * model.sampling.rate_hz / 1000
    return f"It counts one {event} for each jerk of {jerk:.3g} g/s after {spacing} without one."


def render_event_report(study: "EventStudy", board: Board) -> str:
    return render(
        "events/templates/event.html",
        model=study.model,
        first=study.winner.score,
        contenders=contender_rows(study),
        scores=score_rows(study.scores),
        shrinking=shrinking_cost(study, board),
        counting=how_it_counts(study.model, study.model.events[0]),
        importances=sorted(study.winner.importances.items(), key=lambda pair: -pair[1]),
        notes=study.notes,
    )
