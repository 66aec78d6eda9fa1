// Drawing the stretch of time in view: sound, signal, labels, proposals and the playhead.

import { isPoint } from "./marks.js";
import { formatTime } from "./page.js";
import { Trace } from "./trace.js";

const SHORTEST_VIEW_MS = 500;
const AXIS_COLOURS = ["#d55e00", "#009e73", "#0072b2"];
const [INK, FAINT, RULE] = ["#1c2430", "#556070", "#dde1e7"];
const TICKS_S = [
  0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400,
];

export class Timeline {
  start_ms = 0;
  lanes = {}; // the top and height of each horizontal strip, by name
  stale = true; // whether it needs redrawing

  constructor(canvas, { state, player, editor, proposals, palette }) {
    Object.assign(this, { canvas, state, player, editor, proposals, palette });
    this.pen = canvas.getContext("2d");
    const redraw = () => (this.stale = true);
    this.span_ms = Math.min(60_000, state.recording.end_ms);
    this.signal = new Trace("signal", state.recording.axes, redraw);
    this.sound = state.media?.sound ? new Trace("sound", 1, redraw) : null;
    new ResizeObserver(() => this.#layOut()).observe(canvas);
    this.#layOut();
  }

  get end_ms() {
    return this.start_ms + this.span_ms;
  }

  x = (ms) => ((ms - this.start_ms) / this.span_ms) * this.width;
  msAt = (x) => this.start_ms + (x / this.width) * this.span_ms;
  laneAt = (y) => Object.keys(this.lanes).findLast((name) => y >= this.lanes[name].top);

  show(start_ms, span_ms = this.span_ms) {
    const [first, last] = this.player.extent;
    this.span_ms = Math.min(Math.max(span_ms, SHORTEST_VIEW_MS), last - first);
    this.start_ms = Math.min(Math.max(start_ms, first), last - this.span_ms);
    this.stale = true;
  }

  zoom(factor, about_ms) {
    const share = (about_ms - this.start_ms) / this.span_ms;
    this.show(this.start_ms, this.span_ms * factor);
    this.show(about_ms - share * this.span_ms);
  }

  // Scrolls a time into view. During playback, it keeps some room ahead of that time.
  reveal(ms) {
    const ahead = this.player.playing ? 0.7 : 1;
    if (ms < this.start_ms || ms > this.end_ms) this.show(ms - this.span_ms / 3);
    else this.show(Math.max(this.start_ms, ms - ahead * this.span_ms));
  }

  #layOut() {
    const { canvas, state } = this;
    this.width = canvas.clientWidth;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const fixed = { ruler: 20, labels: 44, proposals: state.proposals ? 26 : 0, overview: 16 };
    const shares = {
      sound: this.sound ? (state.media.video ? 1 : 2) : 0,
      accel: 3,
      gyro: state.recording.axes > 3 ? 2 : 0,
    };
    const sum = (sizes) => Object.values(sizes).reduce((a, b) => a + b);
    const share = (canvas.clientHeight - sum(fixed)) / sum(shares);
    let top = 0;
    for (const name of ["ruler", "sound", "accel", "gyro", "labels", "proposals", "overview"]) {
      const height = fixed[name] ?? Math.floor(shares[name] * share);
      if (height) this.lanes[name] = { top, height };
      top += height;
    }
    this.stale = true;
  }

  draw() {
    const { pen, lanes, state } = this;
    this.stale = false;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    this.signal.cover(this.start_ms, this.end_ms, this.width);
    this.#drawBackground();
    this.#drawRuler();
    if (this.sound) this.#drawSound();
    this.#drawSensor(
      lanes.accel,
      0,
      Math.max(2, Math.ceil(state.recording.ranges[0] * 1.2)),
      "g",
      "a",
    );
    if (lanes.gyro)
      this.#drawSensor(
        lanes.gyro,
        3,
        Math.ceil(state.recording.ranges[1] / 50 + 0.1) * 50,
        "deg/s",
        "g",
      );
    this.#drawMarks();
    if (lanes.proposals) this.#drawProposals();
    this.#drawOverview();
    if (this.editor.selected) this.#drawSelection(this.editor.selected);
    pen.fillStyle = "#e0162b";
    pen.fillRect(this.x(this.player.ms) - 0.75, 0, 1.5, lanes.overview.top);
  }

  inView = (stretch) => stretch.end_ms >= this.start_ms && stretch.start_ms <= this.end_ms;

  // Fills a rectangle over a range of time, and returns its left edge and its width.
  #band({ start_ms, end_ms }, top, height, colour, least = 1) {
    const left = Math.max(this.x(start_ms), -2);
    const width = Math.max(Math.min(this.x(end_ms), this.width + 2) - left, least);
    this.pen.fillStyle = colour;
    this.pen.fillRect(left, top, width, height);
    return [left, width];
  }

  #text(text, x, y, colour, room = Infinity) {
    const fits = Math.floor(room / 7);
    if (fits < 3) return;
    this.pen.fillStyle = colour;
    this.pen.fillText(
      text.length > fits ? `${text.slice(0, fits - 1)}…` : text,
      x,
      y,
      Math.min(room, 1e4),
    );
  }

  #drawSelection(selected) {
    const { ruler, overview } = this.lanes;
    const height = overview.top - ruler.height;
    const [left, width] = this.#band(selected, ruler.height, height, "#1c243022", 3);
    this.pen.strokeStyle = INK;
    this.pen.strokeRect(left, ruler.height, width, height);
  }

  #drawBackground() {
    const { recording } = this.state;
    const [top, height] = [this.lanes.accel.top, this.lanes.labels.top - this.lanes.accel.top];
    for (const mark of this.editor.marks.filter(this.inView)) {
      this.pen.globalAlpha = isPoint(mark) ? 1 : 0.14;
      this.#band(mark, top, height, this.palette.colour(mark.label));
    }
    this.pen.globalAlpha = 1;
    for (const [start_ms, end_ms] of [
      [-Infinity, -1],
      ...recording.gaps,
      [recording.end_ms + 1, Infinity],
    ]) {
      if (!this.inView({ start_ms, end_ms })) continue;
      const [left, width] = this.#band({ start_ms, end_ms }, top, height, "#e3e6eb");
      if (width > 90) this.#text("no samples", left + width / 2 - 32, top + height / 2, FAINT);
    }
    this.pen.fillStyle = RULE;
    for (const lane of Object.values(this.lanes).slice(1))
      this.pen.fillRect(0, lane.top, this.width, 1);
  }

  #drawRuler() {
    const step_ms =
      1000 * (TICKS_S.find((s) => ((s * 1000) / this.span_ms) * this.width > 80) ?? TICKS_S.at(-1));
    for (let tick = Math.ceil(this.start_ms / step_ms); tick * step_ms < this.end_ms; tick++) {
      const x = Math.round(this.x(tick * step_ms));
      this.pen.fillStyle = RULE;
      this.pen.fillRect(x, 0, 1, this.lanes.ruler.height);
      this.#text(formatTime(tick * step_ms, step_ms < 1000 ? 2 : 0), x + 4, 11, FAINT);
    }
  }

  #drawSound() {
    const { pen, sound } = this;
    const { sync } = this.player;
    const { top, height } = this.lanes.sound;
    const [start_ms, end_ms] = [this.start_ms, this.end_ms].map(sync.toMedia);
    sound.cover(start_ms, end_ms, this.width);
    let loudest = 0.05;
    sound.each(0, start_ms, end_ms, (_, __, peak) => (loudest = Math.max(loudest, peak)));
    this.#caption("sound", top); // first, so that it does not hide the taps at the start
    pen.fillStyle = "#6b5fb5";
    sound.each(0, start_ms, end_ms, (media_ms, _, peak) => {
      const size = Math.max(1, (peak / loudest) * (height - 4));
      pen.fillRect(this.x(sync.toRecording(media_ms)) - 0.5, top + (height - size) / 2, 1.3, size);
    });
  }

  #caption(text, top) {
    this.pen.fillStyle = "#ffffffd0";
    const width = this.pen.measureText(text).width;
    this.pen.fillRect(0, top + 1, width + 10, 17);
    this.#text(text, 5, top + 10, FAINT);
    return width + 12;
  }

  #drawSensor({ top, height }, first, range, unit, letter) {
    const { pen } = this;
    const { gaps, period_ms } = this.state.recording;
    const y = (value) => top + (height / 2) * (1 - Math.min(Math.max(value / range, -1), 1));
    const margin_ms = 3 * period_ms; // so that the line reaches the edges
    const gapsInView = gaps.filter(([start_ms, end_ms]) => this.inView({ start_ms, end_ms }));
    AXIS_COLOURS.forEach((colour, axis) => {
      let gap = 0;
      pen.beginPath();
      pen.fillStyle = `${colour}b0`;
      this.signal.each(
        first + axis,
        this.start_ms - margin_ms,
        this.end_ms + margin_ms,
        (ms, low, high) => {
          const passed = gap;
          while (gap < gapsInView.length && (gapsInView[gap][0] + gapsInView[gap][1]) / 2 < ms)
            gap++;
          // A vertical bar for each column is far faster to draw than a line that zigzags through
          // them.
          if (y(low) - y(high) > 1) pen.fillRect(this.x(ms) - 0.5, y(high), 1, y(low) - y(high));
          pen[gap > passed ? "moveTo" : "lineTo"](this.x(ms), y((low + high) / 2));
        },
      );
      pen.strokeStyle = colour;
      pen.stroke();
    });
    const left = this.#caption(`±${range} ${unit}`, top);
    AXIS_COLOURS.forEach((colour, axis) =>
      this.#text(letter + "xyz"[axis], left + 20 * axis, top + 10, colour),
    );
  }

  #diamond(point, top, colour) {
    const diamond = new Path2D(`M${this.x(point.start_ms)} ${top + 2}l6 6.5-6 6.5-6-6.5z`);
    this.pen.fillStyle = colour;
    this.pen.fill(diamond);
    this.pen.stroke(diamond);
  }

  #drawMarks() {
    const { pen } = this;
    const { top, height } = this.lanes.labels;
    const marks = this.editor.marks.filter(this.inView);
    if (!marks.length) this.#caption("labels", top);
    for (const mark of marks.filter((one) => !isPoint(one))) {
      const [left, width] = this.#band(
        mark,
        top + 16,
        height - 18,
        this.palette.colour(mark.label),
      );
      if (width < 8) continue;
      pen.fillStyle = FAINT;
      for (const x of [left, left + width - 1]) pen.fillRect(x, top + 16, 1, height - 18);
      this.#text(
        mark.label,
        Math.max(left, 0) + 5,
        top + 29,
        this.palette.ink(mark.label),
        width - 8,
      );
    }
    marks.filter(isPoint).forEach((mark, at, points) => {
      const x = this.x(mark.start_ms);
      pen.strokeStyle = INK;
      this.#diamond(mark, top, this.palette.colour(mark.label));
      this.#text(
        mark.label,
        x + 9,
        top + 9,
        INK,
        this.x(points[at + 1]?.start_ms ?? Infinity) - x - 16,
      );
    });
  }

  // Proposals are outlined, to tell them from labels. The height of the fill is the confidence.
  #drawProposals() {
    const { pen } = this;
    const { top, height } = this.lanes.proposals;
    pen.strokeStyle = FAINT;
    pen.setLineDash([3, 2]);
    for (const one of this.proposals.open.filter(this.inView)) {
      if (isPoint(one)) {
        this.#diamond(one, top + 4, "white");
        continue;
      }
      const filled = (height - 6) * one.confidence;
      const colour = this.palette.colour(one.label);
      pen.globalAlpha = 0.35;
      const [left, width] = this.#band(one, top + height - 3 - filled, filled, colour);
      pen.globalAlpha = 1;
      if (width > 8) pen.strokeRect(left + 0.5, top + 3.5, width - 1, height - 7);
      this.#text(`${one.label}?`, Math.max(left, 0) + 5, top + height / 2, INK, width - 8);
    }
    pen.setLineDash([]);
  }

  #drawOverview() {
    const { pen } = this;
    const { top, height } = this.lanes.overview;
    const [first, last] = this.player.extent;
    const scale = this.width / (last - first);
    const box = ({ start_ms, end_ms }) => [
      (start_ms - first) * scale,
      top + 2,
      Math.max(1, (end_ms - start_ms) * scale),
      height - 4,
    ];
    pen.fillStyle = "#eef1f5";
    pen.fillRect(0, top + 1, this.width, height);
    for (const mark of this.editor.marks) {
      pen.fillStyle = this.palette.colour(mark.label);
      pen.fillRect(...box(mark));
    }
    pen.strokeStyle = INK;
    pen.strokeRect(...box(this));
  }
}
