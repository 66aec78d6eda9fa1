// The editing state: the work, its history for undo, the selection and the stroke.
//
// The work is all that is saved: the marks, the behaviours, the sync and the rejected proposals. It
// is replaced and never altered, so undo only has to keep the old one, whatever the change was.
//
// A mark is a labelled span or point. A stroke is a span that is being drawn: it starts when a
// behaviour's key is pressed, and its end follows the playhead. It joins the work when it ends.

import { bare, erase, fill, inOrder, isPoint, isProposal, paint } from "./marks.js";
import { behaviourOf, withBehaviours } from "./names.js";
import { counted, formatTime } from "./page.js";

const SAVE_STROKE_EVERY_MS = 500;

const place = (mark) => `at ${formatTime(mark.start_ms, 1)}`;

export class Editor {
  selected = null; // a mark, a proposal or a range of time, which has no label
  stroke = null;
  undos = [];
  redos = [];

  // Under(range) gives the `under` of a mark made there now. OnChange(save) is called after every
  // change, with whether it needs saving.
  constructor(work, { end_ms, under, onChange }) {
    Object.assign(this, { work, end_ms, under, onChange });
    this.marks = work.marks; // as they are shown, with the stroke or a drag in progress
  }

  clamp = (ms) => Math.min(Math.max(ms, 0), this.end_ms);

  #show(save) {
    this.marks = this.stroke ? paint(this.work.marks, this.stroke) : this.work.marks;
    this.onChange(save);
  }

  // Shows marks that are not part of the work yet, as during a drag.
  preview(marks) {
    Object.assign(this, { marks, selected: null });
    this.onChange(false);
  }

  // Makes one undo step, and leaves the stroke and the selection alone. `what` names it for undo.
  changeInPassing(what, parts) {
    this.undos.push(this.work);
    this.redos = [];
    this.work = { ...this.work, ...parts, what };
    this.#show(true);
  }

  // Makes one undo step. `edit` is given the work, and returns the parts of it that change.
  change(what, edit) {
    this.select(null);
    this.changeInPassing(what, edit(this.work));
  }

  #changeMarks(what, edit) {
    this.change(what, ({ marks }) => ({ marks: edit(marks) }));
  }

  #restore(from, to) {
    to.push(this.work);
    Object.assign(this, { work: from.pop(), selected: null });
    this.#show(true);
  }

  // Both return the name of the step, if there was one. A stroke goes on while the steps that were
  // made in passing are undone.
  undo() {
    const { stroke } = this;
    if (stroke?.depth === this.undos.length) {
      this.endStroke();
      // A stroke with no length made no step, and the step before it was not meant.
      if (stroke.depth === this.undos.length) return `labelling ${stroke.label}`;
    }
    if (!this.undos.length) return null;
    const { what } = this.work;
    this.#restore(this.undos, this.redos);
    return what;
  }

  redo() {
    if (!this.redos.length) return null;
    this.#restore(this.redos, this.undos);
    return this.work.what;
  }

  select(selected) {
    this.endStroke();
    this.selected = selected;
    this.#show(false);
  }

  // Handles a behaviour's key. It labels the selection if that is of its kind, a point for an event
  // or else a span. Otherwise it marks a point, or starts or ends a stroke.
  use({ name: label, event }, at_ms) {
    const { selected } = this;
    if (selected && isPoint(selected) === event) return this.#labelSelected(label);
    this.selected = null;
    this.follow(at_ms);
    if (event) return this.#addPoint(label, at_ms);
    const same = this.stroke?.label === label;
    this.endStroke();
    if (!same) {
      const start_ms = this.clamp(at_ms);
      this.stroke = { label, start_ms, end_ms: start_ms, depth: this.undos.length, saved_at: 0 };
      this.redos = [];
    }
    this.#show(false);
  }

  #labelSelected(label) {
    const { selected } = this;
    // A mark or a proposal keeps its times, so only a range was timed under the present sync.
    const under = selected.label ? selected.under : this.under(selected);
    const mark = { ...bare(selected), label, under };
    this.#changeMarks(`labelling ${label} ${place(mark)}`, (marks) => {
      const others = marks.filter((other) => other !== selected);
      return isPoint(mark) ? withPoint(others, mark) : paint(others, mark);
    });
  }

  #addPoint(label, at_ms) {
    const point = { start_ms: at_ms, end_ms: at_ms, label };
    const marks = withPoint(this.work.marks, { ...point, under: this.under(point) });
    if (marks === this.work.marks || at_ms < 0 || at_ms >= this.end_ms) this.#show(false);
    else this.changeInPassing(`marking ${label} ${place(point)}`, { marks });
  }

  // Moves the stroke's end to the playhead. Stepping back shortens it, which corrects an overshoot.
  follow(at_ms) {
    const { stroke } = this;
    if (!stroke || stroke.end_ms === this.clamp(at_ms)) return;
    stroke.end_ms = this.clamp(at_ms);
    stroke.under = this.under(stroke);
    this.marks = paint(this.work.marks, stroke);
    if (performance.now() - stroke.saved_at < SAVE_STROKE_EVERY_MS) return;
    stroke.saved_at = performance.now();
    this.onChange(true);
  }

  // The stroke enters the history where it began, before any steps that were made in passing. So
  // undo takes back keys in the reverse of the order in which they were pressed.
  endStroke() {
    const { stroke } = this;
    if (!stroke) return;
    this.stroke = null;
    const drawn = stroke.end_ms > stroke.start_ms;
    if (drawn) {
      const painted = (work) => ({ ...work, marks: paint(work.marks, stroke) });
      const [first, ...later] = [...this.undos.splice(stroke.depth), this.work];
      const what = `labelling ${stroke.label} ${place(stroke)}`;
      this.undos.push(first, ...[{ ...first, what }, ...later].map(painted));
      this.work = this.undos.pop();
      this.redos = this.redos.map(painted);
    }
    // A stroke that was saved partway may since have shrunk to nothing, so save that too.
    this.#show(drawn || stroke.saved_at > 0);
  }

  // Handles Delete: rejects a proposal, removes a mark, or clears a range.
  remove() {
    const { selected } = this;
    if (!selected) return;
    const { start_ms, end_ms, label } = selected;
    const within = (mark) => mark.start_ms >= start_ms && mark.end_ms <= end_ms;
    if (isProposal(selected))
      this.change(`rejecting ${label} ${place(selected)}`, ({ rejected }) => ({
        rejected: inOrder([...rejected, bare(selected)]),
      }));
    else if (label)
      this.#changeMarks(`deleting ${label} ${place(selected)}`, (marks) =>
        marks.filter((mark) => mark !== selected),
      );
    else
      this.#changeMarks(`clearing the labels ${place(selected)}`, (marks) =>
        erase(marks, start_ms, end_ms).filter((mark) => !within(mark)),
      );
  }

  accept(proposals) {
    if (!proposals.length) return;
    const accepted = proposals.map(bare);
    this.change(`accepting ${counted(accepted.length, "proposal")}`, ({ marks, behaviours }) => ({
      marks: fill(marks, accepted),
      behaviours: withBehaviours(behaviours, accepted.map(behaviourOf)),
    }));
  }
}

// Adds a point, unless it is there already.
function withPoint(marks, point) {
  const same = (mark) =>
    isPoint(mark) && mark.label === point.label && mark.start_ms === point.start_ms;
  return marks.some(same) ? marks : inOrder([...marks, point]);
}
