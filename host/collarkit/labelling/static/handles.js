// The points and edges that the mouse can drag, and how far each may go.
//
// A drag never removes a mark, and changes only marks that are wide enough to be seen changing.

import { inOrder, isPoint } from "./marks.js";

export const GRAB_PX = 6;
const NARROWEST_PX = 8; // a narrower span cannot be grabbed, and a drag stops at this width
const OPPOSITE = { start_ms: "end_ms", end_ms: "start_ms" };

// A handle has the `mark` under the pointer, and the marks' `edges` that move with it, as pairs of
// [mark, edge]. Those stay between `first_ms` and `last_ms`.
export function pointHandle(marks, timeline, x) {
  const away = (mark) => Math.abs(timeline.x(mark.start_ms) - x);
  const near = marks.filter((mark) => isPoint(mark) && away(mark) <= GRAB_PX);
  const [mark] = near.sort((a, b) => away(a) - away(b));
  const edges = Object.keys(OPPOSITE).map((edge) => [mark, edge]);
  return mark && { mark, edges, first_ms: 0, last_ms: timeline.state.recording.end_ms - 1 };
}

export function edgeHandle(marks, timeline, x) {
  const { period_ms, end_ms } = timeline.state.recording;
  const pixel_ms = timeline.span_ms / timeline.width;
  const spans = marks.filter((mark) => !isPoint(mark));
  const width = (mark) => (mark.end_ms - mark.start_ms) / pixel_ms;
  const inside = (mark) => timeline.x(mark.start_ms) <= x && x <= timeline.x(mark.end_ms);
  const away = ([mark, edge]) => Math.abs(timeline.x(mark[edge]) - x);
  // The middle half of even a narrow span is left for selecting.
  const [nearest] = spans
    .flatMap((mark) => Object.keys(OPPOSITE).map((edge) => [mark, edge]))
    .filter((pair) => away(pair) <= Math.min(GRAB_PX, width(pair[0]) / 4))
    .sort((a, b) => inside(b[0]) - inside(a[0]) || away(a) - away(b));
  if (!nearest) return undefined;

  // Two spans share an edge if no sample, or no pixel, lies between them.
  const [mark, edge] = nearest;
  const at_ms = mark[edge];
  const touches = (other) =>
    other !== mark && Math.abs(other[OPPOSITE[edge]] - at_ms) <= Math.max(period_ms, pixel_ms);
  const edges = [nearest, ...spans.filter(touches).map((other) => [other, OPPOSITE[edge]])];
  if (edges.some(([one]) => Math.ceil(width(one)) < NARROWEST_PX)) return undefined;

  let [first_ms, last_ms] = [0, end_ms];
  const shortest_ms = Math.max(NARROWEST_PX * pixel_ms, period_ms);
  for (const span of spans) {
    const moving = edges.find(([one]) => one === span)?.[1];
    if (moving === "end_ms") first_ms = Math.max(first_ms, span.start_ms + shortest_ms);
    else if (moving) last_ms = Math.min(last_ms, span.end_ms - shortest_ms);
    else if (span.end_ms <= at_ms) first_ms = Math.max(first_ms, span.end_ms);
    else if (span.start_ms >= at_ms) last_ms = Math.min(last_ms, span.start_ms);
  }
  return { mark, edges, first_ms: Math.min(first_ms, at_ms), last_ms: Math.max(last_ms, at_ms) };
}

// The marks, with the handle's edges at a time.
export function dragged(marks, { edges }, to_ms) {
  const move = (mark) =>
    edges.reduce(
      (moved, [one, edge]) => (one === mark ? { ...moved, [edge]: to_ms } : moved),
      mark,
    );
  return inOrder(marks.map(move));
}
