// The list of behaviours, with each one's key, colour and total labelled time.

import { isPoint } from "./marks.js";
import { $ } from "./server.js";

// N is left out: it goes to the least certain proposal.
const KEYS = "1234567890qwertyuiopasdfghjklzxcvbm";
const COLOURS = [
  "#8ecae6",
  "#ffb870",
  "#9fdca4",
  "#f5a3b8",
  "#c7b5f2",
  "#f2e06b",
  "#7fdcd0",
  "#d9b99b",
  "#c3cf7a",
  "#c0c7d1",
];

// Labels are compared as the server's label_key compares them: ignoring case and spacing.
const labelKey = (name) => name.normalize("NFKC").toLowerCase().trim().split(/\s+/).join(" ");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export class Behaviours {
  list = [];
  #places = new Map();
  #rows = [];

  constructor(state, onUse, onChange) {
    Object.assign(this, { seconds: state.seconds, onUse, onChange });
    const ofMarks = state.marks.map((mark) => ({ name: mark.label, event: isPoint(mark) }));
    // Add spans first, so that a label used for both spans and points counts as a behaviour, unless
    // it was offered as an event.
    const spansFirst = [...state.offered, ...ofMarks].sort((a, b) => a.event - b.event);
    const events = new Set(state.offered.filter((one) => one.event).map((one) => one.name));
    for (const one of state.settings.behaviours) this.#add(one);
    for (const one of spansFirst) this.#add({ ...one, event: one.event || events.has(one.name) });
    this.#build();
    $("add").onsubmit = (event) => {
      event.preventDefault();
      this.#add({ name: $("name").value.trim().split(/\s+/).join(" "), event: $("event").checked });
      $("add").reset();
      document.activeElement.blur(); // so that the next key press labels, and is not typed here
      this.#build();
      onChange();
    };
  }

  #add(behaviour) {
    const key = labelKey(behaviour.name);
    if (key && key !== "<undefined>" && !this.list.some((one) => labelKey(one.name) === key))
      this.list.push(behaviour);
  }

  #place(label) {
    if (!this.#places.has(label)) {
      this.#places.set(
        label,
        this.list.findIndex((one) => labelKey(one.name) === labelKey(label)),
      );
    }
    return this.#places.get(label);
  }

  colour = (label) => COLOURS.at(this.#place(label) % COLOURS.length);

  // The behaviour for a key press. Digits are matched by physical key, since some keyboard layouts
  // need Shift for them.
  withKey(event) {
    const key = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
    return key.length === 1 ? this.list[KEYS.indexOf(key)] : undefined;
  }

  #build() {
    this.#places.clear();
    this.#rows = this.list.map((behaviour, place) => {
      const key = element("kbd", {}, KEYS[place] ?? "\u00a0");
      key.style.background = this.colour(behaviour.name);
      const amount = element("span", { className: "amount" });
      const name = element("span", { className: "name", title: behaviour.name }, behaviour.name);
      const use = element(
        "button",
        { className: "use", onclick: () => this.onUse(behaviour) },
        key,
        name,
        amount,
      );
      const remove = element(
        "button",
        { className: "remove", ariaLabel: `Remove ${behaviour.name}` },
        "×",
      );
      remove.onclick = () => {
        this.list.splice(place, 1);
        this.#build();
        this.onChange();
      };
      return { use, amount, remove };
    });
    $("behaviours").replaceChildren(
      ...this.#rows.map(({ use, remove }) => element("li", {}, use, remove)),
    );
  }

  show({ marks, stroke }) {
    // Undo can bring back a label whose behaviour was removed.
    const lost = marks.filter((mark) => this.#place(mark.label) < 0);
    for (const mark of lost) this.#add({ name: mark.label, event: isPoint(mark) });
    if (lost.length) this.#build();
    const totals = this.list.map(() => ({ seconds: 0, marks: 0 }));
    for (const mark of marks) totals[this.#place(mark.label)].marks++;
    for (const [label, seconds] of Object.entries(this.seconds)) {
      if (this.#place(label) >= 0) totals[this.#place(label)].seconds += seconds;
    }
    this.#rows.forEach(({ use, amount, remove }, place) => {
      const { name, event } = this.list[place];
      amount.textContent = event
        ? `${totals[place].marks} ×`
        : `${totals[place].seconds.toFixed(1)} s`;
      use.ariaPressed = stroke?.label === name;
      remove.disabled = totals[place].marks > 0 || stroke?.label === name;
    });
  }
}
