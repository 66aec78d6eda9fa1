// The panel of behaviours: each one's key, colour and total, and the forms that add and edit them.

import { isPoint } from "./marks.js";
import { edited, labelKey, named, sameName, tidy, withBehaviours } from "./names.js";
import { $, counted, element, say } from "./page.js";

export class Behaviours {
  #list = null; // the list that the rows were built for
  #rows = [];

  // OnUse(behaviour) stands for its key, and onNext(name) goes to its next mark.
  constructor({ editor, palette, seconds, onUse, onNext }) {
    Object.assign(this, { editor, palette, seconds, onUse, onNext });
    $("add").onsubmit = (event) => {
      event.preventDefault();
      this.#add({ name: tidy($("name").value), event: $("event").checked });
      $("add").reset();
      document.activeElement.blur(); // so that the next key press labels, and is not typed here
    };
    // With a name typed, Enter should add it. With none, the keys go back to labelling.
    $("event").onclick = (event) => {
      if (event.detail) $("name").value ? $("name").focus() : $("event").blur();
    };
    $("edit-cancel").onclick = () => $("edit").close();
  }

  #add(behaviour) {
    const { behaviours } = this.editor.work;
    const there = named(behaviours, behaviour.name);
    if (there) say(`“${there.name}” is in the list already. Its ✎ button changes it.`);
    else if (behaviour.name) {
      const added = { behaviours: withBehaviours(behaviours, [behaviour]) };
      this.editor.changeInPassing(`adding “${behaviour.name}”`, added);
    }
  }

  #edit(old) {
    const { editor } = this;
    editor.endStroke();
    const own = editor.marks.filter((mark) => sameName(mark.label, old.name));
    const spans = own.filter((mark) => !isPoint(mark)).length;
    const read = () => {
      const name = tidy($("edit-name").value);
      const joined = sameName(name, old.name) ? null : named(editor.work.behaviours, name);
      const event = joined ? joined.event : $("edit-event").checked;
      return { name, joined, event, converts: event && !old.event && spans > 0 };
    };
    const explain = () => {
      const { name, joined, converts } = read();
      $("edit-event").disabled = Boolean(joined);
      $("edit-save").disabled = !name;
      $("edit-converts").hidden = !converts;
      $("edit-effect").textContent = joined
        ? `“${joined.name}” exists already, so the two will become one.`
        : `It has ${counted(own.length, "label")}, and all will follow.`;
    };
    $("edit-form").reset();
    $("edit-name").value = old.name;
    $("edit-event").checked = old.event;
    $("edit-spans").textContent = counted(spans, "span");
    $("edit-remove").hidden = own.length > 0;
    $("edit-form").oninput = explain;
    $("edit-form").onsubmit = (submitted) => {
      submitted.preventDefault();
      const { name, event, converts } = read();
      const change = { name, event, toPoints: converts && $("edit-points").checked };
      $("edit").close();
      editor.change(`editing “${old.name}”`, (work) => edited(work, old, change));
    };
    $("edit-remove").onclick = () => {
      $("edit").close();
      editor.change(`removing “${old.name}”`, ({ behaviours }) => ({
        behaviours: behaviours.filter((one) => one !== old),
      }));
    };
    explain();
    $("edit").showModal();
    $("edit-name").select();
  }

  // The behaviour for a key press. Digits are matched by physical key, since some keyboard layouts
  // need Shift for them.
  withKey(event) {
    const key = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
    return this.editor.work.behaviours.find((one) => one.key && one.key === key);
  }

  #row(behaviour) {
    const { name } = behaviour;
    const key = element("kbd", {}, behaviour.key || "\u00a0");
    const amount = element("span", { className: "amount" });
    const use = element(
      "button",
      { className: "use", onclick: () => this.onUse(behaviour) },
      key,
      element("span", { className: "name", title: name }, name),
      amount,
    );
    const small = (className, title, sign, onclick) =>
      element("button", { className, title, ariaLabel: title, onclick }, sign);
    const next = small("next", `Go to the next ${name}`, "›", () => this.onNext(name));
    const edit = small("edit", `Rename or remove ${name}`, "✎", () => this.#edit(behaviour));
    return { behaviour, key, amount, use, next, item: element("li", {}, use, next, edit) };
  }

  show() {
    const { marks, stroke, work } = this.editor;
    if (this.#list !== work.behaviours) {
      this.#list = work.behaviours;
      this.#rows = work.behaviours.map((behaviour) => this.#row(behaviour));
      $("behaviours").replaceChildren(...this.#rows.map(({ item }) => item));
    }
    const counts = totals(marks.map((mark) => [mark.label, 1]));
    const seconds = totals(Object.entries(this.seconds));
    for (const { behaviour, key, amount, use, next } of this.#rows) {
      const { name, event } = behaviour;
      const [count, total_s] = [counts, seconds].map((sums) => sums.get(labelKey(name)) ?? 0);
      key.style.background = this.palette.colour(name);
      key.style.color = this.palette.ink(name);
      amount.textContent = event ? `${count} ×` : `${total_s.toFixed(1)} s`;
      use.ariaPressed = stroke?.label === name;
      next.disabled = count === 0;
    }
  }
}

// Adds up pairs of [label, amount] by the label's key.
function totals(pairs) {
  const sums = new Map();
  for (const [label, amount] of pairs)
    sums.set(labelKey(label), (sums.get(labelKey(label)) ?? 0) + amount);
  return sums;
}
