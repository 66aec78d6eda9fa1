"""The MicroPython pipeline gives the host's numbers, to the bit: in the real interpreter, and with
integers that fail where a 32-bit board's would wrap.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from mpy_cross import mpy_cross

from collarkit.emulation.interpreter import Interpreter, about
from collarkit.recordings.resample import resample
from collarkit.training.train import Options, train
from collarkit.verification.compare import difference, expected_rows
from collarkit_codegen.spec.boards import MICROPYTHON
from collarkit_codegen.spec.catalogue import FEATURES
from collarkit_codegen.spec.choices import KINDS
from collarkit_codegen.spec.model import Rule
from collarkit_codegen.targets.micropython import mpy_export
from collarkit_codegen.targets.micropython.mpy_export import (
    ARCHITECTURES,
    compile_for,
    export_files,
)
from collarkit_codegen.toolchain import run_tool
from support import viper
from support.collar import ARCHIE
from support.models import centroid_model, feature_names, hard_signals, tree_model

HALVES = [list(FEATURES)[: len(FEATURES) // 2], list(FEATURES)[len(FEATURES) // 2 :]]


@pytest.fixture(params=["interpreter", "32 bits"])
def assert_same(request, tmp_path, monkeypatch):
    monkeypatch.setattr(mpy_export, "check_fits", lambda *_: None)

    def check(model, runs):
        expected = np.concatenate([expected_rows(model, run) for run in runs])
        if request.param == "32 bits":
            words = np.array(viper.replay_in_32_bits(model, runs, tmp_path))
        else:
            outcome = Interpreter(model, tmp_path / "collar", ARCHIE).replay(runs)
            assert outcome.failure is None
            words = outcome.words
        assert difference(model, expected, words) is None
        return expected

    return check


def hard_runs(model, steps):
    length = model.sensor.window_samples + steps * model.sensor.step_samples
    return list(hard_signals(1, length, model.sensor.axes).values())


@pytest.mark.parametrize("features", HALVES, ids=["first half", "second half"])
@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({"window": 4, "step": 1, "rate_hz": 104}, 3),
        ({"window": 27, "step": 27, "rate_hz": 13, "accel_range_g": 2, "gyro_range_dps": 250}, 1),
        ({"window": 256, "step": 255, "rate_hz": 13}, 0),
    ],
    ids=["window4", "window27", "window256"],
)
def test_every_feature_on_hard_signals(assert_same, features, settings, steps):
    model = tree_model(features=features, smoothing=2, **settings)
    assert_same(model, hard_runs(model, steps))


def test_events_and_rules_beside_a_model_with_long_memory(assert_same, cat_recordings):
    fast = {"rate_hz": 52, "window": 26, "step": 9, "thresholds": (0, 300)}
    bark = ["jolt", "jerk_3d_p95", "jerk_3d_mean_level_over_4", "gyro_magnitude_max", "tilt_x"]
    beside = [
        tree_model(1, classes=["no", "bark"], features=bark, events=["bark"], gate_mg=60, **fast),
        tree_model(5, classes=["no", "jump"], features=["jolt"], events=["jump"], axes=3, **fast),
    ]
    slow = ["tilt_from_last_255", "jerk_mean_to_vertical_std_over_32", "jerk_std"]
    settings = {"rate_hz": 13, "window": 8, "step": 2, "axes": 3, "accel_range_g": 2}
    rules = [Rule(when=f"c{n}", becomes="long", after_windows=40 + n) for n in range(3)]
    extras = {"smoothing": 1, "events": ["c1"], "beside": beside, "rules": rules}
    model = tree_model(2, features=slow, thresholds=(0, 300), **extras, **settings)
    (run,) = resample(cat_recordings[2], model.sensor)
    rows = assert_same(model, [run.samples[:6001], run.samples[6001:6040], *hard_runs(model, 2)])
    assert rows[:, [-7, -6, -4]].max(axis=0).min() >= 1
    assert model.labels.index("long") in rows[:, -2]


def voting(model):
    trees = [
        tree.model_copy(update={"leaves": [(label, 9999) for label, _ in tree.leaves]})
        for tree in model.body.trees
    ]
    return model.model_copy(update={"body": model.body.model_copy(update={"trees": trees})})


def boosted(model):
    """All of a tree's leaves get one class. The first tree's is the highest."""
    top = len(model.classes) - 1
    trees = [
        tree.model_copy(update={"leaves": [(top - number, score) for _, score in tree.leaves]})
        for number, tree in enumerate(model.body.trees)
    ]
    return model.model_copy(update={"body": model.body.model_copy(update={"trees": trees})})


EXTREMES = {"features": feature_names(["ax_min", "gx_max", "gy_mean"]), "window": 4, "step": 4}


@pytest.mark.parametrize(
    "model",
    [
        tree_model(1, 20, 7, 32, thresholds=(-2, 2), **EXTREMES),
        tree_model(2, 2, 900, 32, thresholds=(-32768, 32767), method="share", **EXTREMES),
        voting(tree_model(3, 9, 90, 8, method="share", **EXTREMES)),
        voting(tree_model(4, 9, 20, 32, method="share", **EXTREMES)),
        boosted(tree_model(6, 32, 9, 32, **EXTREMES)),
        centroid_model(5, 32, window=4, step=4),
    ],
    ids=["thresholds", "long trees", "votes", "wide votes", "boosted", "centroids"],
)
def test_models_at_the_limits(assert_same, model):
    rows = assert_same(model, hard_runs(model, 5))
    assert len(np.unique(rows[:, -2:], axis=0)) > 1


@pytest.mark.parametrize("spare_bytes", [0, 1 << 30], ids=["in the heap", "in the file"])
def test_tables_of_many_blocks(spare_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(viper.device_module("tables"), "_SPARE_BYTES", spare_bytes)
    jump = tree_model(1, 20, classes=["no", "jump"], events=["jump"], **EXTREMES)
    model = tree_model(2, 150, beside=[jump], **EXTREMES)
    runs = hard_runs(model, 1)
    expected = np.concatenate([expected_rows(model, run) for run in runs])
    words = np.array(viper.replay_in_32_bits(model, runs, tmp_path))
    assert difference(model, expected, words) is None


def test_fractions_are_exact_at_every_size():
    """The kernel estimates a quotient and then corrects it, so parts are put at steps' edges."""
    fraction, rng = viper.device_module("arithmetic").fraction, np.random.default_rng(1)
    wholes = [2**bits - less for bits in range(1, 32) for less in (1, 2**bits // 2)]
    for whole in wholes + (2 ** rng.uniform(0, 31, 300)).astype(int).tolist():
        for step in (1, 32767, int(rng.integers(32768))):
            edge = -(-step * whole // 32768)
            for part in (max(edge - 1, 0), edge):
                assert fraction(part, whole, 32768) == part * 32768 // whole


def test_lengths_are_the_nearest_whole_number_at_every_size():
    channels, rng, count = viper.device_module("channels"), np.random.default_rng(1), 3000
    vectors = rng.uniform(-1, 1, (3, count)) * np.geomspace(1, 32000, count)
    vectors = (vectors * (rng.random((3, count)) < 0.8)).astype(int)
    parts, found = viper.array("H", (vectors + 32768).ravel()), viper.array("H", [0] * count)
    channels.sizes(parts, 0, count, channels.ORIGIN, found, True)
    expected = np.rint(np.linalg.norm(vectors, axis=0)).clip(0, 32767)
    assert found.tolist() == (expected + 32768).tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_trained_model(kind, cat_recordings, tmp_path):
    options = Options(board=MICROPYTHON, kind=kind, feature_sets=("gravity",), smoothing=1)
    model = train(cat_recordings[:1], None, options)[0]
    runs = [resample(cat_recordings[2], model.sensor)[0].samples, *hard_runs(model, 1)]
    outcome = Interpreter(model, tmp_path / "collar", ARCHIE).replay(runs)
    expected = np.concatenate([expected_rows(model, run) for run in runs])
    assert (outcome.failure, difference(model, expected, outcome.words)) == (None, None)


@pytest.mark.parametrize(
    "body", ["return a * a >> 8", "a += a * 32768\n    return 0", "return 1 << a", "p[a] = a"]
)
def test_the_32_bit_check_can_fail(body):
    source = (
        "from .viper import micropython, ptr16\n@micropython.viper\ndef f(a: int, p: ptr16):\n    "
    )
    kernel = viper.run(source + body, "kernel.py").f
    kernel(1, viper.array("H", [0] * 70000))
    with pytest.raises((OverflowError, ValueError)):
        kernel(65536, viper.array("H", [0] * 70000))


@pytest.mark.parametrize("architecture", ["armv6m", "xtensawin", "rv32imc"])
def test_it_compiles_to_machine_code_for_the_boards(architecture, tmp_path):
    export_files(tree_model(), tmp_path / "collar", ARCHIE)
    number = ARCHITECTURES.index(architecture)
    assert compile_for(tmp_path / "collar/lib", about()[1] & 0x3FF | number << 10)
    assert not list(tmp_path.glob("collar/lib/**/*.py"))
    header = (tmp_path / "collar/lib/collarkit_device/window.mpy").read_bytes()
    assert header[2] >> 2 & 15 == number


def test_the_oldest_micropython_that_it_claims_can_compile_it(tmp_path):
    archive = Path(mpy_cross).parent / "archive" / "v1.20.0"
    old = shutil.copy(next(archive.glob("mpy-cross*")), tmp_path / "mpy-cross")
    old.chmod(0o755)
    export_files(tree_model(), tmp_path / "collar", ARCHIE)
    assert mpy_export.OLDEST_VERSION == (1, 20)
    for source in (tmp_path / "collar").rglob("*.py"):
        run_tool(str(old), ["-march=armv6m", source])


def test_a_build_with_no_machine_code_gets_the_same_answers(tmp_path, monkeypatch):
    version, mpy = about()
    monkeypatch.setattr("collarkit.emulation.interpreter.about", lambda: (version, mpy & 0x3FF))
    model = tree_model(features=HALVES[1], window=13)
    python, runs = Interpreter(model, tmp_path / "collar", ARCHIE), hard_runs(model, 1)
    assert (python.folder / "lib/collarkit_device/window.mpy").read_bytes()[2] == 0
    expected = np.concatenate([expected_rows(model, run) for run in runs])
    assert difference(model, expected, python.replay(runs).words) is None
