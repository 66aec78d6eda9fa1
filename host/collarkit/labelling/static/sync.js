// The mapping between the video's time and the recording's, and the panel that sets it.

import { $, askJson, showProblem } from "./server.js";

const DRIFT_OVER_MS = 10_000; // two sync marks must be this far apart to measure drift
const MAX_DRIFT = 0.1; // a sensor's real rate can be several per cent off its setting

// Pairs of [media, recording] times: none, one for an offset, or two for a drift as well.
export class Sync {
  constructor(pairs = []) {
    const [first = [0, 0], second] = pairs;
    Object.assign(this, { pairs, first });
    this.rate = second ? (second[1] - first[1]) / (second[0] - first[0]) : 1;
  }

  toRecording = (media_ms) => this.first[1] + (media_ms - this.first[0]) * this.rate;
  toMedia = (ms) => this.first[0] + (ms - this.first[1]) / this.rate;

  // Returns a sync with a new pair. Of the earlier pairs it keeps the farthest, if that is far
  // enough away to measure drift.
  with(pair) {
    const distance = (other) => Math.abs(other[0] - pair[0]);
    const kept = this.pairs.filter((other) => distance(other) > DRIFT_OVER_MS);
    const next = new Sync([
      ...kept.toSorted((a, b) => distance(b) - distance(a)).slice(0, 1),
      pair,
    ]);
    if (Math.abs(next.rate - 1) <= MAX_DRIFT) return next;
    throw new Error(
      "That mark and the earlier one imply too much drift to both be right. " +
        "Mark it again, or clear the sync.",
    );
  }

  describe(noun) {
    const start_s = this.toRecording(0) / 1000;
    const when = `${Math.abs(start_s).toFixed(3)} s ${start_s < 0 ? "before" : "after"}`;
    const drift =
      this.pairs.length > 1
        ? `, and drifts by ${((this.rate - 1) * 3600).toFixed(1)} s an hour`
        : "";
    return `The ${noun} starts ${when} the recording${drift}.`;
  }
}

export function setUpSync({ state, player, editor, timeline, onChange }) {
  const noun = state.media.video ? "video" : "sound";
  let marked = {};
  // The sync under which the labels were made, for "Shift labels to match".
  let labelledUnder = player.sync;

  function show() {
    const synced = player.sync.pairs.length > 0;
    $("sync-state").textContent = synced
      ? player.sync.describe(noun)
      : "Not synced yet. Do this before you label.";
    $("sync-state").className = synced ? "" : "unsynced";
    $("clear-sync").hidden = !synced;
    $("mark-media").ariaPressed = "media" in marked;
    $("mark-signal").ariaPressed = "signal" in marked;
  }

  function use(sync) {
    editor.endStroke();
    if ($("move-labels").hidden) labelledUnder = player.sync;
    $("move-labels").hidden = !editor.marks.length;
    marked = {};
    player.resync(sync);
    timeline.reveal(player.ms);
    showProblem(null);
    show();
    onChange();
  }

  const trying = (action) => async (event) => {
    event.preventDefault();
    try {
      await action();
    } catch (error) {
      marked = {};
      showProblem(error);
    }
    show();
  };

  function mark(side, ms) {
    marked[side] = ms;
    if ("media" in marked && "signal" in marked)
      use(player.sync.with([marked.media, marked.signal]));
  }

  function mediaMs() {
    if (!player.covered)
      throw new Error(`The playhead is outside the ${noun}. Move it there first.`);
    return player.sync.toMedia(player.ms);
  }

  $("mark-media").textContent = noun;
  $("mark-media").onclick = trying(() => mark("media", mediaMs()));
  $("mark-signal").onclick = trying(() => mark("signal", player.ms));
  $("clear-sync").onclick = () => use(new Sync());
  $("clock").onsubmit = trying(async () => {
    const media_ms = mediaMs();
    const { ms } = await askJson(`clock?${new URLSearchParams({ time: $("clock-time").value })}`);
    const sync = player.sync.with([media_ms, ms]);
    if (sync.toRecording(0) > state.recording.end_ms || sync.toRecording(player.duration_ms) < 0) {
      const minutes = (ms / 60_000).toFixed(0);
      throw new Error(
        `That time is ${minutes} min from the recording's start, so the ${noun} would miss it. ` +
          "Check the time and --timezone.",
      );
    }
    use(sync);
    $("clock").reset();
    document.activeElement.blur();
  });
  $("move-labels").onclick = () => {
    editor.retime((ms) => player.sync.toRecording(labelledUnder.toMedia(ms)));
    $("move-labels").hidden = true;
  };
  $("sync").hidden = false;
  show();
  if (state.media.sound)
    proposeTaps(noun, use).catch((error) => ($("taps-text").textContent = error.message));
}

async function proposeTaps(noun, use) {
  $("taps").hidden = false;
  $("taps-text").textContent = "Listening for taps…";
  const { count, pairs } = await askJson("taps");
  const sync = new Sync(pairs);
  const taps = count === 1 ? "one tap" : `${count} taps`;
  $("taps-text").textContent = count
    ? `Proposed from ${taps}: ${sync.describe(noun).replace("The", "the")}`
    : "No taps were heard that match the signal.";
  $("use-taps").hidden = !count;
  $("use-taps").onclick = () => {
    use(sync);
    $("taps").hidden = true;
  };
}
