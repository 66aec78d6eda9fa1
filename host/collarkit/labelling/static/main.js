// The page's entry point: connects its parts, and gives the keys and buttons their actions.

import { Behaviours } from "./behaviours.js";
import { Editor } from "./editor.js";
import { setUpKeys } from "./keys.js";
import { isPoint, isProposal, overlaps } from "./marks.js";
import { setUpNavigation } from "./navigation.js";
import { $, counted, formatTime, say, seconds, showProblem } from "./page.js";
import { Palette } from "./palette.js";
import { setUpPicture } from "./picture.js";
import { Player } from "./player.js";
import { setUpPointer } from "./pointer.js";
import { Proposals } from "./proposals.js";
import { Saver } from "./saver.js";
import { askJson } from "./server.js";
import { storedFrom, underOf, workFrom } from "./stored.js";
import { Sync } from "./sync.js";
import { setUpSync } from "./sync_panel.js";
import { Timeline } from "./timeline.js";

const DAY_MS = 86_400_000;
const TIME_TO_ANSWER_MS = 2000; // a selection lasts this long after the playhead has left it

const state = await askJson("state").catch((error) => {
  showProblem(error);
  throw error;
});
const { recording, media } = state;
document.title = $("title").textContent = [recording.name, media?.name].filter(Boolean).join(" · ");
document.body.classList.toggle("no-video", !media?.video);
$("model").hidden = !state.proposals;
$("keys").open = !media;

const editor = new Editor(workFrom(state), { end_ms: recording.end_ms, under, onChange: changed });
export const player = new Player(state, new Sync(editor.work.sync));
const proposals = new Proposals(state.proposals ?? [], editor);
const palette = new Palette();
export const timeline = new Timeline($("timeline"), { state, player, editor, proposals, palette });
const { goToUncertain, goToNext } = setUpNavigation({ editor, player, proposals, timeline });
const behaviours = new Behaviours({
  editor,
  palette,
  seconds: state.seconds,
  onUse: use,
  onNext: (name) => goToNext(1, name),
});
const collect = () => storedFrom({ ...editor.work, marks: editor.marks }, state);
const saver = new Saver(state, collect, (labelled) => {
  behaviours.seconds = labelled;
  changed(false);
});
let showSync = () => {};
let coloured = editor.work.behaviours;
let followed = {}; // the playhead and the selection at the last call of `follow`

// A mark is tied to the sync only where the media could be played while it was made.
function under(mark) {
  const { reach, sync } = player;
  const seen = reach && overlaps(mark, reach.start_ms - 1, reach.end_ms);
  return seen ? underOf(media.name, sync.pairs) : undefined;
}

function changed(save) {
  const { work, selected } = editor;
  if (player.sync.pairs !== work.sync) {
    player.resync(new Sync(work.sync));
    timeline.reveal(player.ms);
  }
  if (coloured !== work.behaviours)
    palette.load((coloured = work.behaviours)).then(() => changed(false));
  timeline.stale = true;
  behaviours.show();
  showSync();
  $("undo").disabled = !editor.undos.length && !editor.stroke;
  $("redo").disabled = !editor.redos.length;
  $("accept").disabled = !chosenProposals().length;
  $("reject").disabled = !(selected && isProposal(selected));
  $("doing").textContent = statusText();
  if (save) saver.save();
}

function statusText() {
  const { stroke, selected } = editor;
  if (stroke) return `Labelling ${stroke.label}`;
  if (!selected) return "";
  const key = isPoint(selected) ? "an event's key" : "a key";
  if (isProposal(selected)) {
    const sure = `${Math.round(selected.confidence * 100)} % sure`;
    return `Proposed: ${selected.label}, ${sure}. Enter accepts, ${key} corrects, Delete rejects.`;
  }
  const length = isPoint(selected) ? null : seconds(selected.end_ms - selected.start_ms);
  const what = [length, selected.label].filter(Boolean).join(" of ");
  return `Selected: ${what}. Delete clears it, and ${key} labels it.`;
}

// Keeps the stroke and the selection in step with the playhead and the view. A selection is dropped
// once it is out of sight or the playhead has moved on, so that it cannot take a key unnoticed.
function follow() {
  const { playing } = player;
  player.tick();
  editor.follow(player.ms);
  if (playing) timeline.reveal(player.ms);
  if (playing && !player.playing) editor.endStroke();
  const { selected } = editor;
  const margin_ms = TIME_TO_ANSWER_MS * Math.max(player.speed, 1);
  const moved = selected === followed.selected && player.ms !== followed.ms;
  followed = { selected, ms: player.ms };
  if (!selected) return;
  const left = moved && !overlaps(selected, player.ms - margin_ms, player.ms + margin_ms);
  if (left || !timeline.inView(selected)) editor.select(null);
}

function use(behaviour) {
  follow();
  editor.use(behaviour, player.ms);
}

function moved() {
  timeline.reveal(player.ms);
  follow();
  if (editor.stroke) changed(true);
}

function play(playing) {
  // Clear the selection, so that during playback a key labels from the playhead. A selected
  // proposal stays selected, so that it can be watched and then accepted or corrected.
  if (playing && editor.selected && !isProposal(editor.selected)) editor.select(null);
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

// Zooms about the selection if there is one, since it would be dropped if it left the view.
function zoom(factor) {
  const { selected } = editor;
  const away = selected && !overlaps(selected, player.ms - 1, player.ms + 1);
  const about_ms = away ? (selected.start_ms + selected.end_ms) / 2 : player.ms;
  timeline.reveal(about_ms);
  timeline.zoom(factor, about_ms);
}

// What Enter accepts: the selected proposal, or those in a selected range.
function chosenProposals() {
  const { selected } = editor;
  if (selected && isProposal(selected)) return [selected];
  return selected && !selected.label ? proposals.within(selected) : [];
}

function accept(chosen) {
  editor.accept(chosen);
  if (chosen.length) say(`Accepted ${counted(chosen.length, "proposal")}.`);
}

// The step may lie outside the view, so say which it was.
function report(verb, what) {
  if (what) say(`${verb} ${what}.`);
}

const BUTTONS = {
  play: () => play(!player.playing),
  back: () => step(-1),
  on: () => step(1),
  undo: () => report("Undid", editor.undo()),
  redo: () => report("Redid", editor.redo()),
  "zoom-in": () => zoom(0.5),
  "zoom-out": () => zoom(2),
  "zoom-all": () => zoom(Infinity),
  doubt: goToUncertain,
  accept: () => accept(chosenProposals()),
  reject: () => editor.remove(),
  "accept-view": () => accept(proposals.within(timeline)),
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
  ",": () => goToNext(-1),
  ".": () => goToNext(1),
  escape: () => editor.select(null),
  delete: () => editor.remove(),
  backspace: () => editor.remove(),
  enter: BUTTONS.accept,
  n: goToUncertain,
};
const CONTROL_KEYS = {
  z: (event) => (event.shiftKey ? BUTTONS.redo() : BUTTONS.undo()),
  y: BUTTONS.redo,
  g: () => $("go-time").focus(),
};

function behaviourAction(event) {
  const behaviour = behaviours.withKey(event);
  return behaviour && (() => event.repeat || use(behaviour));
}

// Before any key or click acts, drop the last note, and a selection that has lapsed since the last
// frame was drawn.
for (const type of ["keydown", "pointerdown"])
  addEventListener(type, (event) => event.repeat || (say(""), follow()), { capture: true });
const dragging = setUpPointer({ timeline, editor, player, proposals });
setUpKeys({ plain: KEYS, withControl: CONTROL_KEYS, ofBehaviour: behaviourAction, busy: dragging });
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
  follow();
  if (!timeline.stale) return;
  timeline.draw();
  showTime();
}

changed(false);
frame();
await Promise.all([player.ready, palette.load(coloured)]);
if (player.duration_ms) {
  setUpPicture(media);
  showSync = setUpSync({ state, player, editor });
}
timeline.reveal(player.ms);
changed(false);
document.body.classList.add("ready");
