from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from collarkit.diary.changes import examine
from collarkit.diary.notices import find_notices
from collarkit.diary.store import ModelNames
from collarkit.simulation.months import (
    CAT,
    Habit,
    as_days,
    daily_amounts,
    dates_to,
    patchy_wear,
    quiet_month,
)

THURSDAY = date(2026, 12, 31)
PLAYING = [habit.name for habit in CAT].index("playing")
EATING = [habit.name for habit in CAT].index("eating")


def find_changes(days):
    return examine(days).changes


class Pet:
    def __init__(self, count=40, habits=CAT, last=THURSDAY, seed=0):
        self.habits, self.dates = habits, dates_to(last, count)
        self.amounts = daily_amounts(habits, self.dates, np.random.default_rng(seed))
        self.wear = np.ones((count, 24))

    @property
    def days(self):
        return as_days(self.habits, self.dates, self.amounts, self.wear)

    @property
    def texts(self):
        return [notice.text for notice in find_notices(self.days).current]


def test_a_notice_gives_the_figures():
    pet = Pet(habits=[Habit("playing", 42, (19,))])
    pet.amounts[:, 0] = np.resize([36, 42, 48], 40)
    pet.amounts[-3:] = 12
    assert pet.texts == [
        "Less playing than usual: 12 minutes a day over the last 3 days; usually 36 to 49."
    ]
    assert "not a diagnosis" in find_notices(pet.days).summary


def test_false_notices_are_rare_over_simulated_years():
    rng, found = np.random.default_rng(0), 0
    for seed in range(5):
        pet = Pet(365, seed=seed)
        pet.wear = patchy_wear(365, rng)
        found += len(find_changes(pet.days))
    assert found <= 5 * 365 / 60


def test_a_halving_is_noticed_within_three_days_even_if_some_are_missing():
    rng, noticed = np.random.default_rng(0), 0
    for seed in range(140):
        pet, k = Pet(31, last=THURSDAY - timedelta(seed % 7), seed=seed), seed % len(CAT)
        pet.amounts[-3:, k] /= 2
        pet.wear = patchy_wear(31, rng)
        changes = find_changes(pet.days)
        noticed += any(
            c.series.name == CAT[k].name and not c.more and c.last >= 28 for c in changes
        )
    assert noticed >= 0.9 * 140


def test_a_big_weekend_is_usual_and_a_weekend_like_a_weekday_is_not():
    pet = Pet(habits=[Habit("walking", 60, (10,), weekend=3)], last=date(2026, 12, 27))
    assert find_changes(pet.days) == []
    pet.amounts[-2:] /= 3
    assert pet.texts[0].startswith("Less walking")


def test_a_collar_that_was_charging_at_playtime_is_not_a_quiet_pet():
    pet = Pet()
    pet.wear[-5:, 5:10] = pet.wear[-5:, 17:22] = 0
    assert pet.days.totals[-5:, 1 + PLAYING].max() < 15
    assert pet.texts == []


def test_a_collar_that_is_always_off_at_night_still_gives_notices():
    pet = Pet()
    pet.wear[:, :7] = pet.wear[:, 22:] = 0
    pet.amounts[-3:, PLAYING] /= 3
    assert [text[:12] for text in pet.texts] == ["Less playing"]


def retrained(days, row, names=None):
    """`names` are the new model's classes, if the diary knows them."""
    models = [["old"]] * row + [["new"]] * (len(days.dates) - row)
    return replace(days, models=models, listed={"new": ModelNames("new", names)} if names else {})


def test_the_baseline_carries_over_to_a_new_model_and_a_notice_says_so():
    pet = Pet(43)
    assert find_notices(retrained(pet.days, 40)).summary.startswith("Nothing stands out")
    pet.amounts[40:, PLAYING] /= 3
    (notice,) = find_notices(retrained(pet.days, 40)).current
    assert notice.text.startswith("Less playing")
    assert notice.text.endswith("The model changed on 29 Dec, and may count it differently.")
    (notice,) = find_notices(retrained(pet.days, 20)).current
    assert "model" not in notice.text


def test_a_new_models_own_days_become_the_baseline():
    pet = Pet(70)
    pet.amounts[:40, PLAYING] *= 0.6
    pet.amounts[-3:, PLAYING] *= 0.5
    changes = find_changes(retrained(pet.days, 40))
    (drop,) = (one for one in changes if one.series.name == "playing" and one.last == 69)
    assert drop.usual[0] > 30  # the old model's days would pull it down to about 22


@pytest.mark.parametrize("names", [None, ["resting", *(habit.name for habit in CAT)]])
def test_a_fast_that_begins_with_a_new_model_is_noticed_for_as_long_as_it_lasts(names):
    for lasted in (1, 12, 30):
        pet = Pet(14 + lasted)
        pet.amounts[14:, EATING] = 0
        notices = find_notices(retrained(pet.days, 14, names)).current
        (notice,) = (one for one in notices if one.series.name == "eating")
        assert notice.text.startswith("Less eating than usual: 0 minutes")
        assert (notice.dates, notice.ongoing) == (pet.dates[14:], True)


def test_a_class_that_the_new_model_lacks_is_named_as_not_judged():
    pet = Pet(26)
    pet.amounts[14:, EATING] = pet.amounts[14:, -1] = 0
    notices = find_notices(retrained(pet.days, 14, ["resting", "grooming", "walking", "playing"]))
    assert notices.current == []
    assert "Nothing stands out" not in notices.summary
    assert "Not judged: eating, jump events (the model no longer has it)." in notices.summary


def test_models_that_differ_only_in_their_events_are_one_model():
    pet = Pet(43)
    pet.amounts[40:, PLAYING] /= 3
    names = ModelNames("old", [one.name for one in pet.days.series], ["jump"], ["jump"])
    days = replace(retrained(pet.days, 40), listed={"new": names})
    assert days.model_changes == {}
    assert [one.text for one in find_notices(days).current] == pet.texts


@pytest.mark.parametrize("last_days", [[0], [1, 0], [6, 0]])
def test_a_class_that_vanishes_is_noticed_after_three_days(last_days):
    pet = Pet(3 + len(last_days))
    pet.amounts[3:, EATING] = last_days
    assert [text[:11] for text in pet.texts] == ["Less eating"]
    assert "Too few days" in find_notices(pet.days).summary


@pytest.mark.parametrize("fast", [0, 5])
def test_a_notice_keeps_the_days_that_were_odd_and_stays_at_the_top_for_a_week(fast):
    kept = 0
    for seed in range(20):
        for later in (0, 4, 5):
            pet = Pet(44 + later, seed=seed)
            pet.amounts[40:44, EATING] = 32, fast, 27, 34
            notices = find_notices(pet.days)
            told = notices.current if later < 5 else notices.earlier
            eating = [one for one in told if one.series.name == "eating"]
            kept += [one.dates for one in eating if pet.dates[41] in one.dates] == [[pet.dates[41]]]
    assert kept >= (60 if fast == 0 else 57)


def test_nothing_stands_out_only_if_all_was_judged():
    pet = Pet()
    pet.wear[-1, 6:] = 0
    assert "The days after 30 Dec have too little to judge" in find_notices(pet.days).summary
    pet = Pet()
    pet.wear[-1, 5:10] = pet.wear[-1, 16:21] = 0
    summary = find_notices(pet.days).summary
    assert "eating" in summary.partition("Not judged")[2]
    assert "Nothing stands out" not in summary


def test_it_says_when_it_cannot_tell():
    pet = Pet(10)
    pet.amounts[-3:] /= 2
    assert find_notices(pet.days).summary.endswith("12 hours or more, and there are 10.")
    assert pet.texts == []
    pet = Pet()
    pet.amounts[-8:, PLAYING] /= 3
    pet.wear[-4:, 6:] = 0
    notices = find_notices(pet.days)
    assert "Too few recent days to tell" in notices.summary
    assert [one.dates[-1] for one in notices.current] == [date(2026, 12, 27)]


def test_a_spell_is_told_while_it_lasts_and_a_lasting_one_becomes_usual():
    for lasted, after, current in ((15, 0, True), (6, 4, False), (40, 0, False)):
        pet = Pet(40 + lasted + after)
        pet.amounts[40 : 40 + lasted, PLAYING] /= 3
        (change,) = (one for one in find_changes(pet.days) if one.series.name == "playing")
        assert (change.first, change.ended) == (40, not current)
        assert len(change.rows) == pytest.approx(min(lasted, 21), abs=1)


def test_one_day_without_eating_is_enough_and_so_are_hours_more_rest():
    pet = Pet()
    pet.amounts[-1, 3] = 0
    assert pet.texts[0].startswith("Less eating than usual: 0 minutes on 31 Dec 2026")
    pet = Pet(70)
    pet.amounts[-5:] *= 0.3
    assert any(text.startswith("More resting") for text in pet.texts)


@pytest.mark.parametrize("weekday", range(7))
def test_the_demos_quiet_spell_is_noticed_on_any_day_of_the_week(weekday):
    dates = dates_to(THURSDAY - timedelta(weekday), 31)
    days = as_days(CAT, dates, *quiet_month(dates, np.random.default_rng(0)))
    notices = find_notices(replace(days, today_is_over=False))
    assert {notice.series.name for notice in notices.current} == {"playing", "jump"}


def test_a_rare_event_is_left_to_chance():
    pet = Pet(365, habits=[Habit("bark", 1, (12,), is_event=True)])
    pet.amounts[:, 0] = np.random.default_rng(0).poisson(0.7, 365)
    assert len(find_changes(pet.days)) <= 365 / 60
    pet.amounts[-2:] = 25
    assert pet.texts[0].startswith("More bark events than usual: 25 a day over the last 2 days")


@pytest.mark.parametrize(
    ("name", "fit"), [("Scratching", True), ("head_shake", True), ("twitching", False)]
)
def test_much_scratching_suggests_checking_the_fit(name, fit):
    pet = Pet(habits=[Habit(name, 5, (12,))])
    pet.amounts[-3:] *= 4
    assert ("collar fits" in pet.texts[0]) == fit
    new = Pet(2, habits=[Habit(name, 60, (12,))])
    assert any("collar fits" in text for text in new.texts) == fit
