"""Each event's count and time, from both collars' sensors to the diary."""

import pytest

from collarkit.events.rule import rule_model
from collarkit_codegen.spec.model import Impulses
from support.collar import MOTION_HZ, SIMPLE, bouts, by_usb, fetch, query
from support.models import sampling


def test_a_minute_holds_hundreds_of_events_and_their_time(start, diary):
    # An event may have any name, so `seconds` must not be taken for the counter of that name.
    rule = rule_model("seconds", sampling(104, rate_hz=52), above=30)
    impulses = {"seconds": Impulses(size_mg=400, spacing_samples=3)}
    rule = rule.model_copy(update={"impulses": impulses})
    collar = start(model=SIMPLE.model_copy(update={"beside": [rule]}))
    motion = bouts(("still", 4), ("jump", 3), ("still", 130))
    for number in range(280):
        motion[round((10 + number / 6) * MOTION_HZ) :][:3, 0] = 1.5
    motion[90 * MOTION_HZ :][:3, 0] = 1.5
    collar.play(motion, MOTION_HZ)
    collar.run(121)
    fetch(by_usb(collar), diary)
    assert query(diary.path, "SELECT name, count, seconds FROM events") == [
        ("jump", 1, None),
        ("seconds", 280, pytest.approx(47, abs=1)),
        ("seconds", 1, 1),
    ]
    assert [names.timed for names in diary.models().values()] == [["seconds"]]
