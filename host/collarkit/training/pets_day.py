"""What a pet's day holds that a model has no class for.

A model answers every window with one of its classes, and is often confident about a behaviour that
it never saw. No score shows that, because the held-out data lacks the behaviour too.
"""

import re

from collarkit_codegen.spec.choices import OFF
from collarkit_codegen.spec.model import Rule

from ..labels.class_map import ClassMap, read_ready_map
from ..labels.ready_maps import CATCH_ALL
from ..recordings.label_names import label_key
from .classes import CHAOTIC, LIGHT

# Classes of the ready map, whose spellings recognise them in any model, and what to call each.
_EVERY_DAY = {
    "resting": "resting",
    "walking": "walking",
    "eating_drinking": "eating",
    "grooming": "grooming",
    "playing": "playing",
    "desk": "a collar left on a desk",
}


def pets_day_notes(classes: ClassMap, rules: list[Rule]) -> list[str]:
    """At most one note, since the animal may be no pet."""
    spellings = read_ready_map("cat")
    names = {label_key(name) for own, labels in classes.items() for name in (own, *labels)}
    names |= {rule.becomes for rule in rules if rule.becomes == OFF}
    words = names | {word for name in names for word in re.findall(r"[^\W\d_]+", name)}
    lacking = [title for own, title in _EVERY_DAY.items() if words.isdisjoint(spellings[own])]
    # If no name is familiar, the labels may be codes or in another language, and lack nothing.
    if len(lacking) == len(_EVERY_DAY):
        lacking = []
    catch_alls = {name for own in (CATCH_ALL, LIGHT, CHAOTIC) for name in spellings[own]}
    has_catch_all = not names.isdisjoint(catch_alls)
    if lacking:
        missed = f"{', '.join(lacking[:-1])} or {lacking[-1]}" if lacking[1:] else lacking[0]
        cure = (
            "Record and label that too, if only for the catch-all."
            if has_catch_all
            else f"Record and label that too, and label whatever else happens {CATCH_ALL!r}."
        )
        return [f"If this is a pet: no class covers {missed}, which will get a wrong label. {cure}"]
    if has_catch_all:
        return []
    return [
        "There is no catch-all class, so any behaviour that you have not labelled will get a wrong "
        f"label. Label whatever else happens {CATCH_ALL!r}."
    ]
