"""The classroom sketch with a model from the computer."""

import re

import numpy as np
import pytest

from collarkit.emulation.uno import Sensor
from collarkit.inference.predict import predict
from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.spec.leds import class_leds
from support.classroom import NOW, YELLOW, Classroom, build, taught_eeprom, totals
from support.models import centroid_model, tree_model


def test_a_recording_read_via_the_sensor_matches_predict(cat_model, cat_recordings):
    recording = cat_recordings[0]
    classroom = Classroom(build(cat_model)[0], Sensor(clock_error=0.02), taught_eeprom())
    assert "LEDs for walking: yellow\r\n" in classroom.greeting
    classroom.board.play(recording.values, recording.clock.rate_hz)
    start_s, windows = classroom.board.seconds, predict(cat_model, recording)
    same, said, lit = [], "", set()
    while classroom.board.seconds < 130:
        said += (new := classroom.wait(0.25))
        for label, *_ in NOW.findall(new):
            nearest = (windows["end_ms"] / 1000 + start_s - classroom.board.seconds).abs().argmin()
            same.append(label == windows["label"][nearest])
            lit.add((label, classroom.board.leds))
    assert 55 < len(same) < 70
    assert np.mean(same) > 0.9
    assert ("walking", YELLOW) in lit
    predicted = windows["label"][windows["end_ms"] < 119_000].value_counts() / 120
    for name in cat_model.classes:
        assert totals(said)[name] == pytest.approx(predicted.get(name, 0), abs=0.11)
    assert "cannot be taught" in classroom.tap()
    assert np.array_equal(classroom.board.eeprom[:268], taught_eeprom()[:268])


def test_the_lessons_classes_keep_their_leds_and_others_differ():
    leds = class_leds(["eating", "Playing", "resting", *map(str, range(9))])
    assert leds[:3] == ["CK_YELLOW", "CK_RED", "CK_GREEN"]
    assert len(set(leds)) == 12


def largest(make, sizes):
    fitting = (
        model
        for model in map(make, sizes)
        if sizing.flash_bytes(model, UNO, "emlearn") <= UNO.model_flash_bytes
        and sizing.ram_bytes(model, UNO) <= UNO.model_ram_bytes
    )
    return next(fitting)


@pytest.mark.parametrize(
    "make",
    [
        lambda n: tree_model(
            trees=1, splits=8 * n, features=["ax_min"], thresholds=(-30000, 30000)
        ),
        lambda n: centroid_model(classes=32, window=n, rate_hz=52),
        lambda n: tree_model(classes=32, window=n + 60, axes=3, features=["ax_min"], trees=1),
        lambda n: tree_model(
            trees=2, splits=4 * n, features=["jerk_lag_1"], events=["c0"], window=n
        ),
    ],
    ids=["flash", "RAM", "long window", "events"],
)
def test_the_largest_model_that_export_allows_really_runs(make):
    image, static_bytes = build(largest(make, range(100, 0, -1)))
    classroom = Classroom(image)
    assert re.search("Now: .*Today: ", classroom.wait(61), re.S)
    assert len(image) <= UNO.flash_bytes
    assert static_bytes + classroom.board.stack_bytes(static_bytes) <= UNO.ram_bytes - 40
