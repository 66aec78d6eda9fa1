"""The labelling page's server: the files that it saves, its checks, and the search for taps."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from collarkit.labelling.app import label_app
from collarkit.labelling.media import Media, Sound
from collarkit.labelling.taps import propose_sync
from collarkit.loading.read import read_recording, read_recordings
from collarkit.recordings.options import Reading
from support.filming import film, tapped
from support.recordings import save, shaking

TWO = [("rest", 10, 0), ("walk", 10, 0.3)]


def client(path, media=None, **options):
    (recording,) = read_recordings([path], Reading(**options))
    return label_app(recording, Reading(**options), media).test_client()


def put(server, *marks):
    marks = [dict(zip(("start_ms", "end_ms", "label"), mark, strict=True)) for mark in marks]
    revision = server.get("/state").json["revision"]
    return server.put("/state", json={"revision": revision, "marks": marks, "settings": {}})


def test_the_page_starts_from_the_label_column_and_its_file_replaces_it(tmp_path):
    frame = shaking(TWO, 50)
    path = save(frame[frame["t_ms"] // 1000 != 15], tmp_path / "r.csv")
    server = client(path)
    marks = [
        tuple(m[key] for key in ("start_ms", "end_ms", "label"))
        for m in server.get("/state").json["marks"]
    ]
    assert marks == [(0, 10_000, "rest"), (10_000, 15_000, "walk"), (16_000, 20_000, "walk")]
    put(server, *marks)
    assert not (tmp_path / "r.labels.csv").exists()
    assert put(server, (12_000, 99_000, "run")).json["seconds"] == pytest.approx({"run": 7})
    assert read_recording(path).label_seconds() == pytest.approx({"run": 7})
    put(server)
    assert read_recording(path).label_names == []


def test_each_animal_of_a_file_keeps_its_own_labels(tmp_path):
    path = save(pd.concat([shaking(TWO, 50).assign(ID=name) for name in "abc"]), tmp_path / "r.csv")
    put(client(path, animal="a"), (0, 1000, "sit"))
    assert [r.label_names for r in read_recordings([path], Reading())][:2] == [
        ["sit"],
        ["rest", "walk"],
    ]
    put(client(path, animal="b"), (0, 2000, "=eat"))
    got = [recording.label_names for recording in read_recordings([path], Reading())]
    assert got == [["sit"], ["=eat"], ["rest", "walk"]]


@pytest.mark.parametrize("mark", [(5, 1, "a"), (-1, 1, "a"), (0, 1, " "), (0, "NaN", "a")], ids=str)
def test_nonsense_is_not_saved(tmp_path, mark):
    assert put(client(save(shaking(TWO), tmp_path / "r.csv")), mark).status_code == 400
    assert [path.name for path in tmp_path.iterdir()] == ["r.csv"]


def test_only_the_files_given_are_served(tmp_path):
    video = film(tmp_path / "v.mp4", 1)
    server = client(save(shaking(TWO), tmp_path / "r.csv"), Media(video))
    assert server.get("/media", headers={"Range": "bytes=4-11"}).data == video.read_bytes()[4:12]
    for path in ("/r.csv", "/media/r.csv", "/static/../app.py", f"/static/{tmp_path}/r.csv"):
        assert server.get(path, follow_redirects=True).status_code == 404
    assert server.get("/signal?start_ms=0&end_ms=9&columns=1e9").status_code == 400
    assert "no sound" in server.get("/taps").json["error"]
    assert "--start" in server.get("/clock?time=10:00:00").json["error"]


def test_a_zoomed_out_signal_keeps_its_peaks(tmp_path):
    server = client(save(tapped([("", 600, 0)], [333.3]), tmp_path / "r.csv"))
    columns = np.frombuffer(server.get("/signal?start_ms=0&end_ms=1200000&columns=12").data)
    highest_x = columns.reshape(12, 3, 2)[:, 0, 1].round(1)
    np.testing.assert_array_equal(highest_x, [0, 0, 0, 1.8, 0, 0, *[np.nan] * 6])


@pytest.mark.parametrize(
    ("name", "content", "words", "message"),
    [
        ("v.mp4", "no film", ["v.mp4"], "ffmpeg -i"),
        ("r.labels.csv", "start,end,label,note\n1,2,sit,mine\n", [], "Rename it r_labels.csv"),
        ("r.labels.csv", "start_ms,end_ms,label\n", ["--labels", "other.txt"], "without --labels"),
        ("r.page.json", '{"version": 3}', [], "newer collarkit"),
    ],
    ids=range(4),
)
def test_label_refuses_to_start_with_a_bad_or_conflicting_file(
    collarkit, name, content, words, message
):
    save(shaking(TWO), Path("r.csv"))
    Path(name).write_text(content)
    Path("other.txt").write_text("1.0\t2.0\tsit\n")
    assert message in collarkit.fails("label", "r.csv", *words, "--no-browser")
    assert Path(name).read_text() == content


def test_swapped_arguments_are_explained(collarkit):
    save(shaking(TWO), Path("cat.csv"))
    film(Path("cat.mp4"), 1)
    message = collarkit.fails("label", "cat.mp4", "cat.csv", "--no-browser")
    assert "cat.mp4 is video" in message
    assert "order of the arguments" in message


def proposed(tmp_path, heard_s, felt_s, seconds=120):
    """The sync proposed for these taps, in a recording with some walking and a sound with noise."""
    frame = tapped([("", seconds / 2, 0), ("", seconds / 2, 0.4)], felt_s)
    peaks = np.random.default_rng(0).uniform(0.01, 0.03, seconds * 250)
    peaks[np.rint(np.array(heard_s) * 250).astype(int)] = np.linspace(0.9, 0.5, len(heard_s))
    return propose_sync(
        Sound(np.arange(len(peaks)) * 4.0, peaks), read_recording(save(frame, tmp_path / "r.csv"))
    )


def test_taps_are_found_among_other_knocks(tmp_path):
    taps_s = np.array([20, 20.4, 21.3, 21.9, 23])
    found = proposed(tmp_path, [*taps_s + 7.5, 3, 50, 77], [*taps_s, 9, 41, 88, 101])
    assert (found.count, found.pairs) == (5, [pytest.approx((27_500, 20_000), abs=15)])


def test_taps_at_both_ends_give_the_drift(tmp_path):
    heard_s = np.array([5, 5.5, 6, 580, 580.5, 581])
    found = proposed(tmp_path, heard_s, 2 + heard_s * 1.001, 600)
    assert found.pairs == [pytest.approx((s * 1000, 2000 + s * 1001), abs=15) for s in (5, 581)]


@pytest.mark.parametrize("seed", range(6))
def test_unrelated_knocks_propose_nothing(tmp_path, seed):
    heard_s, felt_s = np.random.default_rng(seed).uniform(1, 119, (2, 3 + 8 * seed))
    assert proposed(tmp_path, heard_s, felt_s) is None
