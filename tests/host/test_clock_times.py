"""`predict` gives clock times when asked."""

from pathlib import Path

import pandas as pd
import pytest

import collarkit as api
from support.models import tree_model
from support.recordings import REST, save, shaking

MODEL = tree_model(features=["strength"], axes=3)


@pytest.mark.parametrize(
    ("start", "first"),
    [
        ("2025-06-01 23:59:59", "2025-06-01T23:59:59.000+02:00,2025-06-02T00:00:01.000+02:00"),
        ("2025-01-01 12:00Z", "2025-01-01T13:00:00.000+01:00,2025-01-01T13:00:02.000+01:00"),
        ("23:59:59.5", "23:59:59.500,00:00:01.500"),
    ],
)
def test_the_command_adds_two_columns(collarkit, start, first):
    MODEL.save("m.json")
    words = ("predict", "m.json", save(shaking([REST]), Path("a.csv")), "--start", start)
    plain = collarkit(*words).out.splitlines()
    timed = collarkit(*words, "--clock", "--timezone", "Europe/Oslo").out.splitlines()
    assert plain[0] == "start_ms,end_ms,label,confidence,flag"
    assert timed[:2] == [f"{plain[0]},start_time,end_time", f"{plain[1]},{first}"]


def test_the_api_gives_timestamps_even_for_no_events():
    frame = shaking([REST]).assign(t_ms=lambda frame: frame["t_ms"] + 1_800_000_000_000)
    rows = api.predict(MODEL, frame, clock=True, timezone="Asia/Tokyo")
    assert (
        abs(rows["start_time"][0] - pd.Timestamp("2027-01-15 17:00+09:00")).total_seconds() < 0.01
    )
    never = MODEL.model_copy(update={"events": ["c0"]})
    assert "end_time" in api.predict(never, frame, events=True, clock=True)


def test_a_recording_with_no_clock_is_refused():
    with pytest.raises(api.CollarError, match=r"no clock times.*--start"):
        api.predict(MODEL, shaking([REST]), clock=True)
