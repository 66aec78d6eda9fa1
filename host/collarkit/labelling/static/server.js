// Requests to collarkit's server, and saving.

export const $ = (id) => document.getElementById(id);

export function showProblem(error) {
  $("problem").textContent = error?.message ?? "";
  $("problem").hidden = !error;
}

export async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("collarkit has stopped. Run `collarkit label` again, and use its new page.");
  });
  if (response.ok) return response;
  const said = await response.json().catch(() => ({}));
  throw new Error(said.error ?? `collarkit answered ${response.status}. See its terminal.`);
}

export const askJson = async (path, options) => (await ask(path, options)).json();
export const askNumbers = async (path) => new Float64Array(await (await ask(path)).arrayBuffer());

const RETRY_MS = 3000;

// Sends one request at a time, each with the complete latest state, so that an older save can never
// overwrite a newer one.
export class Saver {
  #waiting = false;
  #sending = false;

  constructor(state, collect, onSaved) {
    Object.assign(this, { revision: state.revision, file: state.labels_file, collect, onSaved });
    $("saved").textContent = `Changes are saved in ${this.file}`;
    addEventListener("beforeunload", (event) => {
      if (this.#waiting || this.#sending) event.preventDefault();
    });
  }

  save() {
    this.#waiting = true;
    if (!this.#sending) this.#send();
  }

  async #send() {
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
      Object.assign($("saved"), { textContent: `Saved in ${this.file}`, className: "" });
    } catch (error) {
      this.#waiting = true;
      Object.assign($("saved"), { textContent: "Not saved", className: "failed" });
      showProblem(error);
      setTimeout(() => this.#waiting && this.save(), RETRY_MS);
    }
    this.#sending = false;
  }
}
