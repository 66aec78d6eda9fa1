// Jumping about a long recording: to a time, to a label's next mark, or to a doubtful proposal.

import { isPoint } from "./marks.js";
import { sameName } from "./names.js";
import { $, formatTime, say } from "./page.js";
import { askClock } from "./server.js";

const LEAD_IN_MS = 1000; // the playhead lands this long before a proposed event, to watch it happen

export function setUpNavigation({ editor, player, proposals, timeline }) {
  let sought = null; // the label that was last looked for

  // Selects a mark or a proposal, and brings it into a view in which it can be seen.
  function visit(one, at_ms) {
    editor.select(one);
    player.seek(at_ms);
    const span_ms = Math.max(Math.min(timeline.span_ms, 60_000), 1.5 * (one.end_ms - one.start_ms));
    timeline.show((one.start_ms + one.end_ms - span_ms) / 2, span_ms);
  }

  function goToUncertain() {
    if (!proposals.all.length) return;
    editor.select(null);
    const range = player.reach ?? { start_ms: -Infinity, end_ms: Infinity };
    const next = proposals.nextUncertain(range);
    if (next)
      visit(next, Math.max(next.start_ms - (isPoint(next) ? LEAD_IN_MS : 0), range.start_ms));
    else say(`No proposal is left to check${player.reach ? " in what can be played" : ""}.`);
  }

  // Goes to a label's next mark, or with a direction of -1 to its previous one, and wraps around.
  function goToNext(direction, label) {
    editor.endStroke();
    const { marks, selected } = editor;
    const here = marks.findLast((mark) => mark.start_ms <= player.ms && player.ms < mark.end_ms);
    sought = label ?? selected?.label ?? here?.label ?? sought;
    const own = marks.filter((mark) => sought && sameName(mark.label, sought));
    if (!own.length) return say("Click a label first, or the › beside its name.");
    const from_ms = own.includes(selected) ? selected.start_ms : player.ms;
    const inTurn = direction > 0 ? own : own.toReversed();
    const next = inTurn.find((mark) => direction * (mark.start_ms - from_ms) > 0) ?? inTurn[0];
    visit(next, next.start_ms);
    say(`${sought}: ${own.indexOf(next) + 1} of ${own.length}.`);
  }

  // A time that the ruler has is taken as that. Any other is tried as a clock time.
  async function timeOf(text) {
    const inside = (ms) => player.extent[0] <= ms && ms <= player.extent[1];
    const parts = /^\d+(:[0-5]?\d){0,2}(\.\d+)?$/.test(text) ? text.split(":") : [NaN];
    const elapsed_ms = 1000 * parts.reduce((sum, part) => 60 * sum + Number(part), 0);
    if (inside(elapsed_ms)) return elapsed_ms;
    const clock_ms = await askClock(text.replace(/^clock\s*/i, "")).catch(() => NaN);
    return inside(clock_ms) ? clock_ms : null;
  }

  $("go").onsubmit = async (event) => {
    event.preventDefault();
    const ms = await timeOf($("go-time").value.trim());
    if (ms === null) return say(`Type a time from 0:00 to ${formatTime(player.extent[1], 0)}.`);
    editor.select(null);
    player.seek(ms);
    timeline.show(ms - timeline.span_ms / 2);
    $("go").reset();
    $("go-time").blur();
  };

  return { goToUncertain, goToNext };
}
