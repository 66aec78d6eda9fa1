// Requests to collarkit's server.

export const STOPPED = "collarkit has stopped. Run `collarkit label` again, and use its new page.";

export async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error(STOPPED);
  });
  if (response.ok) return response;
  const said = await response.json().catch(() => ({}));
  throw new Error(said.error ?? `collarkit answered ${response.status}. See its terminal.`);
}

export const askJson = async (path, options) => (await ask(path, options)).json();
export const askNumbers = async (path) => new Float64Array(await (await ask(path)).arrayBuffer());

// Converts a clock time that the user typed to a time in the recording.
export const askClock = async (time) =>
  (await askJson(`clock?${new URLSearchParams({ time })}`)).ms;
