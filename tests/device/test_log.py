"""The log's bounds, and what it does with damage, a full disk, and other models and collars."""

import errno
import io
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from collarkit.emulation.simulated import SimulatedCollar
from collarkit_codegen.spec.collar import Collar
from collarkit_device.collar import log
from collarkit_device.collar.log import Log
from support.collar import ARCHIE, SIMPLE, by_usb, fetch, query
from support.models import tree_model

NAMES = tuple(f"behaviour number {n}" for n in range(18))
BUSY = SimpleNamespace(id=5, labels=NAMES, names=(*NAMES, "bark"))
BUSY_MINUTE = [3] * 18 + [6, 1]


def fill(own, minutes):
    for _ in range(minutes):
        own.add(BUSY, 1, own.next_sequence, BUSY_MINUTE)


def held(own):
    """The numbers of all the minutes that it gives."""
    numbers = []
    while found := own.read(numbers[-1] + 1 if numbers else 0):
        _, first, _, uptime, _, block = found[0]
        assert (uptime, len(block) % 23) == (first, 0)
        numbers += range(first, first + len(block) // 23)
    return numbers


def test_it_is_bounded_and_holds_five_days_of_a_busy_model(tmp_path):
    fill(Log(str(tmp_path), 1), 7 * 1440)
    sizes = [file.stat().st_size for file in tmp_path.iterdir()]
    assert (len(sizes), max(sizes) <= 4096) == (64, True)
    own = Log(str(tmp_path), 1)
    assert own.next_sequence == 7 * 1440
    assert own.read(0)[0][1] < 2 * 1440


def test_collecting_reads_each_record_twice_at_most(tmp_path, monkeypatch):
    class Counted(io.FileIO):
        def read(self, count):
            counts.append(len(data := super().read(count)))
            return data

    fill(own := Log(str(tmp_path), 1), 500)
    counts = []
    monkeypatch.setattr(log, "open", Counted, raising=False)
    assert held(own) == list(range(500))
    assert sum(counts) < 2.1 * sum(file.stat().st_size for file in tmp_path.iterdir())


def test_a_reply_does_not_depend_on_what_was_asked_before(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "FILES", 3)
    other = SimpleNamespace(id=6, labels=NAMES[::-1], names=(*NAMES[::-1], "jump"))
    own, rng, asked = Log(str(tmp_path), 1), np.random.default_rng(0), 0
    for step in range(400):
        for _ in range(rng.integers(4)):
            own.add((BUSY, other)[step // 30 % 2], step // 7, own.next_sequence, BUSY_MINUTE)
        if step % 50 < 25:  # otherwise, the file that it was reading is deleted meanwhile
            asked = max(0, asked + int(rng.integers(-3, 9)))
        assert own.read(asked) == Log(str(tmp_path), 1).read(asked)


def test_restarts_do_not_use_up_the_logs_files(tmp_path):
    for _ in range(300):
        fill(own := Log(str(tmp_path), 1), 1)
    assert held(own) == list(range(300))
    assert len(list(tmp_path.iterdir())) <= 4


def test_damage_costs_the_rest_of_a_file_and_no_number_is_used_twice(tmp_path):
    fill(Log(str(tmp_path), 1), 150)
    files = {file: file.read_bytes() for file in sorted(tmp_path.iterdir())}
    rng = np.random.default_rng(0)
    for _ in range(40):
        for file in tmp_path.iterdir():
            file.unlink()
        for file, content in files.items():
            file.write_bytes(content)
        file = list(files)[rng.integers(2)]
        content = bytearray(files[file])
        content[rng.integers(len(content))] ^= 1 << int(rng.integers(8))
        file.write_bytes(content)
        own = Log(str(tmp_path), 1)
        assert (newest := own.next_sequence) >= 150
        fill(own, 1)
        numbers = held(own)
        assert numbers[-1] == newest
        assert 0 in numbers or 149 in numbers
        assert len(numbers) <= 150


def test_a_full_disk_costs_the_oldest_minutes(tmp_path, monkeypatch):
    def open_within(path, mode):
        if mode != "rb" and sum(file.stat().st_size for file in tmp_path.iterdir()) > disk_bytes:
            raise OSError(errno.ENOSPC, "full")
        return Path(path).open(mode)

    monkeypatch.setattr(log, "open", open_within, raising=False)
    own, disk_bytes = Log(str(tmp_path), 1), 10_000
    fill(own, 1000)
    numbers = held(own)
    assert numbers == list(range(numbers[0], 1000))
    assert len(numbers) > 150
    disk_bytes = 0
    with pytest.raises(OSError, match="full"):
        fill(own, 1)
    assert Log(str(tmp_path), 1).next_sequence == 1000


def test_each_models_minutes_keep_their_names_and_another_collars_are_not_ours(tmp_path, diary):
    other = tree_model(classes=["up", "down"], features=["strength"], events=["up"])
    (data := tmp_path / "data").mkdir()
    for model in (SIMPLE, other, SIMPLE, None):
        (collar := SimulatedCollar.of(model, ARCHIE, data)).run(61)
    assert fetch(by_usb(collar), diary).minutes == 3
    assert query(diary.path, "SELECT model FROM minutes") == [
        (m.id,) for m in (SIMPLE, other, SIMPLE)
    ]
    rows = query(diary.path, "SELECT minute, label FROM totals WHERE seconds > 50")
    assert [label in other.labels for _, label in rows] == [False, True, False]

    (collar := SimulatedCollar.of(SIMPLE, Collar(name="Tom"), data)).run(61)
    assert fetch(by_usb(collar), diary).minutes == 1
