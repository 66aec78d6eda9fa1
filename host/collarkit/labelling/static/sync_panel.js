// The panel that sets the sync, and moves the labels that were made under an earlier one.

import { fill, inOrder, isPoint } from "./marks.js";
import { $, counted, say, seconds, showProblem } from "./page.js";
import { askClock, askJson } from "./server.js";
import { underOf } from "./stored.js";
import { Sync } from "./sync.js";

// Returns a function that brings the panel up to date.
export function setUpSync({ state, player, editor }) {
  const noun = state.media.video ? "video" : "sound";
  let marked = {};
  let doubted = null; // a sync that waits for the user's answer, and the sync that it would replace
  let taps = null; // the sync that the taps propose

  function show() {
    const { sync } = player;
    const synced = sync.pairs.length > 0;
    if (doubted?.replaces !== sync) doubted = null;
    $("sync-state").textContent = synced
      ? sync.describe(noun) + (sync.doubtful ? " That is more than clocks drift." : "")
      : "Not synced yet. Do this before you label.";
    $("sync-state").className = synced && !sync.doubtful ? "" : "warning";
    $("clear-sync").hidden = !synced;
    $("taps").hidden = !state.media.sound || String(taps?.pairs) === String(sync.pairs);
    $("mark-media").ariaPressed = "media" in marked;
    $("mark-signal").ariaPressed = "signal" in marked;
    ask($("drift"), doubted);
    $("drift-size").textContent = doubted?.sync.drift ?? "";
    $("use-both").hidden = !doubted?.sync.possible;
    const count = synced ? misplaced(editor.work, state.media.name).size : 0;
    $("misplaced-count").textContent = counted(count, "label");
    ask($("misplaced"), count && !doubted);
  }

  function use(sync) {
    marked = {};
    showProblem(null);
    editor.change(sync.pairs.length ? "setting the sync" : "clearing the sync", () => ({
      sync: sync.pairs,
    }));
  }

  function addPair(pair) {
    const sync = player.sync.with(pair);
    marked = {};
    if (sync.doubtful) doubted = { sync, replaces: player.sync };
    else use(sync);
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
    if ("media" in marked && "signal" in marked) addPair([marked.media, marked.signal]);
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
  $("use-both").onclick = () => use(doubted.sync);
  $("use-new").onclick = () => use(new Sync(doubted.sync.pairs.slice(-1)));
  $("use-old").onclick = trying(() => (doubted = null));
  $("clock").onsubmit = trying(async () => {
    const media_ms = mediaMs();
    const ms = await askClock($("clock-time").value);
    if (ms - media_ms > state.recording.end_ms || ms - media_ms + player.duration_ms < 0) {
      const minutes = (ms / 60_000).toFixed(0);
      throw new Error(
        `That time is ${minutes} min from the recording's start, so the ${noun} would miss it. ` +
          "Check the time and --timezone.",
      );
    }
    addPair([media_ms, ms]);
    $("clock").reset();
    document.activeElement.blur();
  });
  $("move-labels").onclick = () => shiftLabels(editor, state.media.name);
  $("keep-labels").onclick = () =>
    editor.change("leaving the labels where they are", (work) => {
      const wrong = misplaced(work, state.media.name);
      const freed = (one) => (wrong.has(one) ? { ...one, under: undefined } : one);
      return { marks: work.marks.map(freed) };
    });
  $("sync").hidden = false;
  show();
  $("use-taps").onclick = () => use(taps);
  if (state.media.sound)
    findTaps(noun).then(
      (found) => ((taps = found), show()),
      (error) => ($("taps-text").textContent = error.message),
    );
  return show;
}

// Shows or hides a question. On a small screen, a new one could lie below the panel's edge.
function ask(question, wanted) {
  const appears = wanted && question.hidden;
  question.hidden = !wanted;
  if (appears) requestAnimationFrame(() => question.scrollIntoView({ block: "nearest" }));
}

// Maps each mark that was made with this video, under another sync, to where it belongs now.
function misplaced({ marks, sync: pairs }, name) {
  const [sync, under] = [new Sync(pairs), underOf(name, pairs)];
  const moves = new Map();
  for (const mark of marks.filter((one) => one.under && one.under !== under)) {
    const then = JSON.parse(mark.under);
    const [start_ms, end_ms] = [mark.start_ms, mark.end_ms]
      .map(new Sync(then.sync).toMedia)
      .map(sync.toRecording);
    const far = Math.abs(start_ms - mark.start_ms) >= 1 || Math.abs(end_ms - mark.end_ms) >= 1;
    if (then.video === name && far) moves.set(mark, { ...mark, start_ms, end_ms, under });
  }
  return moves;
}

// The labels that stay are in the right place, so a moved one never replaces them.
function shiftLabels(editor, name) {
  const length = (marks) => marks.reduce((sum, mark) => sum + mark.end_ms - mark.start_ms, 0);
  editor.change("shifting the labels", (work) => {
    const moves = misplaced(work, name);
    const staying = work.marks.filter((mark) => !moves.has(mark));
    const moved = inOrder([...moves.values()]);
    const inside = moved
      .filter((mark) => mark.end_ms > 0 && mark.start_ms < editor.end_ms)
      .map((one) => ({
        ...one,
        start_ms: editor.clamp(one.start_ms),
        end_ms: editor.clamp(one.end_ms),
      }));
    const marks = inside.reduce((all, mark) => fill(all, [mark]), staying);
    const lost_ms = length(staying) + length(moved) - length(marks);
    const lostPoints = moved.filter(isPoint).length - inside.filter(isPoint).length;
    const lost = [lost_ms >= 50 && seconds(lost_ms), lostPoints && counted(lostPoints, "point")];
    const losses = lost.filter(Boolean).join(" and ");
    say(
      `Shifted ${counted(moves.size, "label")}.` +
        (losses && ` Left out ${losses} that fell on other labels or outside the recording.`),
    );
    return { marks };
  });
}

async function findTaps(noun) {
  $("taps-text").textContent = "Listening for taps…";
  const { count, pairs } = await askJson("taps");
  const sync = new Sync(pairs);
  $("taps-text").textContent = count
    ? `Proposed from ${counted(count, "tap")}: ${sync.describe(noun).replace("The", "the")}`
    : "No taps were heard that match the signal.";
  $("use-taps").hidden = !count;
  return count ? sync : null;
}
