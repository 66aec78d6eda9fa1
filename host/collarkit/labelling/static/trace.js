// A signal as the lowest and highest value in each pixel column. Only the part near the view is
// fetched, so a long recording costs the page no more than a short one.

import { showProblem } from "./page.js";
import { askNumbers } from "./server.js";

const MAX_COLUMNS = 20_000;

export class Trace {
  #held = null;
  #busy = false;

  constructor(path, channels, onLoad) {
    Object.assign(this, { path, channels, onLoad });
  }

  // Fetches the view's data if needed, with a view's width on each side so that scrolling is
  // smooth.
  cover(start_ms, end_ms, pixels) {
    const span_ms = end_ms - start_ms;
    const held = this.#held;
    const near =
      held && held.start_ms <= start_ms - span_ms / 4 && held.end_ms >= end_ms + span_ms / 4;
    if (this.#busy || (near && Math.abs(Math.log(held.span_ms / span_ms)) < 0.2)) return;
    const columns = Math.min(Math.ceil(3 * pixels), MAX_COLUMNS);
    const wanted = { start_ms: start_ms - span_ms, end_ms: end_ms + span_ms, columns };
    this.#busy = true;
    askNumbers(`${this.path}?${new URLSearchParams(wanted)}`).then((values) => {
      this.#held = { ...wanted, span_ms, values };
      this.#busy = false;
      this.onLoad();
    }, showProblem); // after a failure it stays busy, so as not to retry at every frame
  }

  // Calls `visit` with the time, the lowest and the highest value of each column that has samples.
  each(channel, start_ms, end_ms, visit) {
    if (!this.#held) return;
    const { values, columns, start_ms: first_ms, span_ms } = this.#held;
    const column_ms = (3 * span_ms) / columns;
    const last = Math.min(columns, (end_ms - first_ms) / column_ms);
    for (
      let column = Math.max(0, Math.floor((start_ms - first_ms) / column_ms));
      column < last;
      column++
    ) {
      const at = 2 * (column * this.channels + channel);
      if (!Number.isNaN(values[at]))
        visit(first_ms + (column + 0.5) * column_ms, values[at], values[at + 1]);
    }
  }
}
