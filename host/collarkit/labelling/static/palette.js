// Each label's colour. The server chooses them, so that they are the same as in the reports.

import { labelKey } from "./names.js";
import { askJson } from "./server.js";

const UNTIL_KNOWN = { colour: "#c0c7d1", ink: "#000000" };

// Black or white, whichever is easier to read on the colour.
function inkOn(colour) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.fillStyle = colour; // reading it back gives #rrggbb, however it was written
  const [red, green, blue] = pen.fillStyle.match(/\w\w/g).map((hex) => (`0x${hex}` / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000000" : "#ffffff";
}

export class Palette {
  #known = new Map();
  #wanted = null;

  colour = (label) => (this.#known.get(labelKey(label)) ?? UNTIL_KNOWN).colour;
  ink = (label) => (this.#known.get(labelKey(label)) ?? UNTIL_KNOWN).ink;

  // A failure is not reported here: the save that goes with a new behaviour reports it.
  async load(behaviours) {
    this.#wanted = behaviours;
    const body = JSON.stringify(behaviours);
    const pairs = await askJson("colours", { method: "POST", body }).catch(() => []);
    if (this.#wanted !== behaviours) return;
    for (const [name, colour] of pairs)
      this.#known.set(labelKey(name), { colour, ink: inkOn(colour) });
  }
}
