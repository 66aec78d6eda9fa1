"""The steps that work on many values at once, each against the plain way of doing it."""

import gzip
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from collarkit.features import stillness
from collarkit.features.arithmetic import divide
from collarkit.features.context import averages
from collarkit.inference.decide import smooth
from collarkit.loading.read import read_recording
from collarkit.recordings import text, write
from collarkit.recordings.extract import Extractor
from collarkit.recordings.threads import in_threads
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.model import Sampling
from support.recordings import WALK, save, shaking


def test_threads_keep_the_order_and_stay_only_a_few_blocks_ahead():
    blocks = iter(range(100))
    results = in_threads(lambda number: 1 / (50 - number), blocks)
    assert [next(results) for _ in range(50)] == [1 / (50 - number) for number in range(50)]
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert next(blocks) < 60


@pytest.mark.parametrize("rows", [slice(None), slice(2, None), slice(4, 6), slice(0)])
def test_extracting_by_shape_gives_what_the_pattern_would(rows):
    pattern = r"(\D*)(\d+)(?:\.(\d+))?(.*)"
    texts = ["a1.25b", "é°73", "a9.87b", "12.5 °/s", "", None, "none", "x\0 40.", "7"]
    got = Extractor(pattern).groups(pa.array(texts)[rows])
    matches = [re.fullmatch(pattern, one or "") for one in texts[rows]]
    assert [group.to_pylist() for group in got] == [
        [found and found[number] for found in matches] for number in range(1, 5)
    ]


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
@pytest.mark.parametrize("rows", [0, 6])
def test_csv_is_written_as_pandas_would(name, rows, tmp_path, monkeypatch):
    monkeypatch.setattr(write, "_BLOCK_CELLS", 20)
    floats = [0.0, -0.0, np.nan, 1e-5, 1e16, 0.1]
    frame = pd.DataFrame(
        {
            "a, b": floats,
            "short": np.array(floats, np.float32),
            "whole": [0, -1, 2**62, 3, 3, 3],
            "text": ['say "no"', "a,b", None, "", "two\nlines", "blå"],
            "kind": pd.Categorical.from_codes([0, -1, 1, 1, -1, 0], ["x,", "y"]),
            "maybe": [True, None, False, True, None, False],
            "flag": [True, False] * 3,
            "last": floats[::-1],
        }
    )[:rows]
    write.write_csv(frame, tmp_path / name)
    written = (tmp_path / name).read_bytes()
    written = gzip.decompress(written) if name.endswith(".gz") else written
    assert written.decode() == frame.to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize("count", [1, 2, 3, 6, 10, 32, 100, 254, 255])
def test_an_average_rounds_the_smallest_and_largest_changes_as_integers_do(count):
    changes = np.r_[-65535:-64000, -1000:1000, 64000:65536]
    firsts = np.where(changes < 0, 32767, -32768)
    sources = np.array([*[firsts] * count, firsts + changes], np.int32)
    got = averages(sources, np.full(len(changes), count))[-1]
    np.testing.assert_array_equal(got, firsts + divide(changes, count))


@pytest.mark.parametrize("evenly", [False, True])
def test_runs_are_smoothed_together_as_each_would_be_alone(evenly):
    scores = np.random.default_rng(0).integers(-30_000, 30_000, (60, 3))
    after_gap = np.isin(np.arange(60), [0, 5, 6, 30, 35])
    expected, position = scores.copy(), 0
    for row in range(60):
        position = 0 if after_gap[row] else position + 1
        if position:
            shift = min(3, position.bit_length()) if evenly else 3
            expected[row] = expected[row - 1] + ((scores[row] - expected[row - 1]) >> shift)
    np.testing.assert_array_equal(smooth(scores, after_gap, 3, evenly=evenly), expected)
    assert smooth(scores[:0], after_gap[:0], 3).shape == (0, 3)


def test_stillness_does_not_depend_on_the_blocks(monkeypatch):
    sampling = Sampling(
        rate_hz=26, axes=3, accel_range_g=4, gyro_range_dps=500, window_samples=52, step_samples=13
    )
    samples = np.zeros((1000, 3), np.int16)
    samples[[200, 530, 531], 1] = 900
    whole = stillness.still_windows(samples, sampling, 5)
    monkeypatch.setattr(stillness, "_BLOCK_WINDOWS", 4)
    assert 0 < whole.sum() < len(whole)
    np.testing.assert_array_equal(stillness.still_windows(samples, sampling, 5), whole)


def test_a_log_tells_apart_names_that_differ_only_in_a_digit(tmp_path):
    line = "imu{} X: 0.0{}, Y: 0.01, Z: 1.00\n"
    lines = [line.format(1, n % 7) for n in range(50)]
    lines[20], lines[30] = line.format(2, 9), "imu1 X: nan, Y: ovf, Z: nan\n"
    (tmp_path / "log.txt").write_text("".join(lines))
    got = read_recording(tmp_path / "log.txt", 25)
    assert len(got.values) == 48
    assert "line 21 is a message" in got.notes[0]
    assert "line 31 is cut short or lacks a value" in got.notes[1]


def test_decimal_commas_may_give_way_to_points(tmp_path):
    frame = shaking([WALK])
    commas = frame[:300].to_csv(index=False, sep=";", decimal=",")
    (tmp_path / "r.csv").write_text(commas + frame[300:].to_csv(index=False, sep=";", header=False))
    got = read_recording(tmp_path / "r.csv")
    np.testing.assert_array_equal(got.values, frame[["ax", "ay", "az"]].to_numpy(np.float32))


@pytest.mark.parametrize("extra", [",1", ",,1", ",,,1"])
def test_too_many_values_are_found_wherever_a_block_starts(extra, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 100)
    lines = shaking([("walk", 1, 0.3)]).to_csv(index=False).splitlines()
    for at in range(1, 10):
        faulty = [*lines[:at], lines[at] + extra, *lines[at + 1 :], ""]
        (tmp_path / "r.csv").write_text("\n".join(faulty))
        with pytest.raises(CollarError, match=f"line {at + 1}: there are more values"):
            read_recording(tmp_path / "r.csv")


def test_predict_imports_none_of_the_libraries_for_training(tmp_path):
    file = save(shaking([WALK]), tmp_path / "r.csv")
    command = [sys.executable, "-X", "importtime", "-m", "collarkit", "predict", "starter", file]
    imports = subprocess.run(command, capture_output=True, check=True).stderr.decode()
    assert not re.findall(r"\| +(sklearn|scipy\.stats|scipy\.signal|joblib|matplotlib)\b", imports)
