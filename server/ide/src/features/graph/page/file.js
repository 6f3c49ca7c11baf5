// The host of a page that is a file: every answer is in the page.

/** @import { Contents, Request } from "./types" */
import { connectControls } from "./controls.js";
import { find, setTheme } from "./dom.js";
import { Viewer } from "./viewer.js";

const functions = find("#functions", HTMLSelectElement);
const page = new Viewer(answer);
/** @type {Contents | undefined} */
let contents;

/** @param {Request} request */
function answer(request) {
  if (!contents) return;
  switch (request.type) {
    case "select":
      if (request.access !== null && !contents.selections[request.access]) {
        page.notify("That access is outside this neighbourhood. Draw its own with --focus LINE.");
        return;
      }
      contents.selected = request.access;
      return present(contents, false);
    case "view":
      contents.view = request.view;
      return present(contents, true);
    case "reveal":
      return present(contents, false, request.line);
    case "export":
      return download(request.svg);
  }
}

/**
 * @param {Contents} contents
 * @param {boolean} isNew Whether the picture changes.
 * @param {number} [cursor]
 */
function present({ title, line, view, selected, pictures, selections }, isNew, cursor) {
  const selection = selected === null ? null : (selections[selected] ?? null);
  const picture = isNew ? pictures[view] : null;
  page.show({ title, line, picture, selection }, view, { follow: true, cursor });
}

/** @param {string} svg */
function download(svg) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.download = "memssa.svg";
  link.click();
  URL.revokeObjectURL(link.href);
}

async function load() {
  const option = functions.selectedOptions[0];
  const bytes = Uint8Array.from(atob(option?.dataset.contents ?? ""), (it) => it.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  /** @type {Contents} */
  const unpacked = await new Response(stream).json();
  if (option !== functions.selectedOptions[0]) return;
  contents = { ...unpacked, view: contents?.view ?? unpacked.view };
  present(contents, true);
}

const dark = matchMedia("(prefers-color-scheme: dark)");
const contrast = matchMedia("(prefers-contrast: more), (forced-colors: active)");
const followSystem = () => setTheme(dark.matches, contrast.matches);
dark.onchange = contrast.onchange = followSystem;
followSystem();

connectControls(page);
functions.hidden = functions.length < 2;
find("#title", HTMLElement).hidden = !functions.hidden;
functions.addEventListener("change", load);
await load();
