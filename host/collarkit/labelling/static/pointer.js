// What the mouse does on the timeline.

import { isPoint } from "./marks.js";

const GRAB_PX = 6;
const CLICK_PX = 3; // a press that moves no further is a click
const POINTS_PX = 16; // the height of the strip for points, at the top of the labels' lane

export function setUpPointer({ timeline, editor, player }) {
  const { canvas } = timeline;

  function go(ms) {
    editor.endStroke(); // a jump must not label all that it passes over
    player.seek(ms);
    timeline.stale = true;
  }

  // The point or span edge under the pointer. Where two spans meet, the one that the pointer is in
  // wins.
  function handleAt({ offsetX: x, offsetY: y }) {
    if (timeline.laneAt(y) !== "labels") return null;
    const onPoints = y - timeline.lanes.labels.top < POINTS_PX;
    const inside = (mark) => timeline.x(mark.start_ms) <= x && x <= timeline.x(mark.end_ms);
    return editor.marks
      .filter((mark) => isPoint(mark) === onPoints)
      .flatMap((mark) =>
        ["start_ms", "end_ms"].map((edge) => ({
          mark,
          edge,
          away: Math.abs(timeline.x(mark[edge]) - x),
        })),
      )
      .filter(({ away }) => away <= GRAB_PX)
      .sort((a, b) => inside(b.mark) - inside(a.mark) || a.away - b.away)[0];
  }

  function click(event) {
    const ms = timeline.msAt(event.offsetX);
    const stretches =
      { labels: editor.marks, proposals: editor.open }[timeline.laneAt(event.offsetY)] ?? [];
    const under = stretches.findLast((one) =>
      isPoint(one)
        ? "confidence" in one && Math.abs(timeline.x(one.start_ms) - event.offsetX) <= GRAB_PX
        : one.start_ms <= ms && ms < one.end_ms,
    );
    editor.select(handleAt(event)?.mark ?? under ?? null);
    go(ms);
  }

  // Returns the drag's handlers: `move` for each position and `end` for the release. With `atOnce`,
  // the press itself counts as a move.
  function beginDrag(event) {
    const lane = timeline.laneAt(event.offsetY);
    const from_ms = timeline.msAt(event.offsetX);
    editor.endStroke();
    const [handle, before] = [handleAt(event), editor.marks];
    if (handle) {
      player.play(false);
      const move = (x) => {
        editor.preview(editor.dragged(before, handle.mark, handle.edge, timeline.msAt(x)));
        player.seek(timeline.msAt(x)); // the video shows where the edge is
      };
      return { move, end: () => editor.commit(before) };
    }
    if (lane === "overview") {
      const [first, last] = player.extent;
      const move = (x) => {
        go(first + (x / timeline.width) * (last - first));
        timeline.show(player.ms - timeline.span_ms / 2);
      };
      return { move, atOnce: true };
    }
    if (lane === "ruler") return { move: (x) => go(timeline.msAt(x)), atOnce: true };
    if (event.shiftKey || lane === "labels" || lane === "proposals") {
      const move = (x) => {
        const [start_ms, end_ms] = [from_ms, timeline.msAt(x)]
          .map(editor.clamp)
          .sort((a, b) => a - b);
        editor.select(end_ms > start_ms ? { start_ms, end_ms } : null);
      };
      return { move };
    }
    return { move: (x) => timeline.show(timeline.start_ms + from_ms - timeline.msAt(x)) };
  }

  let drag = null;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    drag = { ...beginDrag(event), x: event.offsetX };
    drag.moved = drag.atOnce;
    if (drag.moved) drag.move(drag.x);
  };
  canvas.onpointermove = (event) => {
    if (!drag) canvas.style.cursor = handleAt(event) ? "ew-resize" : "";
    else if ((drag.moved ||= Math.abs(event.offsetX - drag.x) > CLICK_PX)) drag.move(event.offsetX);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (drag?.moved) drag.end?.();
    else if (drag) click(event);
    drag = null;
  };
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const [across, down] = event.shiftKey
        ? [event.deltaX + event.deltaY, 0]
        : [event.deltaX, event.deltaY];
      if (Math.abs(across) > Math.abs(down)) timeline.show(timeline.msAt(across));
      else timeline.zoom(Math.exp(down / 400), timeline.msAt(event.offsetX));
    },
    { passive: false },
  );
}
