// The mapping between the video's time and the recording's.

const DRIFT_OVER_MS = 10_000; // two sync marks must be this far apart to measure drift
const LIKELY_DRIFT = 0.003; // two clocks differ by less, so more suggests a wrong mark
const MAX_DRIFT = 0.1; // a sensor's real rate can be several per cent off its setting

// Pairs of [media, recording] times: none, one for an offset, or two for a drift as well.
export class Sync {
  constructor(pairs = []) {
    const [first = [0, 0], second] = pairs;
    Object.assign(this, { pairs, first });
    this.rate = second ? (second[1] - first[1]) / (second[0] - first[0]) : 1;
    this.doubtful = Math.abs(this.rate - 1) > LIKELY_DRIFT;
    this.possible = Math.abs(this.rate - 1) <= MAX_DRIFT;
    this.drift = `${((this.rate - 1) * 3600).toFixed(1)} s an hour`;
  }

  toRecording = (media_ms) => this.first[1] + (media_ms - this.first[0]) * this.rate;
  toMedia = (ms) => this.first[0] + (ms - this.first[1]) / this.rate;

  // Returns a sync with a new pair. Of the earlier pairs it keeps the farthest, if that is far
  // enough away to measure drift.
  with(pair) {
    const distance = (other) => Math.abs(other[0] - pair[0]);
    const kept = this.pairs.filter((other) => distance(other) > DRIFT_OVER_MS);
    return new Sync([...kept.toSorted((a, b) => distance(b) - distance(a)).slice(0, 1), pair]);
  }

  describe(noun) {
    const start_s = this.toRecording(0) / 1000;
    const when = `${Math.abs(start_s).toFixed(3)} s ${start_s < 0 ? "before" : "after"}`;
    const drift = this.pairs.length > 1 ? `, and drifts by ${this.drift}` : "";
    return `The ${noun} starts ${when} the recording${drift}.`;
  }
}
