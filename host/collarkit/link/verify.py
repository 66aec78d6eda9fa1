"""Replaying recordings through a board on a port."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.model import Model

from ..recordings.resample import Run
from ..verification.verdict import Outcome, Verdict, judge
from .connection import Connection, Mode, Refused
from .messages import Message

_BLOCK_WORDS = 24


def _feed(connection: Connection, number: int, block: bytes) -> Message:
    try:
        return connection.request("feed", number, block, echoes=1)
    except Refused as error:
        raise CollarError(
            "The board left the replay, as it does if it resets or hears nothing for 10 s. Check "
            "its cable, keep the computer awake, and try again."
        ) from error


def verify_on_board(
    model: Model,
    runs: list[tuple[Path, Run]],
    board: Board,
    connection: Connection,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Verdict:
    """`progress` hears how many samples have been sent, and how many there are in all."""
    connection.hello().check(board, model.id)
    sampling = model.sensor
    done, total = 0, sum(len(run.samples) for _, run in runs)

    def replay(run: Run, _: int) -> Outcome:
        nonlocal done
        connection.set_mode(Mode.REPLAYING)
        words: list[int] = []
        sent, window_end, number = 0, sampling.window_samples, 0
        while window_end <= len(run.samples):
            # A reply has room for one answer, so a block ends where a window does.
            stop = min(sent + _BLOCK_WORDS // sampling.axes, window_end)
            number += 1
            block = run.samples[sent:stop].astype("<i2").tobytes()
            reply = _feed(connection, number, block)
            if reply.has("label"):
                features = np.frombuffer(reply.data("features", multiple_of=2), "<i2").tolist()
                words += [*features, reply.number("label"), reply.number("confidence")]
            done += stop - sent
            progress(done, total)
            sent = stop
            window_end += sampling.step_samples * (stop == window_end)
        return Outcome(np.array(words, np.int64), 0)

    verdict = judge(model, runs, f"the board on {connection.transport.name}", replay, jobs=1)
    connection.set_mode(Mode.CLASSIFYING)
    return verdict
