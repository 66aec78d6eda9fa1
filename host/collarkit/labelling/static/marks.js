// Operations on a list of marks. Each returns a new list, so undo only has to keep the old one.

export const isPoint = (mark) => mark.start_ms === mark.end_ms;
export const isProposal = (one) => "confidence" in one;
export const bare = ({ start_ms, end_ms, label }) => ({ start_ms, end_ms, label });
export const inOrder = (marks) => marks.toSorted((a, b) => a.start_ms - b.start_ms);
export const overlaps = (mark, start_ms, end_ms) =>
  mark.start_ms < end_ms && mark.end_ms > start_ms;

// Touching spans merge only if they were made under one sync, since a new sync may move just one.
const alike = (one, other) => one.label === other.label && one.under === other.under;

// Removes a range of time from every span. Points are kept.
export function erase(marks, start_ms, end_ms) {
  return marks.flatMap((mark) => {
    if (isPoint(mark) || !overlaps(mark, start_ms, end_ms)) return [mark];
    const parts = [
      { ...mark, end_ms: start_ms },
      { ...mark, start_ms: end_ms },
    ];
    return parts.filter((part) => part.end_ms > part.start_ms);
  });
}

// Adds a span. It replaces what it covers, and merges with touching spans that are alike.
export function paint(marks, { start_ms, end_ms, label, under }) {
  if (end_ms <= start_ms) return marks;
  const span = { start_ms, end_ms, label, under };
  const others = erase(marks, start_ms, end_ms).filter((mark) => {
    const joins = alike(mark, span) && !isPoint(mark) && overlaps(mark, start_ms - 1, end_ms + 1);
    if (joins) span.start_ms = Math.min(span.start_ms, mark.start_ms);
    if (joins) span.end_ms = Math.max(span.end_ms, mark.end_ms);
    return !joins;
  });
  return inOrder([...others, span]);
}

// The parts of `stretches` that no span in `marks` covers. Both lists must be sorted by start.
export function unlabelled(marks, stretches) {
  const spans = marks.filter((mark) => !isPoint(mark));
  const parts = [];
  let first = 0;
  for (const stretch of stretches) {
    while (first < spans.length && spans[first].end_ms <= stretch.start_ms) first++;
    let start_ms = stretch.start_ms;
    for (let at = first; at < spans.length && spans[at].start_ms < stretch.end_ms; at++) {
      parts.push({ ...stretch, start_ms, end_ms: spans[at].start_ms });
      start_ms = Math.max(start_ms, spans[at].end_ms);
    }
    parts.push({ ...stretch, start_ms });
  }
  return parts.filter((part) => part.end_ms - part.start_ms > 1);
}

// Adds the points of `more`, and the parts of its spans that are not labelled yet. Merges
// neighbours that are alike.
export function fill(marks, more) {
  const added = unlabelled(
    marks,
    more.filter((one) => !isPoint(one)),
  );
  const spans = [];
  for (const span of inOrder([...marks.filter((mark) => !isPoint(mark)), ...added])) {
    const last = spans.at(-1);
    if (last && alike(last, span) && span.start_ms <= last.end_ms + 1) {
      spans[spans.length - 1] = { ...last, end_ms: Math.max(last.end_ms, span.end_ms) };
    } else spans.push(span);
  }
  return inOrder([...spans, ...[...marks, ...more].filter(isPoint)]);
}
