// Operations on the list of behaviours. Like those on marks, each returns a new list.
//
// A behaviour has a `name`, a `key`, whether it is an `event`, and the names that it `was` called.

import { isPoint } from "./marks.js";

// N is left out: it goes to the least certain proposal.
const KEYS = [..."1234567890qwertyuiopasdfghjklzxcvbm"];

// A name as the server's tidy_label leaves it. It is empty if it cannot be a label.
export const tidy = (text) =>
  text
    .normalize("NFC")
    .trim()
    .split(/\s+/)
    .join(" ")
    .replace(/^<undefined>$/, "");

// Labels are compared as the server's label_key compares them: ignoring case and spacing. The keys
// are remembered, since every mark is looked up at every frame.
const labelKeys = new Map();
export function labelKey(name) {
  if (!labelKeys.has(name)) labelKeys.set(name, tidy(name).normalize("NFKC").toLowerCase());
  return labelKeys.get(name);
}

export const sameName = (one, other) => labelKey(one) === labelKey(other);
export const named = (list, name) => list.find((one) => sameName(one.name, name));

// What a name from a model or the command line is called now, after any renaming.
export function currentName(list, name) {
  const renamed = (one) => one.was.some((old) => sameName(old, name));
  return (named(list, name) ?? list.find(renamed))?.name ?? name;
}

// Adds those of `more` that are new. Each gets the first free key, unless it has its own.
export function withBehaviours(list, more) {
  const all = [...list];
  for (const { name, event, key, was = [] } of more) {
    const free = (candidate) => ![...all, ...more].some((one) => one.key === candidate);
    if (!named(all, name)) all.push({ name, event, key: key || (KEYS.find(free) ?? ""), was });
  }
  return all;
}

export const behaviourOf = (mark) => ({ name: mark.label, event: isPoint(mark) });

// The list when the page opens: those that were saved, then those offered, then those in use.
export function firstBehaviours(saved, offered, marks) {
  const wanted = offered.map(({ name, event }) => ({ name: currentName(saved, name), event }));
  const events = wanted.filter((one) => one.event);
  // Add spans first, so that a label used for both spans and points counts as a behaviour, unless
  // it was offered as an event.
  const more = [...wanted, ...marks.map(behaviourOf)]
    .sort((a, b) => a.event - b.event)
    .map(({ name, event }) => ({ name, event: event || Boolean(named(events, name)) }));
  return withBehaviours(withBehaviours([], saved), more);
}

// Gives a behaviour, and all its marks, a new name or kind. If another behaviour has that name, the
// marks join it. With `toPoints`, each span becomes a point at its start.
export function edited({ behaviours, marks }, old, { name, event, toPoints }) {
  const kept = named(behaviours, name) ?? old;
  const changed = kept === old ? { ...old, name, event } : kept;
  const was = [...new Set([...kept.was, ...old.was, old.name])].filter(
    (one) => !sameName(one, name),
  );
  const follow = (mark) => ({
    ...mark,
    label: changed.name,
    end_ms: toPoints ? mark.start_ms : mark.end_ms,
  });
  return {
    behaviours: behaviours
      .filter((one) => one === kept || one !== old)
      .map((one) => (one === kept ? { ...changed, was } : one)),
    marks: marks.map((mark) => (sameName(mark.label, old.name) ? follow(mark) : mark)),
  };
}
