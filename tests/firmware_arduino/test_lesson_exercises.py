"""The exercises of docs/classroom.md, and the ways to get the sketch, on the emulated UNO."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from collarkit.emulation.uno import Uno
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.targets.arduino.build import _DEBIAN_BUILDER
from collarkit_codegen.targets.arduino.export import LIBRARY, export_sketch
from collarkit_codegen.toolchain import flash_image, run_tool
from support import released
from support.classroom import MOTIONS, Classroom, build, changed, learned, shake

GUIDE = (LIBRARY.parent / "docs/classroom.md").read_text("utf-8")
ON_ITS_SIDE = np.array([[1.0, 0, 0]])
SLEEPING, TILT = "{'s'", '{"tilt"'


def test_the_library_installs_alone_and_its_lesson_builds(tmp_path):
    installed = shutil.copytree(LIBRARY, tmp_path / "libraries" / "collarkit")
    assert "depends" not in (installed / "library.properties").read_text()
    (tmp_path / "build").mkdir()
    paths = ("-libraries", installed.parent, "-build-path", tmp_path / "build")
    sketch = installed / "examples/Classroom/Classroom.ino"
    options = (*_DEBIAN_BUILDER, "-fqbn", UNO.arduino.fqbn, "-warnings", "all")
    said = run_tool("arduino-builder", ["-compile", *options, *paths, sketch])
    assert not re.findall(r".*(?:ck_\w+\.[ch]|\.ino):.*warning.*|WARNING.*", said)
    image = flash_image(tmp_path / "build/Classroom.ino.elf")
    assert Classroom.taught(image=image).sees("walking") == "walking"


def test_the_export_is_small(tmp_path):
    sketch = export_sketch(None, UNO, tmp_path / "Classroom")
    assert len(sketch.read_text().splitlines()) <= 200
    assert len([path for path in sketch.parent.rglob("*") if path.is_file()]) <= 30


def test_beep_when_playing():
    # simavr does not play a tone on a pin, so the sketch also prints when it starts one.
    edit = changed("if (activity == named", ("880, 200);", '880, 200), Serial.println("beep");'))
    classroom = Classroom.taught(image=build(edit=edit)[0])
    for activity, beeps in (("walking", 0), ("playing", 3), ("resting", 0)):
        assert classroom.sees(activity) == activity
        assert classroom.wait(6).count("beep") == beeps


def test_a_fourth_activity_keeps_what_was_taught_but_two_features_cannot_tell_it():
    classroom = Classroom.taught(image=build(edit=changed(SLEEPING))[0])
    assert "Type r, w, p or s" in classroom.greeting
    assert "Not taught yet: sleeping" in classroom.greeting
    assert classroom.sees("playing") == "playing"
    classroom.teach("sleeping", ON_ITS_SIDE)
    resting, *_, sleeping = learned(classroom.board, activities=4)[1]
    assert sleeping == pytest.approx(resting, abs=2)


def test_tilt_tells_sleeping_from_resting():
    image, static_bytes = build(edit=changed(SLEEPING, TILT))
    classroom = Classroom.taught(image=image)
    assert "features have changed, so teach it again" in classroom.greeting
    assert "nothing to forget" in classroom.type("x")  # examples without tilt are of no use
    assert "rhythm 0.0 /s, tilt 90.0 deg" in classroom.teach("resting")
    classroom.teach("sleeping", ON_ITS_SIDE)
    assert "Now: sleeping  (strength 0.001, rhythm 0.0, tilt 0.0)" in classroom.wait(6)
    assert classroom.board.leds == (True, True, False)
    classroom.move("resting")
    said = classroom.wait(20)
    assert "Now: resting" in said
    assert re.search(r"Today: resting .*, sleeping 0\.\d min", said)
    assert 2048 - static_bytes - classroom.board.stack_bytes(static_bytes) >= 700


def test_a_feature_of_your_own():
    function = re.search(r"^float biggest\(\) \{.*?^\}\n", GUIDE, re.M | re.S)[0]
    row = re.search(r'\{"biggest".*?\},', GUIDE)[0]
    edit = changed(("// The features in use", function + "//"), ("// " + TILT, row + " //"))
    said = Classroom(image=build(edit=edit)[0]).teach("playing")
    assert re.search(r"Recorded playing: .*, biggest 2\.[34]\d\d g", said)


def test_without_scaling_rhythm_decides():
    slow_leaps = shake(1.5, 1.5)
    unscaled = build(edit=changed(("sq(gap / spread(f))", "sq(gap)")))[0]
    assert Classroom.taught().sees(slow_leaps) == "playing"
    assert Classroom.taught(image=unscaled).sees(slow_leaps) == "walking"


def test_a_small_dogs_trot_is_mistaken_until_it_is_taught():
    classroom, trot = Classroom.taught(), shake(0.6, 5)
    assert classroom.sees(trot) == "playing"
    classroom.teach("walking", trot)
    assert [classroom.sees(motion) for motion in (trot, "playing")] == ["walking", "playing"]


def test_the_serial_plotter_gets_the_features_and_nothing_else():
    edit = changed("lesson.useSerialPlotter", ('"rhythm"', '"beat rate"'))
    classroom = Classroom(board=Uno(build(edit=edit)[0]))
    said = classroom.greeting
    for activity in MOTIONS:
        classroom.move(activity)
        said += classroom.type(activity[0]) + classroom.tap() + classroom.wait(20)
    lines = said.split("\r\n")[:-1]
    assert len(lines) > 25
    assert all(re.fullmatch(r"strength:\d\.\d{3},beat_rate:\d\.\d", line) for line in lines)
    assert [row[0] for row in learned(classroom.board)[1]] == [8, 8, 8]


def test_what_the_released_sketch_was_taught_is_kept():
    classroom = Classroom(eeprom=released.eeprom("lesson.hex"))
    assert "carry on from earlier: 2.0 min" in classroom.greeting
    assert "changed" not in classroom.greeting
    reported = ([354, 122], [[8, 2, 0], [8, 206, 150], [8, 834, 300]])  # by the released sketch
    for _ in range(2):  # the second time, both saves are in the new format
        assert learned(classroom.board) == reported
        assert [classroom.sees(activity) for activity in MOTIONS] == list(MOTIONS)
        assert "Not taught yet: playing" in classroom.type("u")
        classroom.type("u")
        assert "changed" not in classroom.restart(power=True)


def test_so_is_what_a_changed_released_sketch_was_taught():
    """It had sleeping, tilt, and the highest total acceleration in thousandths of a g."""
    function = "float highest() { return total(0); }\n//"
    row = '{"highest", highest, "g", 3},'
    edit = changed(
        SLEEPING, TILT, ("// The features in use", function), ('g", 1},', 'g", 1},' + row)
    )
    classroom = Classroom(image=build(edit=edit)[0], eeprom=released.eeprom("lesson_changed.hex"))
    spreads, centroids = learned(classroom.board, 4, 4)
    assert spreads == pytest.approx([341, 124, 3897, 568], abs=1)
    assert centroids == [
        [8, 2, 0, 8999, 1003],
        [8, 206, 150, 8999, 1292],
        [8, 834, 300, 8999, 2381],
        [8, 1, 0, -1, 1002],
    ]
    classroom.move(ON_ITS_SIDE)
    assert "Now: sleeping" in classroom.wait(5)


def test_an_export_over_a_released_one_leaves_none_of_its_lesson(collarkit):
    Path("Old/src").mkdir(parents=True)
    for name in ("ck_lesson.c", "ck_taught.c", "ck_taught_store.c", "ck_classroom_time.c"):
        Path("Old/src", name).touch()
    collarkit("export", "--board", "uno", "-o", "Old", "--force")
    assert list(Path("Old/src").glob("*.c")) == []
