# Teach a motion sensor to tell resting, walking and playing apart.
#
# Open the board's serial port. Type a letter, press the button, and move. Ctrl-C stops it.
# Never put a breadboard or wires on an animal: use your ankle, or a soft toy.
#
# The pins are in collar_settings.py. The learning is in collarkit_device/classroom/taught.py.
from collarkit_device import channels, statistics, tilt
from collarkit_device.classroom import GREEN, RED, YELLOW
from collarkit_device.hardware import Board
from collarkit_device.lesson import Lesson
from collarkit_device.window import Window

# What it can be taught: the letter to type, the name, and the LEDs to light.
ACTIVITIES = [
    ("r", "resting", GREEN),
    ("w", "walking", YELLOW),
    ("p", "playing", RED),
    # ("s", "sleeping", GREEN | YELLOW),
]

# Every 2 seconds of movement are boiled down to a few whole numbers, called features.


def strength(window: Window) -> int:
    """How much the total acceleration varies, in thousandths of a g."""
    return statistics.std(channels.magnitude(window))


def rhythm(window: Window) -> int:
    """How often it peaks, in hundredths of a peak per second."""
    return statistics.peak_rate(channels.magnitude(window))


def facing(window: Window) -> int:
    """Which way the sensor's top faces, in hundredths of a degree: 90 is up, 0 is sideways."""
    return tilt.tilt(window.means(), 2)


# The features in use: the name, the function, the unit, what the function returns for one whole
# unit, and the decimals to print.
FEATURES = [
    ("strength", strength, "g", 1000, 3),
    ("rhythm", rhythm, "/s", 100, 1),
    # ("tilt", facing, "deg", 100, 0),
]


def build(board: Board) -> Lesson:
    return Lesson(board, ACTIVITIES, FEATURES)


if __name__ == "__main__":
    from collarkit_device.board import run

    run(build)
