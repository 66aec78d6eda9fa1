// The list of behaviours: each one's key, colour and the time gathered for it.

import { isPoint } from "./marks.js";
import { $ } from "./server.js";

const KEYS = "1234567890qwertyuiopasdfghjklzxcvbm"; // N finds the least certain stretch
const COLOURS = ["#8ecae6", "#ffb870", "#9fdca4", "#f5a3b8", "#c7b5f2", "#f2e06b", "#7fdcd0", "#d9b99b", "#c3cf7a", "#c0c7d1"];

const sameness = (name) => name.normalize("NFKC").toLowerCase().trim().split(/\s+/).join(" ");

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
    // Spans first: a label that has both is a behaviour, unless it is offered as an event.
    const spansFirst = [...state.offered, ...ofMarks].sort((a, b) => a.event - b.event);
    const events = new Set(state.offered.filter((one) => one.event).map((one) => one.name));
    for (const one of state.settings.behaviours) this.#add(one);
    for (const one of spansFirst) this.#add({ ...one, event: one.event || events.has(one.name) });
    this.#build();
    $("add").onsubmit = (event) => {
      event.preventDefault();
      this.#add({ name: $("name").value.trim().split(/\s+/).join(" "), event: $("event").checked });
      $("add").reset();
      document.activeElement.blur(); // so that the next key labels
      this.#build();
      onChange();
    };
  }

  #add(behaviour) {
    const key = sameness(behaviour.name);
    if (key && key !== "<undefined>" && !this.list.some((one) => sameness(one.name) === key)) this.list.push(behaviour);
  }

  #place(label) {
    if (!this.#places.has(label)) {
      this.#places.set(label, this.list.findIndex((one) => sameness(one.name) === sameness(label)));
    }
    return this.#places.get(label);
  }

  colour = (label) => COLOURS.at(this.#place(label) % COLOURS.length);

  // By its place on the keyboard for a digit, since some layouts need Shift for those.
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
      const use = element("button", { className: "use", onclick: () => this.onUse(behaviour) }, key, name, amount);
      const remove = element("button", { className: "remove", ariaLabel: `Remove ${behaviour.name}` }, "×");
      remove.onclick = () => {
        this.list.splice(place, 1);
        this.#build();
        this.onChange();
      };
      return { use, amount, remove };
    });
    $("behaviours").replaceChildren(...this.#rows.map(({ use, remove }) => element("li", {}, use, remove)));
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
      amount.textContent = event ? `${totals[place].marks} ×` : `${totals[place].seconds.toFixed(1)} s`;
      use.ariaPressed = stroke?.label === name;
      remove.disabled = totals[place].marks > 0 || stroke?.label === name;
    });
  }
}
