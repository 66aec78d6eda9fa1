"""Converting between labelled spans of time and a label for each sample."""

from collections.abc import Sequence

import numpy as np

from ..recordings.clock import Clock
from ..recordings.label_names import label_key
from ..recordings.marks import Mark
from ..recordings.table import TextColumn

_DISPUTED = -2  # a temporary code for samples that two different labels cover


def merge_spellings(words: TextColumn) -> TextColumn:
    """Merges each name's spellings into the commonest, sorts the names and drops unused ones."""
    counts = np.bincount(words.codes[words.codes >= 0], minlength=len(words.names))
    spelling: dict[str, str] = {}
    for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        spelling.setdefault(label_key(words.names[code]), words.names[code])
    names = sorted(spelling.values())
    index = {label_key(name): position for position, name in enumerate(names)}
    merged = np.array([*(index.get(label_key(name), -1) for name in words.names), -1], np.int16)
    return TextColumn(names, merged[words.codes])


def label_samples(marks: Sequence[Mark], clock: Clock) -> TextColumn:
    """Gives each sample the label of the span that covers it.

    Points label no sample. Samples that spans of different labels both cover stay unlabelled.
    """
    spans = [mark for mark in marks if mark.end_ms > mark.start_ms]
    index: dict[str, tuple[int, str]] = {}
    codes = np.full(len(clock.t_ms), -1, np.int16)
    # Move the edges half a sample earlier, so that rounding never decides a sample's span.
    edges_ms = np.array([(s.start_ms, s.end_ms) for s in spans]) - clock.period_ms * 0.499
    for span, (first, end) in zip(spans, np.searchsorted(clock.t_ms, edges_ms), strict=True):
        code, _ = index.setdefault(label_key(span.label), (len(index), span.label))
        within = codes[first:end]
        within[:] = np.where((within == -1) | (within == code), code, _DISPUTED)
    codes[codes == _DISPUTED] = -1
    return merge_spellings(TextColumn([name for _, name in index.values()], codes))


def spans_of(words: TextColumn, clock: Clock) -> list[Mark]:
    """One span for each run of samples with the same label. A gap always ends a span."""
    begins = np.append(True, words.codes[1:] != words.codes[:-1])
    begins[[run.start for run in clock.runs]] = True
    firsts = np.flatnonzero(begins)
    ends_ms = clock.t_ms[np.append(firsts[1:], len(begins)) - 1] + clock.period_ms
    ends_ms[:-1] = np.minimum(ends_ms[:-1], clock.t_ms[firsts[1:]])
    return [
        Mark(float(clock.t_ms[first]), float(end_ms), words.names[words.codes[first]])
        for first, end_ms in zip(firsts, ends_ms, strict=True)
        if words.codes[first] >= 0
    ]
