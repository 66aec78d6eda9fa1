"""A new model's rules, which rename a class in its output, and the classes that it counts."""

from dataclasses import dataclass

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.choices import MAX_CLASSES, MAX_EVENTS, OFF, RESTING, STILL_MINUTES
from collarkit_codegen.spec.model import Rule, Sampling, Stillness

from ..recordings.label_names import label_key
from .examples import listed

_STILL = "still"
_ON_A_DESK = ("desk", "collar_off", "collar off", "deceased")


@dataclass(frozen=True)
class RuleSettings:
    rest_after_s: float = 60  # when `still` becomes `resting`; 0 for never
    off_class: str | None = None  # the class to report as `off`
    counted: tuple[str, ...] = ()  # the classes whose separate events are counted too
    off_after_minutes: int = STILL_MINUTES  # of stillness; 0 for never

    @property
    def stillness(self) -> Stillness | None:
        return Stillness(minutes=self.off_after_minutes) if self.off_after_minutes else None


def _find(name: str, names: list[str], option: str) -> str:
    for own in names:
        if label_key(own) == label_key(name):
            return own
    raise CollarError(f"{option} names {name!r}, which is not one of the classes: {listed(names)}.")


def make_rules(
    settings: RuleSettings, names: list[str], sampling: Sampling
) -> tuple[list[Rule], list[str]]:
    """Returns the rules, and the names of the classes to count as events."""
    by_key = {label_key(name): name for name in names}
    desks = [by_key[key] for key in _ON_A_DESK if key in by_key]
    if settings.off_class:
        desks = [_find(settings.off_class, names, "--off")]
    rules = [Rule(when=name, becomes=OFF, after_windows=0) for name in desks if name != OFF]
    if _STILL in by_key and settings.rest_after_s:
        windows = round(settings.rest_after_s * sampling.rate_hz / sampling.step_samples)
        resting = by_key.get(RESTING, RESTING)
        rules.append(Rule(when=by_key[_STILL], becomes=resting, after_windows=min(windows, 65535)))
    labels = list(dict.fromkeys([*names, *(rule.becomes for rule in rules)]))
    if len(labels) > MAX_CLASSES:
        raise CollarError(
            f"With {listed(labels[len(names) :])}, which the rules add, there are more than "
            f"{MAX_CLASSES} classes. Merge some with --classes FILE."
        )
    events = list(dict.fromkeys(_find(name, labels, "--count") for name in settings.counted))
    if len(events) > MAX_EVENTS:
        raise CollarError(
            f"A collar counts up to {MAX_EVENTS} classes. Give fewer --count options."
        )
    return rules, events
