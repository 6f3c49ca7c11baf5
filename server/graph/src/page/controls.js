// The toolbar, the links beside the picture, and the keyboard.

/** @import { View } from "./types" */
/** @import { Viewer } from "./viewer.js" */
import { Chain } from "./chain.js";
import { find } from "./dom.js";
import { exportPicture } from "./export.js";
import { connectSearch } from "./search.js";

const ZOOM_STEP = 1.3;

/**
 * @param {Viewer} viewer
 * @param {(action: () => void) => void} inTurn Runs a key's action once the host has answered those
 *   before it, since each starts from the selection that the last one made.
 */
export function connectControls(viewer, inTurn) {
  const { viewport } = viewer;
  const search = connectSearch(viewer);
  const chain = new Chain(viewer);
  const view = (/** @type {View} */ view) => () => viewer.chooseView(view);
  const zoomIn = () => viewport.zoom(ZOOM_STEP);
  const zoomOut = () => viewport.zoom(1 / ZOOM_STEP);
  const fit = () => viewer.scene && viewport.fit(viewer.scene.bounds());
  const legend = find("#legend", HTMLButtonElement);

  const buttons = {
    "[data-view=blocks]": view("blocks"),
    "[data-view=instructions]": view("instructions"),
    "[data-view=accesses]": view("accesses"),
    "[data-view=slice]": view("slice"),
    "#zoom-in": zoomIn,
    "#zoom-out": zoomOut,
    "#fit": fit,
    "#back": () => viewer.goBack(),
    "#export": () => exportPicture(viewer),
    "#legend": () => (legend.ariaPressed = String(legend.ariaPressed !== "true")),
  };
  for (const [selector, action] of Object.entries(buttons)) {
    find(selector, HTMLButtonElement).addEventListener("click", action);
  }

  const side = find("aside", HTMLElement);
  side.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (!link) return;
    event.preventDefault();
    // VS Code would follow the link itself.
    event.stopPropagation();
    viewer.activate(link);
  });
  for (const type of ["pointerover", "focusin"]) {
    side.addEventListener(type, ({ target }) => target instanceof Element && viewer.light(target));
  }
  side.addEventListener("pointerleave", () => viewer.light(undefined));

  const queued = (/** @type {() => void} */ action) => () => inTurn(action);
  /** @type {Partial<Record<string, () => void>>} */
  const keys = {
    ArrowUp: queued(() => chain.step("operands")),
    ArrowDown: queued(() => chain.step("users")),
    ArrowLeft: queued(() => chain.turn(-1)),
    ArrowRight: queued(() => chain.turn(1)),
    Escape: queued(() => viewer.select(null)),
    Backspace: queued(() => viewer.goBack()),
    1: queued(view("blocks")),
    2: queued(view("instructions")),
    3: queued(view("accesses")),
    4: queued(view("slice")),
    "/": () => search.focus(),
    g: () => find("#function", HTMLInputElement).focus(),
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    f: fit,
  };
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement;
    const action = keys[event.key];
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
