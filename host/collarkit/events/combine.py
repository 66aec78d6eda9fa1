"""Combining event models with an activity model, so that one collar runs them all."""

from pydantic import ValidationError

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import RATE_TOLERANCE, Board
from collarkit_codegen.spec.choices import RATES_HZ
from collarkit_codegen.spec.model import Model


def check_is_one_event(model: Model, title: str) -> None:
    if not model.is_for_an_event or model.beside:
        raise CollarError(
            f"{title} is not a model of a single event. Make one with `collarkit train --event` "
            "or `collarkit rule`."
        )


def _rate_cure(main: Model, events: list[Model]) -> str:
    """Events need a fast rate more than activities do, so the main model gives way if it can."""
    main_hz, *events_hz = (one.sampling.rate_hz for one in (main, *events))
    rates = f"Their rates are {', '.join(map(str, (main_hz, *events_hz)))} Hz"
    if len(set(events_hz)) > 1:
        return f"{rates}: make the event models again with the same --model-rate."
    most_hz = main_hz * (1 + RATE_TOLERANCE)  # its recordings may be no faster than it is
    if fits := [hz for hz in RATES_HZ if hz <= most_hz and events_hz[0] % hz == 0]:
        return f"{rates}: train the main model again with --model-rate {max(fits)}."
    return f"{rates}: make the event model again with --model-rate {main_hz}."


def combined(main: Model, events: list[Model], board: Board) -> Model:
    # Only the main model's labels are logged, so the others need not look for stillness.
    beside = [*main.beside, *(one.model_copy(update={"stillness": None}) for one in events)]
    try:
        model = Model(**{**dict(main), "beside": beside})
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        cure = _rate_cure(main, beside) if "rate" in reason else "Leave one out."
        raise CollarError(f"These models cannot run together: {reason}. {cure}") from error
    sizing.check_fits(model, board)
    return model
