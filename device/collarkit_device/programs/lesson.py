# Teach a motion sensor to tell resting, walking and playing apart.
#
# Open the board's serial port. Type a letter, press the button, and move. Ctrl-C stops it.
# Never put a breadboard or wires on an animal: use your ankle, or a soft toy.
#
# All of the learning is in this file, in four steps. To see them in use, read loop(), near the end.
# The library only looks after the sensor, the button, the LEDs and saving. The pins are in
# collar_settings.py.
from math import atan2, degrees, sqrt

from collarkit_device.classroom import GREEN, RED, YELLOW
from collarkit_device.hardware import Board
from collarkit_device.lesson import Examples, Lesson, Window

# What it can be taught: the letter to type, the name, and the LEDs to light.
ACTIVITIES = [
    ("r", "resting", GREEN),
    ("w", "walking", YELLOW),
    ("p", "playing", RED),
    # ("s", "sleeping", GREEN | YELLOW),
]

# ---- Step 1. Describe the movement with a few numbers, called features ----
#
# A window is 2 seconds of movement: a list of 50 samples. A sample is the acceleration in three
# directions, (x, y, z). It is in g, where 1 g is the pull of gravity.
WINDOW_SECONDS = 2


def totals(window: Window) -> list[float]:
    """Each sample's three directions together, by Pythagoras. At rest that is 1 g."""
    return [sqrt(x**2 + y**2 + z**2) for x, y, z in window]


def average(numbers: list[float]) -> float:
    return sum(numbers) / len(numbers)


def strength(window: Window) -> float:
    """How hard is it moving?

    This is how far a typical sample is from the average, which is called the standard deviation.
    Squaring stops the ups and the downs from cancelling out.
    """
    total = totals(window)
    middle = average(total)
    return sqrt(average([(one - middle) ** 2 for one in total]))


def rhythm(window: Window) -> float:
    """How quick is the beat? This is the number of peaks in each second. A step makes one peak."""
    total = totals(window)
    high = average(total) + 0.08  # a smaller bump is only a tremble
    peaks = 0
    for i in range(1, len(total) - 1):
        is_top = total[i] > total[i - 1] and total[i] >= total[i + 1]
        if is_top and total[i] > high:
            peaks += 1
    return peaks / WINDOW_SECONDS


def tilt(window: Window) -> float:
    """Which way does the sensor's top face? 90 degrees is up, 0 is sideways, and -90 is down."""
    # In the averages, the shaking cancels out and gravity is left.
    x = average([sample[0] for sample in window])
    y = average([sample[1] for sample in window])
    z = average([sample[2] for sample in window])
    return degrees(atan2(z, sqrt(x**2 + y**2)))


# The features in use: the name, the function, the unit, and how many decimals to print.
FEATURES = [
    ("strength", strength, "g", 3),
    ("rhythm", rhythm, "/s", 1),
    # ("tilt", tilt, "deg", 1),
]

# ---- Step 2. Learn from examples ----
#
# The board never keeps an example. It only adds it to three totals, which the library saves:
#   taught["walking"].count        how many examples that activity has had
#   taught["walking"].sums[f]      feature number f, added up over those examples
#   taught["walking"].squares[f]   feature number f squared, added up over those examples
taught: dict[str, Examples] = {}


def learn(activity: str, features: list[float]) -> None:
    taught[activity].count += 1
    for f in range(len(features)):
        taught[activity].sums[f] += features[f]
        taught[activity].squares[f] += features[f] ** 2


def centroid(activity: str, f: int) -> float:
    """Picture each example as a dot on a graph of strength against rhythm.

    The middle of an activity's dots is its centroid. That is simply the average of each feature.
    """
    return taught[activity].sums[f] / taught[activity].count


# ---- Step 3. Scale the features, so that each has a fair say ----
#
# Rhythm's numbers are about ten times as big as strength's, so rhythm would decide everything.
# The cure is to divide each feature by its spread: how much it varies over all the examples.


def spread(f: int) -> float:
    count = sum([examples.count for examples in taught.values()])
    sums = sum([examples.sums[f] for examples in taught.values()])
    squares = sum([examples.squares[f] for examples in taught.values()])
    # This is a standard deviation again, by a short cut that needs only the totals: the average of
    # the squares, minus the square of the average.
    spread_squared = squares / count - (sums / count) ** 2
    if spread_squared < 0.05**2:
        return 0.05  # dividing by almost 0 would magnify every tremble
    return sqrt(spread_squared)


# ---- Step 4. Classify: choose the activity whose centroid is nearest ----


def distance(activity: str, features: list[float]) -> float:
    """How far a new dot is from an activity's centroid. This is Pythagoras again."""
    squares = 0.0
    for f in range(len(features)):
        gap = features[f] - centroid(activity, f)
        squares += (gap / spread(f)) ** 2
    return sqrt(squares)


def classify(features: list[float]) -> str | None:
    known = [activity for activity in taught if taught[activity].count > 0]
    if len(known) < 2:
        return None  # there is nothing to choose between
    nearest = known[0]
    for activity in known:
        if distance(activity, features) < distance(nearest, features):
            nearest = activity
    return nearest


# ---- Putting the steps together ----


def loop(lesson: Lesson, window: Window) -> None:
    """The library calls this once for each window, so every 2 seconds."""
    features = [measure(window) for name, measure, unit, decimals in FEATURES]

    activity = lesson.recording  # the activity that you are teaching it now, or None
    if activity is None:
        activity = classify(features)
    else:
        learn(activity, features)
    lesson.show(activity, features)  # on the LEDs, over USB, and in today's totals

    # Your own ideas go here.
    # if activity == "playing": lesson.say("Woof!")


def build(board: Board) -> Lesson:
    lesson = Lesson(board, ACTIVITIES, FEATURES, taught, loop, (centroid, spread, distance))
    # import today_page
    # today_page.serve(lesson, lesson.today)
    return lesson  # noqa: RET504


if __name__ == "__main__":
    from collarkit_device.board import run

    run(build)
