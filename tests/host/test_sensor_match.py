"""A model must give the same answers on the collar's own sensor as on the recordings."""

import numpy as np
import pandas as pd
import pytest

import collarkit
from collarkit.diary.store import Diary
from collarkit.emulation.direct import DirectTransport
from collarkit.features.settings import WindowSettings, make_sampling
from collarkit.link.connection import Connection
from collarkit.recordings.resample import resample
from collarkit.verification.compare import difference, expected_rows
from collarkit_codegen.spec.boards import NANO_33_IOT, UNO
from collarkit_codegen.spec.model import Confidence, Rule, Settling, Stillness
from support import collar, released
from support.chips import Bus, Rig, load_chips
from support.classroom import Classroom, build, shake
from support.collar import MOTION_HZ, SIMPLE, bouts, by_usb, diary_totals, fetch
from support.micropython import RealCollar
from support.models import hard_signals, tree_model, voting
from support.runtimes import RUNTIMES

# Its votes are large, as a trained forest's are, so that averaging them loses little.
VOTING = voting(SIMPLE).model_copy(update={"confidence": Confidence(method="share", scale=9999)})
SETTLING = Settling(smoothing=2, wait_windows=4)
MPU, VIGOROUS = (0x68, 0x68), "vigorous movement"


def tone(hz, rate_hz, seconds=20):
    wave = 0.3 * np.sin(2 * np.pi * hz * np.arange(seconds * rate_hz) / rate_hz)
    return np.column_stack([0 * wave, 0 * wave, 1 + wave])


@pytest.mark.parametrize(("board", "chip"), [(NANO_33_IOT, (0x6C, 0x6A)), (UNO, MPU)])
@pytest.mark.parametrize("rate_hz", [13, 26, 52])
def test_the_computer_filters_as_the_sensor_does(board, chip, rate_hz, tmp_path):
    chips = load_chips(tmp_path)
    for hz in (2, 5, 9, 15, 21):
        recording = collarkit.read(tone(hz, 104), rate=104)
        sampling = make_sampling([recording], WindowSettings(), rate_hz, 3, board)
        (run,) = resample(recording, sampling)
        rig = Rig(chips, chip, 3, rate_hz)
        rig.bus = Bus(chips, chip, lambda rig=rig: rig.ms / 1000, tone(hz, 2000), 2000)
        sensed = rig.run(20)
        assert run.samples[20:-20, 2].std() == pytest.approx(sensed[20:, 2].std(), rel=0.04, abs=3)


def test_an_mpu_takes_the_filter_that_another_boards_model_was_trained_for(tmp_path):
    model, motion = collarkit.load_model("starter"), shake(0.65, 5)
    assert set(collarkit.predict(model, np.tile(motion, (5, 1)), rate=1000).label) == {VIGOROUS}
    uno = Classroom(build(model)[0])
    uno.board.play(motion, 1000)
    uno.wait(5)
    connection = Connection(DirectTransport(uno.board))
    connection.request("live", 1)
    shown = []
    while uno.board.seconds < 12:
        shown += [one.number("label") for one in connection.events(1) if one.name == "label"]
    assert {model.labels[label] for label in shown} == {VIGOROUS}

    chips = load_chips(tmp_path)
    rig = Rig(chips, MPU, 3, 13, filter_hz=model.sensor.filter_hz)
    rig.bus = Bus(chips, MPU, lambda: rig.ms / 1000, motion, 1000)
    (run,) = resample(collarkit.read(np.tile(motion, (10, 1)), rate=1000), model.sampling)
    assert rig.run(20)[20:, 2].std() == pytest.approx(run.samples[20:-20, 2].std(), rel=0.03)


def test_a_version_1_model_keeps_its_sharp_filter():
    model = collarkit.load_model(released.FILES / "models/minimal.json")
    assert (model.sampling.filter_hz, model.settling) == (None, None)
    sampling = model.sampling.model_copy(update={"rate_hz": 26, "axes": 3})
    (run,) = resample(collarkit.read(tone(15, 104), rate=104), sampling)
    assert run.samples[20:-20, 2].std() < 5


def test_a_recordings_noise_floor_is_not_learned():
    rng, rate_hz = np.random.default_rng(0), 26

    def clip(label, noise_g, pose, swing_g=0):
        values = pose + rng.normal(0, noise_g, (200 * rate_hz, 3)) + swing_g * tone(2, 26, 200)
        return pd.DataFrame(values, columns=["ax", "ay", "az"]).assign(label=label)

    clips = [
        clip("lying", 0.0005, [0, 0.2, 0.98]),
        clip("sitting", 0.004, [-0.7, 0.1, 0.7]),
        clip("walking", 0.02, [0, 0, 0], 1),
    ]
    model = collarkit.train(clips, rate=rate_hz, model="lightgbm")
    for one in clips:
        noisy = one.iloc[:, :3] + rng.normal(0, 0.006, (len(one), 3))
        labels = collarkit.predict(model, noisy, rate=rate_hz)["label"]
        assert (labels == one["label"][0]).mean() >= 0.9


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("smoothing", [0, 3])
def test_every_runtime_settles_alike(runtime, smoothing, tmp_path):
    model = tree_model(
        features=["ax_mean", "az_std"],
        settling=Settling(smoothing=3 - smoothing // 2, wait_windows=4),
        smoothing=smoothing,
        stillness=Stillness(),
        rules=[Rule(when="c1", becomes="later", after_windows=2)],
        events=["c0"],
        window=8,
        step=4,
    )
    runs = list(hard_signals(0, 120).values())
    expected = np.concatenate([expected_rows(model, run) for run in runs])
    assert (expected[:, -3] != expected[:, -2]).any()
    words = np.array(RUNTIMES[runtime](model, runs, expected.size, tmp_path))
    assert difference(model, expected, words) is None


def test_predict_waits_for_what_follows_unless_told_not_to():
    model = VOTING.model_copy(update={"settling": Settling(smoothing=2, wait_windows=2)})
    motion = bouts(("walking", 20), ("jump", 1), ("walking", 19), ("desk", 20))
    prompt, waited = (collarkit.predict(model, motion, rate=MOTION_HZ, wait=w) for w in (0, 1))
    assert prompt.equals(collarkit.predict(SIMPLE, motion, rate=MOTION_HZ))
    assert ("jump" in set(prompt["label"]), "jump" in set(waited["label"])) == (True, False)
    assert waited[waited["label"] == "off"]["start_ms"].min() == pytest.approx(40_000, abs=1000)


@pytest.mark.parametrize("start", [collar.start, RealCollar])
def test_the_minutes_count_the_settled_label_while_live_stays_prompt(start, tmp_path):
    board = start(model=VOTING.model_copy(update={"settling": SETTLING}), collar=collar.ARCHIE)
    board.play(bouts(("walking", 15), ("jump", 0.7)), MOTION_HZ)
    connection, shown = by_usb(board), set()
    connection.request("live", 1)
    while board.seconds < 50:
        shown |= {one.number("label") for one in connection.events(1) if one.name == "label"}
    board.run(75)
    with Diary(tmp_path / "d") as diary:
        fetch(connection, diary)
    assert SIMPLE.labels.index("jump") in shown
    assert set(diary_totals(diary.path)) == {"walking", "unknown"}
