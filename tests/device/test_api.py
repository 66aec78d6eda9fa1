"""What a maker calls from their own main.py, and the heap that a collar needs."""

import numpy as np
import pytest

from collarkit.emulation.simulated import load_program
from collarkit.training.train import Options, train
from collarkit_codegen.spec.boards import MICROPYTHON
from collarkit_codegen.targets.micropython.mpy_export import export_files
from collarkit_device.classifier import Classifier
from collarkit_device.classroom import decimal
from collarkit_device.link.air import hmac
from collarkit_device.today import Today
from rigs.heap import live_in_heap
from support.collar import SIMPLE, bouts
from support.models import tree_model


def on_the_board(model, folder):
    export_files(model, folder / "collar", None)
    return load_program(folder / "collar/lib/collar_model.py").model


def test_readings_in_labels_and_events_out(tmp_path):
    events = []
    model = on_the_board(SIMPLE, tmp_path)
    classifier = Classifier(model, lambda *event: events.append(event), rate_hz=model.sensor[1])
    readings = bouts(("walking", 4), ("jump", 4))[::4]
    labels = [classifier.add_reading(reading) for reading in readings]
    assert labels[:26] == [None] * 25 + ["walking"]
    assert (classifier.label, classifier.confidence, events) == ("jump", 1000, [("jump", 1000)])
    classifier.restart()
    assert (classifier.add((0, 0, 1000)), classifier.label) == (None, "unknown")


def test_a_missing_gyroscope_is_named(tmp_path):
    with pytest.raises(ValueError, match="gyroscope"):
        Classifier(on_the_board(tree_model(), tmp_path), rate_hz=26).add_reading((0, 0, 1))


@pytest.mark.parametrize("rate_hz", [0, 13, 24, 28, 104])
def test_a_wrong_feeding_rate_is_refused(rate_hz, tmp_path):
    with pytest.raises(ValueError, match=f"needs 26 samples a second, not {rate_hz}"):
        Classifier(on_the_board(tree_model(), tmp_path), rate_hz=rate_hz)


@pytest.mark.parametrize(("rate_hz", "warned"), [(26, False), (25, False), (None, True)])
def test_a_feeding_rate_that_is_not_stated_is_warned_of(rate_hz, warned, tmp_path, capsys):
    Classifier(on_the_board(tree_model(), tmp_path), rate_hz=rate_hz)
    assert ("Give Classifier rate_hz" in capsys.readouterr().out) == warned


def test_the_rate_to_state_is_that_of_the_fastest_model(tmp_path, capsys):
    bark = tree_model(classes=["no", "bark"], events=["bark"], rate_hz=52)
    export_files(tree_model(beside=[bark]), tmp_path / "collar", None)
    model = load_program(tmp_path / "collar/lib/collar_model.py").model
    with pytest.raises(ValueError, match="needs 52"):
        Classifier(model, rate_hz=26)
    Classifier(model, rate_hz=52)
    assert capsys.readouterr().out == ""


def test_a_day_ends_with_the_date_or_else_after_24_powered_hours(tmp_path):
    model, hour = on_the_board(SIMPLE, tmp_path), [0, 0, 3600, 0, 0, 0, 0, 1]
    today = Today(str(tmp_path), model)
    assert [today.add(hour) for _ in range(26)].index(True) == 24
    assert [today.add(hour, date) for date in (7, 7, 0)] == [False] * 3
    today = Today(str(tmp_path), model)
    assert (dict(today.seconds)["walking"], today.events) == (5 * 3600, [("jump", 5)])
    assert (today.add(hour, 8), today.total_s) == (True, 3600)


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ((206, 1000, 3), "0.206"),
        ((-5, 100, 1), "-0.1"),
        ((-4, 100, 1), "0.0"),
        ((8950, 100, 0), "90"),
    ],
)
def test_decimals(given, text):
    assert decimal(*given) == text


def test_hmac_on_rfc_4231s_second_case():
    assert hmac(b"Jefe", b"what do ya want for nothing?").hex() == (
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
    )


def test_a_default_model_runs_in_a_64_kb_heap_with_no_growth(cat_recordings, tmp_path):
    model, _ = train(cat_recordings[:1], None, Options(board=MICROPYTHON))
    recording = cat_recordings[2]
    hours = live_in_heap(model, recording.values, recording.clock.rate_hz, 2, 64, tmp_path / "c")
    assert [(hour.minutes_logged, hour.blocks_fetched) for hour in hours] == [
        (60, 1),
        (120, 2),
    ]
    assert np.ptp([hour.heap_bytes for hour in hours]) <= 256
