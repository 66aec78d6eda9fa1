// The page's entry point: connects its parts, and binds the keys and buttons.

import { Behaviours } from "./behaviours.js";
import { Editor } from "./editor.js";
import { isPoint } from "./marks.js";
import { Player } from "./player.js";
import { setUpPointer } from "./pointer.js";
import { $, askJson, Saver, showProblem } from "./server.js";
import { setUpSync } from "./sync.js";
import { formatTime, Timeline } from "./timeline.js";

const DAY_MS = 86_400_000;

const state = await askJson("state").catch((error) => {
  showProblem(error);
  throw error;
});
const { recording, media } = state;
document.title = $("title").textContent = [recording.name, media?.name].filter(Boolean).join(" · ");
document.body.classList.toggle("no-video", !media?.video);
$("model").hidden = !state.proposals;
$("keys").open = !media;

export const player = new Player(state);
export const editor = new Editor(state, changed);
const behaviours = new Behaviours(state, use, () => changed(true));
export const timeline = new Timeline($("timeline"), { state, player, editor, behaviours });
const saver = new Saver(state, collect, (seconds) => {
  behaviours.seconds = seconds;
  changed(false);
});

function collect() {
  const sync = { ...state.settings.sync, ...(media && { [media.name]: player.sync.pairs }) };
  return { marks: editor.marks, settings: { behaviours: behaviours.list, sync } };
}

function changed(save) {
  timeline.stale = true;
  behaviours.show(editor);
  $("undo").disabled = !editor.undos.length && !editor.stroke;
  $("redo").disabled = !editor.redos.length;
  $("doing").textContent = statusText();
  if (save) saver.save();
}

function statusText() {
  const { stroke, selected } = editor;
  if (stroke) return `Labelling ${stroke.label}`;
  if (!selected) return "";
  const length = `${((selected.end_ms - selected.start_ms) / 1000).toFixed(1)} s`;
  if ("confidence" in selected) {
    const percent = Math.round(selected.confidence * 100);
    return `Proposed: ${selected.label}, ${percent} % sure. Enter accepts; a key corrects.`;
  }
  if (isPoint(selected)) return `Selected: ${selected.label}. Delete removes it.`;
  const what = selected.label ? `${length} of ${selected.label}` : length;
  return `Selected: ${what}. A key labels it; Delete clears it.`;
}

function use(behaviour) {
  player.tick();
  editor.use(behaviour, player.ms);
}

function moved() {
  editor.follow(player.ms);
  if (editor.stroke) changed(true);
  timeline.reveal(player.ms);
}

function play(playing) {
  // Clear the selection, so that during playback a key labels from the playhead. A selected
  // proposal stays selected, so that it can be watched and then accepted or corrected.
  if (playing && editor.selected && !("confidence" in editor.selected)) editor.select(null);
  player.play(playing);
  moved();
}

function step(direction, bySecond) {
  if (bySecond) player.seek(player.ms + direction * 1000);
  else player.step(direction);
  moved();
}

function changeSpeed(steps) {
  const { options, selectedIndex } = $("speed");
  $("speed").selectedIndex = Math.min(Math.max(selectedIndex + steps, 0), options.length - 1);
  player.setSpeed(Number($("speed").value));
}

function zoom(factor) {
  timeline.reveal(player.ms);
  timeline.zoom(factor, player.ms);
}

function goToUncertain() {
  const next = editor.nextUncertain();
  if (!next) return;
  player.seek(next.start_ms - (isPoint(next) ? 1000 : 0));
  const span_ms = Math.max(Math.min(timeline.span_ms, 60_000), 1.5 * (next.end_ms - next.start_ms));
  timeline.show((next.start_ms + next.end_ms - span_ms) / 2, span_ms);
}

function accept() {
  const here = editor.open.find((one) => one.start_ms <= player.ms && player.ms < one.end_ms);
  const chosen = editor.selected ?? here;
  if (chosen) editor.accept("confidence" in chosen ? [chosen] : editor.openWithin(chosen));
}

const BUTTONS = {
  play: () => play(!player.playing),
  back: () => step(-1),
  on: () => step(1),
  undo: () => editor.undo(),
  redo: () => editor.redo(),
  "zoom-in": () => zoom(0.5),
  "zoom-out": () => zoom(2),
  "zoom-all": () => zoom(Infinity),
  doubt: goToUncertain,
  accept,
  "accept-view": () => editor.accept(editor.openWithin(timeline)),
};
const KEYS = {
  " ": BUTTONS.play,
  arrowleft: (event) => step(-1, event.shiftKey),
  arrowright: (event) => step(1, event.shiftKey),
  arrowup: () => changeSpeed(1),
  arrowdown: () => changeSpeed(-1),
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
  escape: () => editor.select(null),
  delete: () => editor.remove(),
  backspace: () => editor.remove(),
  enter: accept,
  n: goToUncertain,
};

function actionFor(event) {
  const key = event.key.toLowerCase();
  if (event.target.matches("input, select") || event.altKey) return null;
  if (event.target.matches("button, summary") && [" ", "enter"].includes(key)) return null;
  if (event.ctrlKey || event.metaKey)
    return { z: event.shiftKey ? BUTTONS.redo : BUTTONS.undo, y: BUTTONS.redo }[key];
  const behaviour = behaviours.withKey(event);
  if (behaviour) return () => event.repeat || use(behaviour);
  return key === " " && event.repeat ? () => {} : KEYS[key];
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});
// Take the focus off a clicked button, or Space and Enter would press it again.
addEventListener(
  "click",
  (event) => event.detail && event.target.closest("button, summary")?.blur(),
);
// Pause when the tab is hidden, so that a stroke does not go on labelling unseen.
document.addEventListener("visibilitychange", () => document.hidden && play(false));
for (const [id, action] of Object.entries(BUTTONS)) $(id).onclick = action;
$("speed").onchange = () => {
  changeSpeed(0);
  $("speed").blur();
};

function showTime() {
  const of_day_ms = (((recording.time_of_day_ms + player.ms) % DAY_MS) + DAY_MS) % DAY_MS;
  const clock =
    recording.time_of_day_ms === null
      ? ""
      : `  (clock ${new Date(of_day_ms).toISOString().slice(11, 21)})`;
  $("time").textContent = formatTime(player.ms, 2) + clock;
  $("play").textContent = player.playing ? "Pause" : "Play";
}

function frame() {
  requestAnimationFrame(frame);
  if (player.playing) {
    player.tick();
    editor.follow(player.ms);
    timeline.reveal(player.ms);
    if (!player.playing) editor.endStroke();
  }
  if (!timeline.stale) return;
  timeline.draw();
  showTime();
}

setUpPointer({ timeline, editor, player });
changed(false);
frame();
await player.ready;
if (player.duration_ms)
  setUpSync({ state, player, editor, timeline, onChange: () => changed(true) });
timeline.reveal(player.ms);
document.body.classList.add("ready");
