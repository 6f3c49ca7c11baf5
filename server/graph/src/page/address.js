// The address of what a page shows: `#function=brighten&view=slice&line=35`.
//
// `line` is that of the selected access. If functions share a name, as in a log of passes, `at` is
// the line of the one that is meant.

/** @import { Listed } from "./functions.js" */
/** @import { Viewer } from "./viewer.js" */
/** @import { View } from "./types" */
import { functions } from "./functions.js";

/** @type {View[]} */
const VIEWS = ["blocks", "instructions", "accesses", "slice"];

/**
 * @param {Listed} shown
 * @param {Viewer} viewer
 */
export function addressOf(shown, { view, subject, selection }) {
  const parts = new URLSearchParams({ function: shown.symbol });
  const isShared = functions.some((it) => it !== shown && it.symbol === shown.symbol);
  if (isShared) parts.set("at", String(shown.line));
  parts.set("view", view);
  if (subject && selection) {
    parts.set("line", String(subject.lineOf(subject.entry(selection.access))));
  }
  return `#${parts}`;
}

/** @param {string} address */
export function parseAddress(address) {
  const parts = new URLSearchParams(address.slice(1));
  const name = parts.get("function");
  const line = parts.has("line") ? Number(parts.get("line")) : undefined;
  const named = functions.filter((it) => name === null || [it.symbol, it.title].includes(name));
  const near = Number(parts.get("at") ?? line);
  return {
    name,
    wanted: named.findLast((it) => it.line <= near) ?? named[0],
    view: VIEWS.find((view) => view === parts.get("view")),
    line,
  };
}
