"""A pupil's changes to the lesson's main.py, and the upgrade, under the real interpreter."""

import shutil

import pytest

from collarkit.emulation.simulated import SimulatedCollar
from collarkit_codegen.errors import CollarError
from collarkit_codegen.targets.micropython.mpy_export import export_files
from support import released
from support.classroom import ALL, DARK, MOTIONS, Classroom, changed, learned, totals
from support.collar import ARCHIE, SIMPLE
from support.micropython import RealCollar

RELEASED = released.content("micropython/lesson/taught.json").decode()
STRENGTH = "return sqrt(average([(one - middle) ** 2 for one in total]))"


@pytest.fixture
def lesson(tmp_path):
    """Starts a board that the released lesson was taught on, with these changes to main.py."""
    (tmp_path / "taught.json").write_text(RELEASED)

    def start(*changes):
        edit = changed(*changes) if changes else None
        return Classroom(board=RealCollar(None, None, tmp_path, edit))

    return start


def test_what_the_released_lesson_was_taught_is_kept(lesson, tmp_path):
    for _ in range(2):  # the second time, the file is in the new format
        classroom = lesson()
        assert "changed" not in classroom.greeting
        centroids = [[8, 0, 0], [8, 210, 175], [8, 851, 325]]
        assert learned(classroom.board) == ([362, 134], centroids)
        assert [classroom.sees(activity) for activity in MOTIONS] == list(MOTIONS)
        assert "Not taught yet: playing" in classroom.type("u")
        classroom.type("u")
        assert '"version": 2' in (tmp_path / "taught.json").read_text()


def test_a_fourth_activity_keeps_what_was_taught_and_tilt_starts_afresh(lesson):
    classroom = lesson('("s", ')
    assert "Not taught yet: sleeping." in classroom.greeting
    assert classroom.sees("walking") == "walking"
    classroom = lesson('("s", ', '("tilt", ')
    assert "features have changed, so teach it again" in classroom.greeting
    assert "tilt 90.0 deg" in classroom.teach("resting")
    classroom.teach("sleeping", MOTIONS["resting"][:, ::-1])
    assert "Now: sleeping  (strength 0.000, rhythm 0.0, tilt 0.0)" in classroom.wait(3)


def test_the_loop_can_act_on_the_activity(lesson):
    classroom = lesson('if activity == "playing"')
    assert "Woof!" not in classroom.wait(5)
    classroom.move("playing")
    assert "Woof!" in classroom.wait(5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ((STRENGTH, 'return float("nan")'), "the feature strength is not a number"),
        ((STRENGTH, "return 1000 * middle"), "the feature strength is too big"),
        (("lesson.show(activity, features)", ""), "must call lesson.show()"),
        ((".count += 1", ".count = 1"), "learn() must count each example once"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_learned(lesson, tmp_path, change, message):
    classroom = lesson(change)
    before = learned(classroom.board)
    classroom.type("w"), classroom.tap()
    said = classroom.wait(2.5)
    assert message in said
    assert "Nothing was learned" in said
    assert classroom.led_patterns() == {ALL, DARK}
    assert learned(classroom.board) == before
    assert (tmp_path / "taught.json").read_text() == RELEASED


def test_a_wrong_answer_from_classify_is_unknown_time(lesson):
    said = lesson(("return nearest", "return 2")).wait(60)
    assert "classify() must return an activity" in said
    assert totals(said)["unknown"] == 1


def test_a_feature_whose_code_has_changed_asks_to_be_taught_again(lesson):
    lesson().teach("resting")
    classroom = lesson((STRENGTH, "return middle"))
    assert "The code of strength has changed since it was taught" in classroom.greeting
    assert "changed" not in classroom.type("x") + classroom.teach("resting")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (('("p", ', '("c", '), "not c, u or x"),
        (('("p", ', '("P", '), "needs a small letter"),
        (('"playing", RED', '"playing", GREEN'), "two activities have the same"),
        (('"g", 3', '"g", 1000, 3'), "a feature's row is"),
        (("return peaks /", "peaks /"), "the feature rhythm must return a number"),
    ],
)
def test_a_mistake_in_a_table_stops_the_program(tmp_path, change, message):
    export_files(None, tmp_path / "lesson", None, classroom=True)
    main = tmp_path / "lesson/main.py"
    main.write_text(changed(change)(main.read_text()))
    with pytest.raises(CollarError, match=message):
        SimulatedCollar(main.parent)


def test_an_export_holds_only_its_own_firmware(tmp_path):
    def modules(*arguments, **options):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        export_files(arguments[0], tmp_path / "out", arguments[1], **options)
        return {path.stem for path in (tmp_path / "out/lib").rglob("*.py")}

    assert not modules(SIMPLE, ARCHIE) & {"lesson", "taught", "spectrum"}
    assert not modules(None, None, classroom=True) & {"ble", "radio", "ccm", "session", "trees"}
    assert len((tmp_path / "out/main.py").read_text().splitlines()) <= 200
