"""What the reader of a time budget must be told: what a day is, and what the intervals mean."""

from datetime import timezone

from collarkit_codegen.spec.model import Model

from ..loading.read import notes_on
from .days import MINUTE_MS
from .intervals import held_out_animals, why_no_intervals
from .timelines import Placed

_FEW_ANIMALS = 5


def _files(some: list[Placed]) -> str:
    return str(some[0].piece.path) + (f" and {len(some) - 1:,} more" if some[1:] else "")


def on_recordings(recordings: list[Placed]) -> list[str]:
    notes = notes_on([one.piece for one in recordings])
    if (minutes := sum(one.piece.doubtful_ms for one in recordings) / MINUTE_MS) >= 0.05:
        notes.append(
            f"The totals include {minutes:,.1f} minutes in windows with too few or too many "
            "samples, whose labels are less sure."
        )
    return notes


def on_days(timelines: list[list[Placed]]) -> list[str]:
    leads = [timeline[0] for timeline in timelines]
    notes = []
    if zones := {_zone_name(one): 0 for one in leads if one.piece.dating == "date"}:
        notes.append(
            f"Days run from midnight to midnight in {' or '.join(zones)}. Change that with "
            "--timezone."
        )
    if some := [one for one in leads if one.piece.dating == "time of day"]:
        notes.append(
            f"There are times of day but no dates in {_files(some)}. Such a file's days run from "
            "midnight to midnight, and are numbered from its first."
        )
    if some := [one for one in leads if one.piece.dating == "elapsed"]:
        notes.append(
            f"There are no clock times in {_files(some)}. For such a file, a day is 24 hours from "
            "its first sample, and the last day ends with the file."
        )
    return notes


def _zone_name(placed: Placed) -> str:
    zone = placed.piece.zone
    offset = zone.utcoffset(None)
    return getattr(zone, "key", None) or str(timezone(offset) if offset is not None else zone)


def on_overlaps(animal: str, repeats: list[tuple[Placed, float]]) -> list[str]:
    if not repeats:
        return []
    return [
        f"{sum(minutes for _, minutes in repeats):,.2f} minutes of "
        f"{_files([one for one, _ in repeats])} overlap other files of {animal!r}, and are counted "
        "once. If the files are of different animals, give each animal a folder of its own."
    ]


def on_intervals(model: Model) -> list[str]:
    notes = ["This model was trained on simulated data."] * model.simulated
    for own in (model, *model.beside):
        what = "" if own is model else f" for {own.events[0]!r}"
        if reason := why_no_intervals(own):
            notes.append(f"The model gives no intervals{what}, since {reason}")
            continue
        count = len(held_out_animals(own))
        notes.append(
            f"Low and high{what} are 95 % intervals, from the errors on {count} held-out animals"
            + (", taken before the model was tuned" if own.tuned_on else "")
            + (". With so few, they are wide and rough" if count < _FEW_ANIMALS else "")
            + ". They allow only for behaviours that the model was trained on."
        )
    return notes
