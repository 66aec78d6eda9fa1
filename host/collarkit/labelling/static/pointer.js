// What the mouse does on the timeline.

import { dragged, edgeHandle, GRAB_PX, pointHandle } from "./handles.js";
import { isPoint } from "./marks.js";
import { formatTime } from "./page.js";

const CLICK_PX = 3; // a press that moves no further is a click
const POINTS_PX = 16; // the height of the strip for points, at the top of the labels' lane

// Returns a function that says whether a mark is being dragged.
export function setUpPointer({ timeline, editor, player, proposals }) {
  const { canvas } = timeline;

  function go(ms) {
    editor.endStroke(); // a jump must not label all that it passes over
    player.seek(ms);
    timeline.stale = true;
  }

  // The point or edge under the pointer. With Shift there is none, since a drag then selects.
  function handleAt({ offsetX: x, offsetY: y, shiftKey }) {
    if (shiftKey || timeline.laneAt(y) !== "labels") return null;
    const onPoints = y - timeline.lanes.labels.top < POINTS_PX;
    return (onPoints ? pointHandle : edgeHandle)(editor.marks, timeline, x);
  }

  function click(event) {
    const ms = timeline.msAt(event.offsetX);
    const stretches =
      { labels: editor.marks, proposals: proposals.open }[timeline.laneAt(event.offsetY)] ?? [];
    const under = stretches.findLast((one) =>
      isPoint(one)
        ? "confidence" in one && Math.abs(timeline.x(one.start_ms) - event.offsetX) <= GRAB_PX
        : one.start_ms <= ms && ms < one.end_ms,
    );
    const chosen = handleAt(event)?.mark ?? under;
    editor.select(chosen ?? null);
    // At a wide zoom, a pixel beside the mark can be a long time from it.
    go(chosen ? Math.min(Math.max(ms, chosen.start_ms), chosen.end_ms) : ms);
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
      let marks = before;
      const move = (x) => {
        const to_ms = Math.min(Math.max(timeline.msAt(x), handle.first_ms), handle.last_ms);
        editor.preview((marks = dragged(before, handle, to_ms)));
        player.seek(to_ms); // the video shows where the edge is
      };
      const what = `dragging ${handle.mark.label} at ${formatTime(from_ms, 1)}`;
      return { handle, move, end: () => editor.change(what, () => ({ marks })) };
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
        player.play(false); // or the playhead would leave the selection behind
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
  return () => Boolean(drag?.handle);
}
