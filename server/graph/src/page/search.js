// Finds a value, a block, a line of IR or a line of the source. It reads the function's index, so
// it also finds what the picture leaves out.

/** @import { Entry } from "./types" */
/** @import { Subject } from "./subject.js" */
/** @import { Viewer } from "./viewer.js" */
import { find } from "./dom.js";
import { connectPicker } from "./picker.js";
import { topOf } from "./scene.js";

/** @param {Viewer} viewer */
export function connectSearch(viewer) {
  const drawn = (/** @type {Entry | undefined} */ entry) => entry && viewer.scene?.drawn(entry);
  return connectPicker(find("#finder", HTMLElement), {
    matches: (query) => (viewer.subject && query ? search(viewer.subject, query) : undefined),
    describe: (/** @type {Entry} */ entry) => [
      String(viewer.subject?.lineOf(entry)),
      entry.text,
      [entry.name, entry.source].filter(Boolean).join(" · "),
    ],
    preview(entries, entry) {
      const element = drawn(entry);
      viewer.scene?.mark("found", entries.map(drawn));
      viewer.scene?.mark("current", [element]);
      if (element && viewer.view !== "slice") viewer.viewport.reveal(topOf(element));
    },
    take: (entry) => viewer.goTo(entry),
  });
}

/**
 * @param {Subject} subject
 * @param {string} query In lower case.
 */
function search(subject, query) {
  const { entries } = subject.index;
  const number = /^:?(\d+)$/.exec(query)?.[1];
  const line = Number(number) - subject.firstLine - 1;
  // An instruction may run over several lines.
  const isInside = line <= (entries.at(-1)?.line ?? 0);
  const atLine = isInside ? entries.findLast((entry) => entry.line <= line) : undefined;
  const bare = query.replace(/^%/, "");
  const word = new RegExp(`${query.replaceAll(/[^\w\s]/g, "\\$&")}(?![\\w.])`);

  /** @type {((entry: Entry, text: string) => boolean | undefined)[]} */
  const bestFirst = [
    (entry) => entry === atLine,
    (entry) => entry.source?.toLowerCase().endsWith(number ? `:${number}` : query),
    (_, text) => text.startsWith(`%${bare} =`) || text.startsWith(`${bare}:`),
    (entry) => entry.name?.toLowerCase() === query,
    (_, text) => word.test(text),
    (_, text) => text.includes(query),
  ];
  const ranked = entries.map((entry) => {
    const text = [entry.text, entry.whole, entry.name, entry.source].join("\n").toLowerCase();
    const rank = bestFirst.findIndex((matches) => matches(entry, text));
    // Of the many instructions of a source line, its accesses are the likeliest to be meant.
    return { entry, rank: rank < 0 ? -1 : 2 * rank + Number(entry.access === undefined) };
  });
  const found = ranked.filter(({ rank }) => rank >= 0);
  return found.sort((first, second) => first.rank - second.rank).map(({ entry }) => entry);
}
