"""What `emulate --play` gives to a modelled sensor."""

import numpy as np
import pytest

from collarkit.emulation.motions import motions
from collarkit.loading.read import read_recording
from support.recordings import save, shaking


@pytest.mark.parametrize("rate_hz", [7, 16.5, 104])
def test_a_slow_recording_keeps_its_strength_and_its_length(rate_hz, tmp_path):
    frame = shaking([("run", 30, 0.5), ("stumble", 1 / rate_hz, 0)], rate_hz)
    whole, run, stumble = motions(read_recording(save(frame, tmp_path / "r.csv")))
    assert len(whole.values) == len(run.values) + len(stumble.values)
    assert len(run.values) / run.rate_hz == pytest.approx(30, abs=0.01)
    # The sensor joins the rows with straight lines.
    rows = np.arange(len(run.values))
    sensed = np.interp(np.arange(0, rows[-1], 0.13), rows, run.values[:, 2])
    assert sensed.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.04)
