// Converting between what the server stores and the work that the editor changes.
//
// A mark that was timed against a video has an `under`: the video's name and its sync at that
// moment, as one string. The label file has no column for that, so the settings list the times of
// such marks. A mark whose times another program has changed is thus no longer tied to a video.

import { inOrder } from "./marks.js";
import { firstBehaviours } from "./names.js";

export const underOf = (video, sync) => JSON.stringify({ video, sync });

const rounded = (ms) => Number(ms.toFixed(1)); // as in the label file
const timesOf = (mark) => [rounded(mark.start_ms), rounded(mark.end_ms)];

export function workFrom({ marks, settings, offered, media, files }) {
  const own = ({ animal }) => animal === files.animal;
  const unders = new Map(
    settings.made_under
      .filter(own)
      .flatMap(({ video, sync, times }) =>
        times.map((pair) => [String(pair), underOf(video, sync)]),
      ),
  );
  return {
    marks: marks.map((mark) => ({ ...mark, under: unders.get(String(timesOf(mark))) })),
    behaviours: firstBehaviours(settings.behaviours, offered, marks),
    sync: media && Object.hasOwn(settings.sync, media.name) ? settings.sync[media.name] : [],
    rejected: settings.rejected.filter(own),
  };
}

export function storedFrom({ marks, behaviours, sync, rejected }, { settings, media, files }) {
  // The animals of one file share its settings, so the others' entries are kept.
  const withOthers = (own, all) => [
    ...own.map((one) => ({ ...one, animal: files.animal })),
    ...all.filter(({ animal }) => animal !== files.animal),
  ];
  const made_under = new Map();
  for (const mark of marks.filter(({ under }) => under)) {
    if (!made_under.has(mark.under))
      made_under.set(mark.under, { ...JSON.parse(mark.under), times: [] });
    made_under.get(mark.under).times.push(timesOf(mark));
  }
  return {
    marks: inOrder(marks).map((mark) => {
      const [start_ms, end_ms] = timesOf(mark);
      return { start_ms, end_ms, label: mark.label };
    }),
    settings: {
      ...settings,
      behaviours,
      sync: { ...settings.sync, ...(media && { [media.name]: sync }) },
      made_under: withOthers([...made_under.values()], settings.made_under),
      rejected: withOthers(rejected, settings.rejected),
    },
  };
}
