// The editing state: the marks, the selection, the model's proposals, and undo.
//
// A mark is a labelled span or point. A stroke is a span that is being drawn: it starts when a
// behaviour's key is pressed, and its end follows the playhead.

import { erase, fill, inOrder, isPoint, overlaps, paint, unlabelled } from "./marks.js";

const SAVE_STROKE_EVERY_MS = 500;
const SAME_EVENT_MS = 1000;

export class Editor {
  selected = null; // a mark, a proposal (it has a confidence) or a range of time
  stroke = null; // the span being drawn, with the marks as they were before it
  undos = [];
  redos = [];
  #open = { of: null, proposals: [] };
  #visited = new Set();

  // OnChange(save) is called after every change, with whether it needs saving.
  constructor(state, onChange) {
    this.marks = state.marks;
    this.proposals = state.proposals ?? [];
    this.end_ms = state.recording.end_ms;
    this.onChange = onChange;
  }

  clamp = (ms) => Math.min(Math.max(ms, 0), this.end_ms);

  // Shows a change that is still in progress, such as a drag. `commit` makes it one undo step.
  preview(marks, selected = null) {
    Object.assign(this, { marks, selected });
    this.onChange(false);
  }

  commit(before) {
    if (before !== this.marks) {
      this.undos.push(before);
      this.redos = [];
    }
    this.onChange(before !== this.marks);
  }

  change(edit) {
    this.endStroke();
    const before = this.marks;
    this.preview(edit(before));
    this.commit(before);
  }

  #restore(from, to) {
    if (!from.length) return;
    to.push(this.marks);
    this.preview(from.pop());
    this.onChange(true);
  }

  undo() {
    this.endStroke();
    this.#restore(this.undos, this.redos);
  }

  redo() {
    this.endStroke();
    this.#restore(this.redos, this.undos);
  }

  select(selected) {
    this.endStroke();
    this.preview(this.marks, selected);
  }

  // Handles a behaviour's key: adds a point, labels the selection, or starts or ends a stroke.
  use({ name: label, event }, at_ms) {
    const { selected } = this;
    if (event)
      return this.#addPoint(
        label,
        selected && "confidence" in selected && isPoint(selected) ? selected.start_ms : at_ms,
      );
    if (selected && !isPoint(selected))
      return this.change((marks) => paint(marks, { ...selected, label }));
    this.follow(at_ms);
    const same = this.stroke?.label === label;
    this.endStroke();
    const start_ms = this.clamp(at_ms);
    if (!same) this.stroke = { label, start_ms, end_ms: start_ms, before: this.marks, saved_at: 0 };
    this.preview(this.marks);
  }

  // A stroke in progress is resumed afterwards, since an event does not interrupt a behaviour.
  #addPoint(label, at_ms) {
    const going = this.stroke?.label;
    const there = this.marks.some(
      (mark) => isPoint(mark) && mark.label === label && mark.start_ms === at_ms,
    );
    if (there || at_ms < 0 || at_ms >= this.end_ms) return;
    this.follow(at_ms);
    this.change((marks) => inOrder([...marks, { start_ms: at_ms, end_ms: at_ms, label }]));
    if (going) this.use({ name: going }, at_ms);
  }

  // Moves the stroke's end to the playhead. Stepping back shortens it, which corrects an overshoot.
  follow(at_ms) {
    const { stroke } = this;
    if (!stroke || stroke.end_ms === this.clamp(at_ms)) return;
    stroke.end_ms = this.clamp(at_ms);
    this.marks = paint(stroke.before, stroke);
    if (performance.now() - stroke.saved_at < SAVE_STROKE_EVERY_MS) return;
    stroke.saved_at = performance.now();
    this.onChange(true);
  }

  endStroke() {
    if (!this.stroke) return;
    const { before, saved_at } = this.stroke;
    this.stroke = null;
    this.commit(before);
    // A stroke that was saved partway may since have shrunk to nothing, so save again.
    if (saved_at) this.onChange(true);
  }

  // Returns the marks with a point, or one edge of a span, moved to to_ms.
  dragged(before, mark, edge, to_ms) {
    const others = before.filter((other) => other !== mark);
    if (isPoint(mark)) {
      const at_ms = Math.min(this.clamp(to_ms), this.end_ms - 1);
      return inOrder([...others, { ...mark, start_ms: at_ms, end_ms: at_ms }]);
    }
    return paint(others, { ...mark, [edge]: this.clamp(to_ms) });
  }

  remove() {
    const { selected } = this;
    if (!selected || "confidence" in selected) return;
    const within = (mark) => mark.start_ms >= selected.start_ms && mark.end_ms <= selected.end_ms;
    this.change((marks) =>
      marks.includes(selected)
        ? marks.filter((mark) => mark !== selected)
        : erase(marks, selected.start_ms, selected.end_ms).filter((mark) => !within(mark)),
    );
  }

  // Maps every mark's times through `move`, and drops those that end up outside the recording.
  retime(move) {
    const moved = (mark) => ({ ...mark, start_ms: move(mark.start_ms), end_ms: move(mark.end_ms) });
    const inside = (mark) => mark.end_ms > 0 && mark.start_ms < this.end_ms;
    const cut = (mark) => ({
      ...mark,
      start_ms: this.clamp(mark.start_ms),
      end_ms: this.clamp(mark.end_ms),
    });
    this.change((marks) => marks.map(moved).filter(inside).map(cut));
  }

  // The open proposals: the parts of the model's proposals that have no label yet.
  get open() {
    if (this.#open.of !== this.marks) {
      const marked = (point) => (mark) =>
        mark.label === point.label &&
        overlaps(mark, point.start_ms - SAME_EVENT_MS, point.end_ms + SAME_EVENT_MS);
      const points = this.proposals.filter((one) => isPoint(one) && !this.marks.some(marked(one)));
      const stretches = unlabelled(
        this.marks,
        this.proposals.filter((one) => !isPoint(one)),
      );
      this.#open = { of: this.marks, proposals: [...stretches, ...points] };
    }
    return this.#open.proposals;
  }

  openWithin({ start_ms, end_ms }) {
    const cut = (one) => ({
      ...one,
      start_ms: Math.max(one.start_ms, start_ms),
      end_ms: Math.min(one.end_ms, end_ms),
    });
    return this.open.filter((one) => overlaps(one, start_ms, end_ms)).map(cut);
  }

  accept(proposals) {
    const accepted = proposals.map(({ start_ms, end_ms, label }) => ({ start_ms, end_ms, label }));
    if (accepted.length)
      this.change((marks) => fill([...marks, ...accepted.filter(isPoint)], accepted));
  }

  // Selects each open proposal in turn, the least certain first.
  nextUncertain() {
    this.endStroke();
    if (this.open.every((one) => this.#visited.has(one.start_ms))) this.#visited.clear();
    const left = this.open.filter((one) => !this.#visited.has(one.start_ms));
    const next = left.reduce(
      (least, one) => (one.confidence < least.confidence ? one : least),
      left[0],
    );
    if (next) this.#visited.add(next.start_ms);
    this.select(next ?? null);
    return next;
  }
}
