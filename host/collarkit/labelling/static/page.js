// What every part of the page needs: finding and making elements, and telling the user something.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showProblem(error) {
  $("problem").textContent = error?.message ?? "";
  $("problem").hidden = !error;
}

// Shows a short note on what just happened. It stays until the next key or click.
export function say(text) {
  $("note").textContent = $("note").title = text;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

export function formatTime(ms, decimals) {
  const all_s = Number((Math.abs(ms) / 1000).toFixed(decimals));
  const [hours, minutes] = [Math.floor(all_s / 3600), Math.floor(all_s / 60) % 60];
  const rest = (all_s % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const lead = hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes;
  return `${ms < 0 ? "−" : ""}${lead}:${rest}`;
}
