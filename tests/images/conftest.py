from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from collarkit.emulation.direct import START_S
from collarkit.emulation.motions import smooth
from collarkit.inference.predict import predict
from collarkit.loading.read import read_recording
from collarkit.simulation.cat import simulate_cat
from collarkit_codegen.spec.model import Model
from collarkit_codegen.spec.model_file import load_model
from collarkit_codegen.spec.operations import AXES
from support.recordings import save

LONGEST_MINUTES = 15


@dataclass
class Played:
    """Whole minutes of motion to play into a sensor, and what `predict` makes of them."""

    model_file: Path
    model: Model
    motion: np.ndarray
    rate_hz: float
    minutes: int
    expected: dict[str, float]

    def check_report(self, collarkit, board):
        """The modelled sensor adds noise and a filter, so a few windows fall the other way."""
        with mock.patch("collarkit.cli.diary.time") as clock:
            clock.time.return_value = START_S + board.seconds
            days = collarkit("report", "--json").json["days"]
        found = pd.DataFrame([day["minutes"] for day in days]).sum().drop("unknown")
        # A few seconds pass while the board starts, and its first window fills.
        assert self.minutes - 0.1 < found.sum() <= self.minutes + 0.02
        print("Minutes by predict:", self.expected, "\nIn the report:", found.to_dict())
        expected = {label: self.expected.get(label, 0) for label in {*found.index, *self.expected}}
        assert found.reindex(expected, fill_value=0).to_dict() == pytest.approx(
            expected, abs=0.05 * self.minutes
        )


@pytest.fixture
def played(request, tmp_path):
    """From --model and --recording, or else from a simulated cat and its model."""
    given = request.config.getoption
    model_file = given("--model") or request.getfixturevalue("cat_model_file")
    source = read_recording(
        given("--recording") or save(simulate_cat(9, 250), tmp_path / "cat.csv")
    )
    rate_hz = source.clock.rate_hz
    minutes = min(int(len(source.values) / rate_hz / 60), LONGEST_MINUTES)
    assert minutes >= 2, "The recording must last two minutes."
    motion = source.values[: round(60 * minutes * rate_hz)]
    # A sensor has no gaps, so `predict` is given the same rows with any gaps closed up.
    frame = pd.DataFrame(motion, columns=AXES[: motion.shape[1]])
    frame.insert(0, "t_ms", np.arange(len(motion)) * 1000 / rate_hz)
    model = load_model(model_file)
    labels = predict(model, read_recording(save(frame, tmp_path / "played.csv")))["label"]
    expected = (labels.value_counts(normalize=True) * minutes).round(2).to_dict()
    sensed = smooth(source.path.name, motion, rate_hz)
    return Played(model_file, model, sensed.values, sensed.rate_hz, minutes, expected)
