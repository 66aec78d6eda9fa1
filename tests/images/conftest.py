import ctypes
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from collarkit.emulation.direct import START_S
from collarkit.emulation.motions import Motion
from collarkit.inference.predict import predict
from collarkit.loading.read import read_recording
from collarkit.simulation.cat import simulate_cat
from collarkit.verification.compare import expected_rows
from collarkit_codegen.spec.model import Model
from collarkit_codegen.spec.model_file import load_model
from collarkit_codegen.spec.operations import AXES
from images.nano.board import RealNano
from images.nano.chip import Image
from support.chips import Bus, Rig, load_chips
from support.recordings import save

LONGEST_MINUTES = 15


@pytest.fixture(scope="module")
def image(request):
    if not (path := request.config.getoption("--nano-image")):
        pytest.skip("Give --nano-image.")
    return Image(path)


@pytest.fixture
def start(image):
    """A function that powers on a Nano with that image."""
    started = []

    def power_on(**hardware):
        started.append(RealNano(image, **hardware))
        return started[-1]

    yield power_on
    for nano in started:
        nano.bluetooth.close()


@dataclass
class Played:
    """Whole minutes of motion to play into a sensor, and what `predict` makes of them."""

    model_file: Path
    model: Model
    motion: np.ndarray
    rate_hz: float
    minutes: int
    predicted: dict[str, float]
    chips: ctypes.CDLL

    def sensed(self, chip):
        """The minutes of each label, when the host classifies this modelled chip's samples.

        They depend a little on when samples and windows begin, so this is a mean of eight starts.
        """
        sensor, labels, said = self.model.sensor, self.model.labels, []
        ranges = (sensor.accel_range_g, sensor.gyro_range_dps)
        for rows in np.random.default_rng(0).integers(2 * self.rate_hz, size=8):
            rig = Rig(self.chips, chip, sensor.axes, sensor.rate_hz, ranges, sensor.filter_hz)
            motion = np.roll(self.motion, rows, axis=0)
            rig.bus = Bus(self.chips, chip, lambda rig=rig: rig.ms / 1000, motion, self.rate_hz)
            samples = rig.run(60 * self.minutes).astype(np.int16)
            counted = -3 if self.model.settling else -2  # the settled label, or else the only one
            said += expected_rows(self.model, samples)[:, counted].tolist()
        shares = np.bincount(said, minlength=len(labels)) / len(said)
        return pd.Series(self.minutes * shares, labels).groupby(level=0).sum().round(2).to_dict()

    def check_report(self, collarkit, board, chip):
        """`chip` is the id and the address of the board's sensor."""
        with mock.patch("collarkit.cli.report.time") as clock:
            clock.time.return_value = START_S + board.seconds
            days = collarkit("report", "--json").json["days"]
        totals = pd.DataFrame([day["minutes"] for day in days]).sum()
        found = totals.reindex(self.model.labels, fill_value=0).to_dict()
        sensed = self.sensed(chip)
        print(f"Minutes by predict: {self.predicted}\nThrough the sensor: {sensed}")
        print("In the report:", found)
        # A few seconds pass while the board starts, and its first window fills.
        assert self.minutes - 0.1 < totals.drop("unknown").sum() <= self.minutes + 0.02
        assert found == pytest.approx(sensed, abs=0.02 * self.minutes), "The firmware is wrong."
        assert found == pytest.approx(self.predicted, abs=0.05 * self.minutes), (
            "The firmware is right, but this model is misled by the sensor's filter or noise."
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
    shares = labels.value_counts(normalize=True).reindex(model.labels, fill_value=0)
    predicted = (shares * minutes).round(2).to_dict()
    moved = Motion(source.path.name, motion, rate_hz)
    chips = load_chips(tmp_path)
    return Played(model_file, model, moved.values, moved.rate_hz, minutes, predicted, chips)
