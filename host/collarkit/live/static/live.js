// Names go in only as textContent, so they stay text.
import { distance, drawPlot } from "./plot.js";

const EVERY_MS = 250;
const ANSWER_MS = 3000;
const $ = (id) => document.getElementById(id);
const choosers = [$("across"), $("up")];

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function row(name, value, colours) {
  const swatch = make("i");
  swatch.className = "swatch";
  swatch.style.background = colours.get(name) ?? "";
  return make("tr", make("th", swatch, name), make("td", value));
}

function showWhy(plot, colours) {
  const names = plot.axes.map((axis) => axis.name);
  if ([...$("across").options].map((option) => option.text).join() !== names.join()) {
    choosers.forEach((chooser, side) => {
      chooser.replaceChildren(...names.map((name) => make("option", name)));
      chooser.selectedIndex = plot.pair[side];
    });
  }
  $("choose").hidden = $("hidden-features").hidden = names.length < 3;
  const latest = plot.trail.at(-1);
  const ranked = (latest ? plot.centroids : [])
    .map(({ name, at }) => ({ name, away: distance(plot.axes, at, latest.at) }))
    .sort((one, two) => one.away - two.away);
  const rows = ranked.map(({ name, away }) => row(name, away.toFixed(2), colours));
  rows[0]?.classList.add("nearest");
  $("overruled").hidden = !ranked.length || [ranked[0].name, "unknown"].includes(latest.name);
  $("distances").replaceChildren(...rows);
  const pair = choosers.map((chooser) => chooser.selectedIndex);
  drawPlot($("plot"), plot, pair, ranked[0]?.name, colours);
}

function showNow({ label, confidence, flag }, colour) {
  if ($("label").textContent !== label) $("label").textContent = label;
  $("now").style.borderLeftColor = colour ?? "";
  $("sure").hidden = confidence === null;
  $("meter").value = confidence ?? 0;
  $("confidence").textContent = `${Math.round(100 * confidence)}% confidence`;
  $("flag").hidden = !flag;
  $("flag").textContent = flag;
}

function show(state) {
  const colours = new Map(state.colours);
  $("pet").textContent = state.pet;
  showNow(state, colours.get(state.label));
  $("battery").hidden = !state.battery;
  $("battery").textContent = state.battery;
  $("battery").className = state.battery_is_low ? "warning" : "muted";
  const totals = state.today.map(({ name, amount, unit }) => row(name, `${amount} ${unit}`, colours));
  $("today").replaceChildren(...totals);
  $("teach").hidden = !state.can_be_taught;
  $("lines").hidden = !state.lines.length;
  $("lines").replaceChildren(...state.lines.map((line) => make("p", line)));
  $("why").hidden = !state.plot;
  if (state.plot) showWhy(state.plot, colours);
}

// The page judges for itself how old the label is, since the command may be suspended or held up.
let state = null;
let shown = "";
let trouble = "";
let staleAtMs = 0;

function refresh() {
  const isStale = state?.label !== "unknown" && performance.now() > staleAtMs;
  const flag = trouble || (state && isStale ? "No label has come from the board lately." : "");
  const text = JSON.stringify([state, flag]);
  if (text === shown) return;
  shown = text;
  if (state) show(state);
  if (flag) showNow({ label: "unknown", confidence: null, flag });
}

for (const chooser of choosers) chooser.addEventListener("change", () => (shown = ""));
setInterval(refresh, EVERY_MS);
for (;;) {
  try {
    const askedMs = performance.now();
    const reply = await fetch("state", { signal: AbortSignal.timeout(ANSWER_MS) });
    const { fresh_for_s, ...rest } = await reply.json();
    [state, trouble, staleAtMs] = [rest, "", askedMs + 1000 * fresh_for_s];
  } catch (error) {
    trouble = `collarkit live ${error.name === "TimeoutError" ? "is not answering" : "has ended"}.`;
  }
  refresh();
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
}
