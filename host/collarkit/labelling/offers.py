"""The behaviours and events that have a key when the labelling page opens."""

from collections.abc import Iterable

from ..labels.class_map import read_ready_map
from ..labels.ready_maps import CATCH_ALL, READY_MAPS, UNSURE
from ..recordings.label_names import label_key, tidy_label
from .work import Behaviour


def offered_behaviours(behaviours: Iterable[str], events: Iterable[str]) -> list[Behaviour]:
    """Each argument holds lists of names with commas, as they were typed.

    The name of a ready map stands for its everyday classes. Any list of behaviours gains the
    catch-all, because a model can only answer "none of these" if it was shown some.
    """
    names: list[str] = []
    for name in _split(behaviours):
        names += [*read_ready_map(name).everyday_names, UNSURE] if name in READY_MAPS else [name]
    if names and CATCH_ALL not in map(label_key, names):
        names.append(CATCH_ALL)
    return [
        *(Behaviour(name=name) for name in names),
        *(Behaviour(name=name, event=True) for name in _split(events)),
    ]


def _split(lists: Iterable[str]) -> list[str]:
    return list(filter(None, map(tidy_label, ",".join(lists).split(","))))
