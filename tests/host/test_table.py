"""Untidy files read the same as a clean one, or are refused with a message that gives the cause."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from collarkit.loading.read import read_recording
from collarkit_codegen.errors import CollarError

CLEAN = "t_ms,ax,ay,az,label\n" + "".join(
    f"{40 * i},0.0{i % 7}5,-0.25,0.975,{'NA' if i < 30 else 'café'}\n" for i in range(50)
)


def read(text, tmp_path, name="r.csv", **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_recording(tmp_path / name, **options)


def reordered(text):
    frame = pd.read_csv(io.StringIO(text), keep_default_na=False)
    return frame[frame.columns[::-1]].assign(note="x").to_csv()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("café\n", "café,\n"),
        CLEAN.replace("\n", "\n\n") + ",,,,\n",
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace("t_ms,ax,ay,az,label", '"T_MS","Ax","Ay","Az","Label"'),
        "Morning walk\n\nlogged by, the collar\n" + CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("café", "CAFE\u0301", 3),
        CLEAN + "2000,0.01,-",
        CLEAN + "2000,0.01",
        reordered(CLEAN),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
    ],
    ids=range(19),
)
def test_untidy_variants_read_the_same(saved, tmp_path):
    got = read(saved, tmp_path)
    assert (
        got.values.tolist()
        == np.float32([[i % 7 / 100 + 0.005, -0.25, 0.975] for i in range(50)]).tolist()
    )
    assert got.clock.t_ms == pytest.approx(np.arange(50) * 40)
    assert got.label_seconds() == pytest.approx({"NA": 1.2, "café": 0.8})


def test_gzip_and_parquet_hold_the_same(tmp_path):
    parquet = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False).to_parquet()
    plain = read(CLEAN, tmp_path)
    for content, name in [(gzip.compress(CLEAN.encode()), "r.csv.gz"), (parquet, "r.parquet")]:
        got = read(content, tmp_path, name)
        assert (got.fingerprint, got.label_seconds()) == (plain.fingerprint, plain.label_seconds())
        with pytest.raises(CollarError, match="cut short"):
            read(content[:-20], tmp_path, name)


def test_a_cut_last_line_is_reported(tmp_path):
    (note,) = read(CLEAN + "2000,0.01", tmp_path).notes
    assert "line 52 is cut short" in note


def test_empty_gyro_columns_mean_no_gyro(tmp_path):
    assert read("t_ms,ax,ay,az,gx,gy,gz\n0,0,0,1,,,\n40,0,0,1,,,\n", tmp_path).axes == 3


def test_a_file_with_no_times_takes_a_rate(tmp_path):
    assert read("ax,ay,az\n" + "0,0,1\n" * 100, tmp_path, rate_hz=50).seconds == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("t_ms,ax,ay,az\n", "fewer than two samples"),
        ("Dear diary,\nthe cat slept.\n", "no header"),
        (CLEAN.replace("az,", "height,"), "no column az"),
        (CLEAN.replace("label", "gx"), "no column gy, gz"),
        (CLEAN.replace("label", "AX"), "two columns named ax"),
        (CLEAN.replace("t_ms", "when"), "no column of times.*--rate"),
        (CLEAN.replace("\n80,0.025", "\n80,oops"), "line 4: ax is 'oops'"),
        (CLEAN.replace("\n80,", "\n80,1,"), "line 4: there are more values"),
        (CLEAN.replace("\n80,", "\n80,1,2,3,"), "line 4: there are more values"),
        (CLEAN.replace("\n0,", "\n0,1,2,3,"), "line 2: there are more values"),
        (CLEAN.replace("\n80,", '\n"80,'), "line 4: a quote"),
        (CLEAN.replace("\n1040,", '\n"1,040",'), "line 28.*two ways"),
        (CLEAN.replace("\n1000,", "\n1.000,"), "line 27: t_ms goes back.*thousands"),
        (CLEAN.replace("\n1800,", "\n0,"), "line 47: t_ms goes back"),
        ("t_ms,ax,ay,az\n" + "5,0,0,1\n" * 9, "never advance"),
        ("t_ms,ax,ay,az\n0,0,0,1\n0.04,0,0,1\n0.08,0,0,1\n", "t_ms is in ms"),
        (CLEAN.encode("utf-16-le"), "no byte-order mark.*UTF-8"),
    ],
    ids=range(18),
)
def test_an_unreadable_file_is_refused_with_its_cause(content, message, tmp_path):
    with pytest.raises(CollarError, match=message):
        read(content, tmp_path)
