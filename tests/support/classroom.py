"""The real sketches on the emulated UNO, with a pupil's hands."""

import re
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from collarkit.emulation.direct import DirectTransport
from collarkit.emulation.uno import Uno
from collarkit.link.connection import Connection
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.targets.arduino.build import build_sketch
from collarkit_codegen.targets.arduino.export import export_sketch
from collarkit_codegen.toolchain import flash_image, static_size

GREEN, YELLOW, RED = (True, False, False), (False, True, False), (False, False, True)
ALL, DARK = (True,) * 3, (False,) * 3
MOTION_HZ = 1000
NOW = re.compile(r"^Now: (\w+)  \(strength (\d+\.\d{3}), rhythm (\d+\.\d)\)\r$", re.M)


def shake(size_g, beat_hz):
    t_s = np.arange(2 * MOTION_HZ) / MOTION_HZ
    return np.column_stack([0 * t_s, 0 * t_s, 1 + size_g * np.sin(2 * np.pi * beat_hz * t_s)])


MOTIONS = {"resting": shake(0, 1), "walking": shake(0.3, 2), "playing": shake(1.5, 3.5)}


def build(model=None, edit=lambda text: text):
    """Returns the flash image and the bytes of static RAM."""
    with tempfile.TemporaryDirectory() as folder:
        sketch = export_sketch(model, UNO, Path(folder) / "Classroom")
        sketch.write_text(edit(sketch.read_text()))
        program = build_sketch(sketch, UNO, Path(folder) / "build")
        return flash_image(program), static_size(program).ram_bytes


def changed(*changes):
    """An edit for `build`. A change is (old, new), or the start of a line to uncomment."""

    def edit(text):
        for change in changes:
            comment = "// " if "void loop" in text else "# "
            old, new = (comment + change, change) if isinstance(change, str) else change
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        return text

    return edit


@cache
def lesson():
    return build()


@cache
def taught_eeprom():
    """After a round of each activity, with the totals cleared."""
    classroom = Classroom()
    for activity in MOTIONS:
        classroom.teach(activity)
    classroom.type("c")
    return classroom.board.eeprom.copy()


class Classroom:
    def __init__(self, image=None, sensor=None, eeprom=None, board=None):
        self.board = board or Uno(image or lesson()[0], sensor)
        if eeprom is not None:
            self.board.eeprom[:] = eeprom
        self.greeting = self.wait(1)

    @classmethod
    def taught(cls, **options):
        return cls(eeprom=taught_eeprom(), **options)

    def wait(self, seconds):
        """Returns what the board printed meanwhile."""
        assert self.board.run(seconds)
        return self.board.receive().decode()

    def restart(self, power=False):
        self.board.reset(power=power)
        return self.wait(1)

    def type(self, text, ending="\n"):
        self.board.send((text + ending).encode())
        return self.wait(0.7)

    def tap(self, seconds=0.15):
        self.board.press(True)
        said = self.wait(seconds)
        self.board.press(False)
        return said + self.wait(0.05)

    def move(self, motion):
        self.board.play(MOTIONS[motion] if isinstance(motion, str) else motion, MOTION_HZ)

    def teach(self, activity, motion=None):
        self.move(activity if motion is None else motion)
        said = self.type(activity[0]) + self.tap() + self.wait(17.5)
        assert "Done and saved." in said
        return said

    def reading(self, motion):
        """The label, strength and rhythm of a window that is all this motion; or None."""
        self.move(motion)
        found = NOW.findall(self.wait(4.4))
        return (found[-1][0], float(found[-1][1]), float(found[-1][2])) if found else None

    def sees(self, motion):
        return (self.reading(motion) or [None])[0]

    def led_patterns(self, seconds=0.6):
        patterns = set()
        for _ in range(round(seconds / 0.02)):
            assert self.board.run(0.02)
            patterns.add(self.board.leds)
        return patterns


def learned(board, features=2, activities=3):
    """The spreads, and each activity's count and centroid, as the board reports them."""
    link = Connection(DirectTransport(board))
    spreads = [link.request("feature", k, echoes=1).number("spread") for k in range(features)]
    replies = [link.request("centroid", n, echoes=1) for n in range(activities)]
    return spreads, [
        [one.number("examples"), *np.frombuffer(one.data("means"), "<i2")] for one in replies
    ]


def totals(text):
    """Class -> minutes, from the last report."""
    report = text[text.rindex("Today: ") :].split("\r\nNow")[0]
    return {name: float(value) for name, value in re.findall(r"(\w+) (\d+\.\d) min", report)}
