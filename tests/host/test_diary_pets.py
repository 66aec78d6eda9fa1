"""Whose minutes are whose, and the owner's corrections."""

import os
import time
from pathlib import Path

import bleak
import pytest

from collarkit.emulation.direct import DirectTransport
from collarkit.home import home
from collarkit.link import collars
from collarkit_codegen.spec.collar import Collar as Identity
from collarkit_codegen.spec.model_file import save_model
from support.bleak import stand_in_for_bleak
from support.collar import ARCHIE, SIMPLE, query, start
from support.diaries import ODD_PET, at_s, pet_minutes
from support.emulator import emulate
from support.scripted import Collar, World

UTC = "--timezone=UTC"
NANO = ("--board", "nano33iot")


@pytest.fixture
def world(collarkit, monkeypatch):
    world = World(at_s("2026-12-01 00:00"))
    monkeypatch.setattr(time, "time", lambda: world.now_s)
    return world


@pytest.fixture
def log(collarkit, world, monkeypatch):
    """Lets some hours pass for these collars, and then runs `log` on each."""

    def run(*boards, hours=1, options=()):
        world.now_s += 3600 * hours
        said = ""
        for board in boards:
            board.catch_up()
            monkeypatch.setattr("collarkit.link.logger.UsbTransport", lambda _, own=board: own)
            said += collarkit("log", "--once", "--port", "p", *options).out
        return said

    return run


def pets():
    return pet_minutes(home() / "diary.sqlite")


def test_the_pet_is_remembered_through_an_upload(world, log):
    collar = Collar(world, pace=1)
    log(collar)
    assert "earlier ones stay with 'Tom'" in log(collar, options=("--pet", "Felix"))
    log(collar)
    collar.upload()
    log(collar)
    assert pets() == {"Tom": 60, "Felix": 180}


@pytest.mark.parametrize("second_id", [0x0BADCAFE, 0x12345678])
def test_two_boards_that_run_at_once_are_kept_apart(collarkit, world, log, second_id):
    one, two = Collar(world, pace=1), Collar(world, id=second_id, pace=1)
    said = log(one, two)
    assert ("one collar's identity" if one.id == two.id else "with one name") in said
    one.upload()
    log(one, two)
    assert pets() == {"Tom": 120, "Tom (2)": 120}
    assert "--of" in collarkit.fails("diary", "move", "Tom", "Rex")
    collarkit("diary", "rename", "tom (2)", "Luna")
    log(one, two)
    assert pets() == {"Tom": 180, "Luna": 180}
    collarkit("diary", "merge", "Luna", "Tom")
    log(one, two)
    assert pets() == {"Tom": 480}


def test_a_third_board_with_one_identity_gets_the_next_number(world, log):
    log(*(Collar(world, pace=1) for _ in range(3)))
    assert pets() == {"Tom": 60, "Tom (2)": 60, "Tom (3)": 60}


def test_a_replacement_and_a_chosen_spare_join_the_pet(world, log):
    log(Collar(world, pace=1))
    replacement, spare = Collar(world, id=2, pace=1), Collar(world, "Spare", 3, pace=1)
    log(spare, hours=0, options=("--pet", "tom"))
    spare.upload()
    assert "Two" not in log(replacement, spare)
    assert pets() == {"Tom": 180}


def test_an_overlap_that_a_wrong_clock_faked_is_undone(world, log):
    collar = Collar(world, pace=1)
    log(collar, hours=48)
    collar.upload()
    world.clock_error_s = -86_400
    log(collar, hours=30)
    world.clock_error_s = 0
    log(collar)
    assert pets() == {"Tom": 79 * 60}


@pytest.mark.parametrize("emulator_first", [False, True])
def test_an_emulators_minutes_never_join_a_real_pet(collarkit, world, log, emulator_first):
    real, emulated = Collar(world, pace=1), Collar(world, pace=1, emulated=True)
    for _ in range(2):
        log(*([emulated, real] if emulator_first else [real, emulated]))
    log(emulated, options=("--pet", "TOM"))
    assert pets() == {"Tom": 120, "Tom (simulated)": 180}
    said = collarkit("report", "--json").json["pets"]
    assert [pet["simulated"] for pet in said] == [False, True]
    assert "simulated" in collarkit.fails("diary", "merge", "Tom (simulated)", "Tom")


@pytest.mark.parametrize("board", ["nano33iot", "micropython"])
def test_emulate_tells_log_that_it_is_simulated(collarkit, board):
    save_model(SIMPLE, Path("m.json"))
    collars.save_collar(ARCHIE)
    with emulate("m.json", "--board", board, "--collar", ARCHIE.name, "--speed", 3000) as emulator:
        emulator.expect("on for 1 h")
        said = collarkit("log", "--once", "--port", emulator.port).out
    assert "marked as simulated" in said
    assert [pet["simulated"] for pet in collarkit("report", "--json").json["pets"]] == [True]


def test_exports_never_share_an_identity_by_default(collarkit):
    collarkit("export", *NANO, "-o", "A", "--collar", "Tom")
    assert "give --collar one of 'Tom'" in collarkit("export", *NANO, "-o", "B").err
    collarkit("export", *NANO, "-o", "B", "--force")
    known = collars.known_collars()
    assert [one.name for one in known] == ["Tom", "collar", "collar 2"]
    assert len({one.id for one in known}) == len({one.key for one in known}) == 3


def test_the_export_that_flash_advises_keeps_the_name(collarkit, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    said = collarkit.fails("flash", *NANO, "--collar", "Luna May")
    assert "`collarkit export --board nano33iot --collar 'Luna May' -o Collar`" in said


def test_the_export_that_flash_advises_does_not_make_a_second_collar(collarkit, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    assert "--collar" not in collarkit.fails("flash", *NANO)
    collarkit("export", *NANO, "-o", "A", "--collar", "Tom")
    assert "--collar Tom -o Collar`" in collarkit.fails("flash", *NANO)
    collarkit("export", *NANO, "-o", "B", "--collar", "Luna")
    assert "--collar NAME -o Collar`" in collarkit.fails("flash", *NANO)


@pytest.fixture
def one_on_usb(collarkit, monkeypatch):
    tom, luna = Identity(name="Tom"), start()
    plugged = start(collar=tom)
    for board, identity in ((plugged, tom), (luna, ARCHIE)):
        board.run(200)
        collars.save_collar(identity)
    stand_in_for_bleak(monkeypatch, luna)
    monkeypatch.setattr("collarkit.link.usb.board_ports", lambda: ["p"])
    monkeypatch.setattr("collarkit.link.logger.UsbTransport", lambda _: DirectTransport(plugged))


@pytest.mark.usefixtures("one_on_usb")
def test_plain_log_collects_the_other_collar_by_radio(collarkit, monkeypatch):
    assert f"Listening for {ARCHIE.name}." in collarkit("log", "--once").out
    assert set(pets()) == {"Tom", ARCHIE.name}

    async def refuse(*_, **__):
        raise bleak.exc.BleakError("no adapter")

    monkeypatch.setattr(bleak.BleakScanner, "find_device_by_filter", refuse)
    assert "Bluetooth cannot be used" in collarkit("log", "--once").out
    collarkit("collars", "forget", ARCHIE.name)
    assert "Listening" not in collarkit("log", "--once").out
    assert set(pets()) == {"Tom", ARCHIE.name}


def test_collars_are_listed_and_renamed(collarkit):
    assert "No collar" in collarkit("collars").out
    for collar in (ARCHIE, Identity(name="Tom")):
        collars.save_collar(collar)
    assert "already" in collarkit.fails("collars", "rename", ARCHIE.name, "TOM")
    collarkit("collars", "rename", ARCHIE.name, "Rex")
    assert collarkit("collars", "list", "--json").json["collars"][0]["id"] == ARCHIE.id
    assert collars.find_collar("rex").key == ARCHIE.key
    assert ARCHIE.key not in collarkit("collars").out


def worn(collarkit, pet):
    days = collarkit("report", "--json", UTC, "--pet", pet).json["days"]
    return [round(day["worn_minutes"]) for day in days]


def test_a_stretch_is_moved_left_out_and_put_back(collarkit, world, log):
    collar = Collar(world, pace=1)
    log(collar, hours=48)
    collarkit("diary", "move", "tom", ODD_PET, "--from=2026-12-01 18:00", "--to=2026-12-01", UTC)
    assert (worn(collarkit, "Tom"), worn(collarkit, ODD_PET)) == ([1080, 1440, 0], [360, 0, 0])
    vet = ("--from", "2026-12-02 23:00", "--to", "2026-12-03T01:00", "--reason", "the vet's")
    assert "Left out 60 minutes" in collarkit("diary", "leave-out", "Tom", *vet, UTC).out
    log(collar, hours=3)
    assert worn(collarkit, "Tom") == [1080, 1380, 120]
    assert "23:00 to 2026-12-03 01:00 (the vet's)" in collarkit("report", UTC).out
    listed = collarkit("diary", "list", "--json", UTC).json
    assert [(pet["pet"], pet["minutes"]) for pet in listed["pets"]] == [
        (ODD_PET, 360),
        ("Tom", 2700),
    ]
    assert "1. Tom: " in collarkit("diary").out

    collarkit("diary", "merge", "Tom", ODD_PET)
    assert worn(collarkit, ODD_PET) == [1440, 1380, 120]
    collarkit("diary", "put-back", 1)
    collarkit("diary", "move", "0badcafe", "Rex", "--from", "2026-12-03", UTC)
    log(collar)
    assert (worn(collarkit, ODD_PET), worn(collarkit, "Rex")) == ([1440, 1440, 0], [240])
    assert query(home() / "diary.sqlite", "SELECT sum(seconds) / 60 FROM totals") == [(52 * 60,)]


def test_mistakes_in_housekeeping_are_named_and_change_nothing(collarkit, world, log):
    assert "no diary" in collarkit.fails("diary")
    log(Collar(world), Collar(world, "Luna", 2))
    before = (home() / "diary.sqlite").read_bytes()
    for words, message in (
        (["rename", "Rex", "Max"], "no pet named 'Rex'"),
        (["rename", "Tom", "luna"], "diary merge"),
        (["rename", "Tom", " "], "plain text"),
        (["merge", "Tom", "TOM"], "two different"),
        (["move", "Rex", "Tom"], "no collar 'Rex'"),
        (["move", "Tom", "New", "--to", "2020-01-01"], "no minutes in that time"),
        (["leave-out", "Tom", "--from", "2026-12-02", "--to", "2026-12-01"], "later than"),
        (["put-back", 7], "No stretch 7"),
        (["date", 1], "either"),
    ):
        assert message in collarkit.fails("diary", *words)
    assert (home() / "diary.sqlite").read_bytes() == before
