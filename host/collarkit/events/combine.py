"""Combining event models with an activity model, so that one collar runs them all."""

from pydantic import ValidationError

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.model import Model


def check_is_one_event(model: Model, title: str) -> None:
    if not model.is_for_an_event or model.beside:
        raise CollarError(
            f"{title} is not a model of a single event. Make one with `collarkit train --event` "
            "or `collarkit rule`."
        )


def combined(main: Model, events: list[Model], board: Board) -> Model:
    # Only the main model's labels are logged, so the others need not look for stillness.
    beside = [*main.beside, *(one.model_copy(update={"stillness": None}) for one in events)]
    try:
        model = Model(**{**dict(main), "beside": beside})
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        rates = ", ".join(str(one.sampling.rate_hz) for one in (main, *beside))
        cure = f"Their rates are {rates} Hz: train one again with another --model-rate."
        cure = cure if "rate" in reason else "Leave one out."
        raise CollarError(f"These models cannot run together: {reason}. {cure}") from error
    sizing.check_fits(model, board)
    return model
