// Saving through the server, and offering the same files as downloads when that fails.

import { $, element, showProblem } from "./page.js";
import { askJson } from "./server.js";

const RETRY_MS = 3000;

// Sends one request at a time, each with the complete latest state, so that an older save can never
// overwrite a newer one.
export class Saver {
  #waiting = false;
  #sending = false;
  #retry = null;

  constructor({ revision, files }, collect, onSaved) {
    Object.assign(this, { revision, files, collect, onSaved });
    $("saved").textContent = `Changes are saved in ${files.labels}`;
    addEventListener("beforeunload", (event) => {
      if (this.#waiting || this.#sending) event.preventDefault();
    });
    $("folder").textContent = files.folder;
    offer($("download-labels"), files.labels, () => labelsText(collect().marks, files));
    offer($("download-settings"), files.settings, () => JSON.stringify(collect().settings));
  }

  save() {
    this.#waiting = true;
    if (!this.#sending) this.#send();
  }

  async #send() {
    clearTimeout(this.#retry);
    this.#sending = true;
    if (!$("saved").className) $("saved").textContent = "Saving…";
    try {
      while (this.#waiting) {
        this.#waiting = false;
        const body = JSON.stringify({ revision: this.revision, ...this.collect() });
        const saved = await askJson("state", { method: "PUT", body });
        this.revision = saved.revision;
        this.onSaved(saved.seconds);
      }
      if ($("saved").className) showProblem(null);
      Object.assign($("saved"), { textContent: `Saved in ${this.files.labels}`, className: "" });
    } catch (error) {
      this.#waiting = true;
      Object.assign($("saved"), { textContent: "Not saved", className: "failed" });
      showProblem(error);
      this.#retry = setTimeout(() => this.save(), RETRY_MS);
    }
    $("rescue").hidden = !this.#waiting;
    this.#sending = false;
  }
}

function offer(button, name, content) {
  button.textContent = name;
  button.onclick = () => {
    const href = URL.createObjectURL(new Blob([content()], { type: "application/octet-stream" }));
    element("a", { href, download: name }).click();
  };
}

// The label file, exactly as the server writes it.
function labelsText(marks, { header, animal, other_rows }) {
  const notFormula = (text) => text.replace(/^(?=[-=+@])/, "'");
  const quoted = (cell) => (/[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const rows = marks.map(({ start_ms, end_ms, label }) => [
    start_ms,
    end_ms,
    ...(animal ? [label, animal] : [label]).map(notFormula),
  ]);
  return [header, ...rows, ...other_rows].map((row) => `${row.map(quoted).join(",")}\n`).join("");
}
