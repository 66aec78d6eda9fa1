// The model's proposals: which of them are still open, and which to look at next.

import { isPoint, overlaps, unlabelled } from "./marks.js";
import { currentName } from "./names.js";

const SAME_EVENT_MS = 1000; // how far from an event a person may have marked it
const SHORTEST_TO_JUDGE_MS = 1500; // a shorter span is only the model wavering between two others

export class Proposals {
  #cached = {};
  #visited = new Set();

  constructor(all, editor) {
    Object.assign(this, { all, editor });
  }

  // The parts of the proposals that are neither labelled nor rejected.
  get open() {
    const { marks, work } = this.editor;
    if (this.#cached.work !== work) {
      const standing = notRejected(this.all, work);
      const points = unanswered(standing.filter(isPoint), work.marks.filter(isPoint));
      this.#cached = { work, points, spans: standing.filter((one) => !isPoint(one)) };
    }
    const cached = this.#cached;
    if (cached.marks !== marks)
      Object.assign(cached, {
        marks,
        open: [...unlabelled(marks, cached.spans), ...cached.points],
      });
    return cached.open;
  }

  within({ start_ms, end_ms }) {
    const cut = (one) => ({
      ...one,
      start_ms: Math.max(one.start_ms, start_ms),
      end_ms: Math.min(one.end_ms, end_ms),
    });
    return this.open.filter((one) => overlaps(one, start_ms, end_ms)).map(cut);
  }

  // Gives in turn each proposal in the range that is long enough to judge, the least certain first.
  nextUncertain(range) {
    const worthy = this.within(range).filter(
      (one) => isPoint(one) || one.end_ms - one.start_ms >= SHORTEST_TO_JUDGE_MS,
    );
    const id = (one) => `${one.start_ms} ${one.label}`;
    if (worthy.every((one) => this.#visited.has(id(one)))) this.#visited.clear();
    const [next] = worthy
      .filter((one) => !this.#visited.has(id(one)))
      .sort((a, b) => a.confidence - b.confidence);
    if (next) this.#visited.add(id(next));
    return next;
  }
}

// The proposals under their current names, less what was rejected. A rejection holds only for its
// label, so a later model may propose something else there.
function notRejected(proposals, { behaviours, rejected }) {
  const renamed = (one) => ({ ...one, label: currentName(behaviours, one.label) });
  const refusals = rejected.map(renamed);
  return proposals.map(renamed).flatMap((one) => {
    const own = refusals.filter(({ label }) => label === one.label);
    if (!isPoint(one)) return unlabelled(own, [one]);
    return own.some((other) => isPoint(other) && other.start_ms === one.start_ms) ? [] : [one];
  });
}

// Each marked point answers the nearest proposed one, whatever their labels are. So a corrected
// event is not proposed again, while the next bark of a quick run still is.
function unanswered(proposed, marked) {
  const left = new Set(proposed);
  for (const mark of marked) {
    const away = (one) => Math.abs(one.start_ms - mark.start_ms) + (one.label !== mark.label);
    const near = proposed.filter((one) => away(one) < SAME_EVENT_MS);
    left.delete(near.sort((a, b) => away(a) - away(b))[0]);
  }
  return [...left];
}
