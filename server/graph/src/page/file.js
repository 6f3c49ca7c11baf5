// The host of a page that is a file: every answer is in the page, and its state is in the address.

/** @import { Listed } from "./functions.js" */
/** @import { Contents, Request, View } from "./types" */
import { addressOf, parseAddress } from "./address.js";
import { connectControls } from "./controls.js";
import { setTheme } from "./dom.js";
import { connectFunctions, functions, unpack } from "./functions.js";
import { Viewer } from "./viewer.js";

const page = new Viewer(answer);
/** @type {{ listed: Listed, contents: Contents } | undefined} */
let shown;
/** The function that is being unpacked, or else the one on show. @type {Listed | undefined} */
let wantedLast;
/** The view whose drawing the viewer has. @type {View | undefined} */
let drawnView;

/** @param {Request} request */
function answer(request) {
  if (!shown) return;
  if (request.type === "export") return download(request.svg, request.name);
  const { contents } = shown;
  if (request.type === "reveal" && !page.subject?.holds(request.line)) {
    return void leaveFor(request.line);
  }
  if (request.type === "select") [contents.selected, contents.cursor] = [request.access, null];
  if (request.type === "view") [contents.view, contents.cursor] = [request.view, null];
  if (request.type === "reveal") contents.cursor = request.line;
  present("pushState");
}

/**
 * Follows a link to a store inside a callee.
 * @param {number} line Of the file, from 0.
 */
async function leaveFor(line) {
  const listed = functions.findLast((it) => it.line <= line + 1);
  const contents = listed && (await unpack(listed).catch(() => undefined));
  if (listed && contents?.index.entries.some((it) => contents.line + it.line === line)) {
    location.hash = `${new URLSearchParams({ function: listed.symbol, line: `${line + 1}` })}`;
  } else {
    page.notify(`Line ${line + 1} is in a function that this page lacks.`);
  }
}

/**
 * @param {"pushState" | "replaceState"} record
 * @param {boolean} [keepsView]
 */
function present(record, keepsView) {
  if (!shown) return;
  const { title, line, view, selected, cursor, index, drawings, selections } = shown.contents;
  const selection = selected === null ? null : (selections[selected] ?? null);
  const picture = view === drawnView ? null : { index, ...drawings[view] };
  drawnView = view;
  const manner = { view, follow: true, cursor: cursor ?? undefined, keepsView };
  page.show({ title, line, picture, selection }, manner);
  if (document.activeElement !== chooser) chooser.value = shown.listed.text;

  // The address has the view on show. The state remembers whether the page had turned to it itself.
  const address = addressOf(shown.listed, page);
  const state = { view, keepsView: page.keepsView };
  history[address === location.hash ? "replaceState" : record](state, "", address);
}

/**
 * Resolves to `undefined` if another function is asked for meanwhile.
 * @param {Listed} listed
 */
async function load(listed) {
  wantedLast = listed;
  if (listed === shown?.listed) return shown.contents;
  const contents = await unpack(listed).catch(() => undefined);
  if (listed !== wantedLast) return undefined;
  page.clear(contents ? "" : `memssa failed to draw ${listed.text}.`);
  [shown, drawnView] = [contents && { listed, contents }, undefined];
  return contents;
}

/** @param {Listed} listed */
async function choose(listed) {
  const view = shown?.contents.view;
  const contents = await load(listed);
  if (!contents) return;
  contents.view = view ?? contents.view;
  present("pushState");
}

async function followAddress() {
  const { name, wanted, view, line } = parseAddress(location.hash);
  const listed = wanted ?? functions[0];
  const contents = listed && (await load(listed));
  if (!contents) return;
  /** @type {{ view: View, keepsView: boolean } | null} */
  const state = history.state;
  const isAt = (/** @type {{ access?: number, line: number }} */ entry) =>
    entry.access !== undefined && contents.line + entry.line + 1 === line;
  if (location.hash && wanted) {
    contents.view = state?.view ?? view ?? contents.view;
    contents.keepsView = state?.keepsView ?? (view !== undefined && line !== undefined);
    contents.selected = contents.index.entries.find(isAt)?.access ?? null;
    contents.cursor = line === undefined ? null : line - 1;
  }
  present("replaceState", contents.keepsView);
  if (!wanted) {
    page.notify(`This page has no function ${name}.`);
  } else if (contents.selected === null && contents.cursor !== null) {
    page.notify(`Line ${contents.cursor + 1} has no memory access, so nothing is selected.`);
  }
}

/**
 * @param {string} svg
 * @param {string} name
 */
function download(svg, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

const dark = matchMedia("(prefers-color-scheme: dark)");
const contrast = matchMedia("(prefers-contrast: more), (forced-colors: active)");
const followSystem = () => setTheme(dark.matches, contrast.matches);
dark.onchange = contrast.onchange = followSystem;
followSystem();

connectControls(page, (action) => action());
const chooser = connectFunctions(choose, () => shown?.listed.text ?? "");
window.addEventListener("popstate", followAddress);
await followAddress();
