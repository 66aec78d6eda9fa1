"""The status line of `record`: the sample rate, the losses and a bar graph of recent movement."""

from __future__ import annotations

import math
import sys
from collections import deque
from typing import TYPE_CHECKING

import click

from ..live.terminal import erasing

if TYPE_CHECKING:
    from ..arrays import Ints
    from ..link.capture import Capture

_BARS = "▁▂▃▄▅▆▇█"
_REDRAW_S = 0.1


class Trace:
    """Redraws the status line in place. Without a terminal, it prints only the messages."""

    def __init__(self) -> None:
        self._is_terminal = sys.stdout.isatty()
        # For each recent redraw: its time, the samples received so far, and its bar.
        self._history: deque[tuple[float, int, str]] = deque(maxlen=40)
        self._peak_g = 0.0

    def say(self, text: str) -> None:
        """Prints a message in place of the status line."""
        click.echo(erasing() + text)

    def show(self, capture: Capture, block: Ints, now_s: float) -> None:
        """Takes a new block of samples, and redraws the status line if that is due."""
        away_g = (abs(math.hypot(*sample) / 1000 - 1) for sample in block[:, :3].tolist())
        self._peak_g = max(self._peak_g, *away_g)
        if not self._is_terminal or (self._history and now_s - self._history[-1][0] < _REDRAW_S):
            return
        # The scale is logarithmic: the second bar starts at 0.03 g, and each one above at double.
        height = min(int(math.log2(max(self._peak_g * 64, 1))), len(_BARS) - 1)
        self._history.append((now_s, capture.samples, _BARS[height]))
        self._peak_g = 0
        then_s, then_samples, _ = self._history[0]
        rate_hz = (capture.samples - then_samples) / max(now_s - then_s, _REDRAW_S)
        bars = "".join(bar for *_, bar in self._history)
        figures = f"{rate_hz:3.0f} Hz, {capture.lost} lost, {capture.gaps} gaps"
        click.echo(f"{erasing()}{figures} {bars}", nl=False)
