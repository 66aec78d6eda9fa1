"""What the released firmware stored or sends is collected whole. The lessons' own tests check what
they were taught.
"""

import shutil
from pathlib import Path

import pytest

from collarkit.diary.store import Diary
from collarkit.emulation.direct import DirectTransport
from collarkit.emulation.nano import Nano
from collarkit.emulation.nano_engines import NativeEngine, build_program
from collarkit.emulation.simavr import SOURCES
from collarkit.emulation.uno import Fault
from collarkit.home import home
from collarkit.link import collars
from collarkit.link.connection import Connection
from collarkit.link.follow import Follower
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model_file import load_model
from collarkit_device.link.protocol import decode
from support import released
from support.classroom import Classroom, build, totals
from support.collar import by_air, by_usb, diary_totals, fetch, query
from support.micropython import RealCollar
from support.native import SANITIZED

LATER = "a minute later, with no sensor"


class Transcript:
    """Answers as the released firmware did. A request that it was never sent fails the test."""

    name, unread = "a transcript", b""

    def __init__(self, name):
        self.replies = released.answer(name)

    def write(self, data):
        version, *request = decode(data)
        assert version == "1"
        self.unread += self.replies[" ".join(request)].encode()

    def read(self, timeout_s):
        data, self.unread = self.unread, b""
        return data

    def now_s(self):
        return self.replies["utc_s"]

    def close(self):
        pass


def log_once(transport, path):
    """Collects as `log --once` does, and returns the first line that it prints."""
    said = []
    with Diary(path) as diary:
        Follower(Connection(transport), diary, said.append, None).run(lambda: True, once=True)
    return said[0]


def minutes_in(diary, pet):
    """In the form in which the release's are kept."""
    columns = "id, collar, log, sequence, boot, uptime_s, model"
    rows = query(diary, f"SELECT {columns} FROM minutes WHERE pet = '{pet}' ORDER BY sequence")
    counts = ("label, seconds FROM totals", "name, count FROM events")
    return [
        [*place, *(dict(query(diary, f"SELECT {one} WHERE minute = {row}")) for one in counts)]
        for row, *place in rows
    ]


def test_the_real_image_gives_up_its_log_to_requests_that_it_knows(tmp_path):
    with Diary(tmp_path / "d") as diary:
        collected = fetch(Connection(Transcript("nano/image_usb.json")), diary)
    assert str(collected) == "Rex: 3 new minutes."
    assert diary_totals(tmp_path / "d") == {"resting": 177, "unknown": 3}


@pytest.mark.parametrize(("board", "pet", "new"), [("nano", "Tom", 10), ("micropython", "Rex", 5)])
def test_a_log_is_fetched_over_usb_into_a_new_diary_or_the_released_one(tmp_path, board, pet, new):
    then = released.answer(f"{board}/minutes.json")["minutes"]
    old = released.copy("diary/diary.sqlite", tmp_path)
    for diary, count in ((tmp_path / "new", len(then)), (old, new)):
        said = log_once(Transcript(f"{board}/usb.json"), diary)
        assert said.startswith(f"{pet}: {count} new minutes.")
        assert minutes_in(diary, pet) == then
    assert query(old, "SELECT count(*) FROM minutes WHERE start_utc_s IS NULL") == [(0,)]
    assert len(query(old, "SELECT * FROM pets")) == 5


def test_a_collars_file_keeps_its_key_and_calibration():
    released.copy("collars/0badcafe.json", home() / "collars")
    then = released.answer("collars/0badcafe.json")["collar"]
    assert collars.find_collar("Tom").model_dump(mode="json", include=set(then)) == then


def test_a_nano_carries_on_from_the_released_flash(collarkit):
    released.copy("collars/0badcafe.json", home() / "collars")
    model = released.copy("models/combined.json")
    collarkit("export", model, "--board", "nano33iot", "--collar", "Tom", "-o", "Tom")
    flags = [*SANITIZED, "-I", SOURCES / "nano", Path(__file__).with_name("flash_rig.c")]
    nano = Nano(NativeEngine(build_program("cc", flags, Path("Tom/src").resolve(), "nano")))
    nano.engine.command(-1, 0, 0, released.content("nano/flash.bin"))
    nano.run(130)
    then = released.answer("nano/minutes.json")["minutes"]
    connections = {"usb": by_usb, "air": lambda nano: by_air(nano, collars.find_collar("Tom"))}
    for name, connect in connections.items():
        nano.reset()
        with Diary(Path(name)) as diary:
            fetch(connect(nano), diary)
        now = minutes_in(name, "Tom")
        assert now[: len(then)] == then
        assert [row[:3] for row in now] == [[*then[0][:2], n] for n in range(len(then) + 2)]


def test_a_micropython_collar_carries_on_from_the_released_log(tmp_path):
    data = shutil.copytree(released.FILES / "micropython/collar", tmp_path / "data")
    model = load_model(released.copy("models/centroid.json", tmp_path))
    board = RealCollar(model, Collar(name="Rex", id="0badbeef"), data)
    board.run(130)
    log_once(DirectTransport(board), tmp_path / "d")
    then = released.answer("micropython/minutes.json")["minutes"]
    now = minutes_in(tmp_path / "d", "Rex")
    assert now[: len(then)] == then
    assert [row[:3] for row in now] == [[*then[0][:2], n] for n in range(len(then) + 2)]


def test_a_micropython_lesson_keeps_its_log_and_the_days_totals(tmp_path):
    data = shutil.copytree(released.FILES / "micropython/lesson", tmp_path / "data")
    then, board = released.answer("micropython/lesson.json"), RealCollar(None, None, data)
    log_once(DirectTransport(board), tmp_path / "d")
    assert minutes_in(tmp_path / "d", "classroom 123456") == then["minutes"]
    board.set_fault(Fault.UNPOWERED)
    board.reset()
    assert totals(Classroom(board=board).wait(61)) == then[LATER]


def test_an_uno_keeps_the_totals_of_a_model_whose_labels_fill_several_slots(tmp_path):
    model = load_model(released.copy("models/rules.json", tmp_path))
    classroom = Classroom(build(model)[0], eeprom=released.eeprom("model.hex"))
    classroom.board.set_fault(Fault.UNPOWERED)
    assert "carry on from earlier: 3.0 min" in classroom.restart(power=True)
    assert totals(classroom.wait(61)) == released.answer("uno/model.json")[LATER]
