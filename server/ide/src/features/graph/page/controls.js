// The toolbar, the search and the keyboard.

/** @import { View } from "./types" */
/** @import { Viewer } from "./viewer.js" */
import { find } from "./dom.js";
import { exportSvg } from "./export.js";
import { topOf } from "./scene.js";

const ZOOM_STEP = 1.3;

/** @param {Viewer} viewer */
export function connectControls(viewer) {
  const { viewport } = viewer;
  const search = connectSearch(viewer);
  const chain = new Chain(viewer);
  const view = (/** @type {View} */ view) => () => viewer.ask({ type: "view", view });
  const zoomIn = () => viewport.zoom(ZOOM_STEP);
  const zoomOut = () => viewport.zoom(1 / ZOOM_STEP);
  const fit = () => viewer.scene && viewport.fit(viewer.scene.bounds());

  const buttons = {
    "[data-view=blocks]": view("blocks"),
    "[data-view=instructions]": view("instructions"),
    "[data-view=accesses]": view("accesses"),
    "#zoom-in": zoomIn,
    "#zoom-out": zoomOut,
    "#fit": fit,
    "#export": () => viewer.scene && viewer.ask({ type: "export", svg: exportSvg(viewer.scene) }),
  };
  for (const [selector, action] of Object.entries(buttons)) {
    find(selector, HTMLButtonElement).addEventListener("click", action);
  }
  find("#explanation", HTMLElement).addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (!link) return;
    event.preventDefault();
    // VS Code would follow the link itself.
    event.stopPropagation();
    viewer.activate(link);
  });

  /** @type {Partial<Record<string, () => void>>} */
  const keys = {
    ArrowUp: () => chain.step("operands"),
    ArrowDown: () => chain.step("users"),
    ArrowLeft: () => chain.turn(-1),
    ArrowRight: () => chain.turn(1),
    Escape: () => viewer.ask({ type: "select", access: null }),
    "/": () => search.select(),
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    f: fit,
    1: view("blocks"),
    2: view("instructions"),
    3: view("accesses"),
  };
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input, select");
    const action = keys[event.key];
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/** Steps along the def chain. */
class Chain {
  #viewer;
  /**
   * The steps that led here, each with the accesses that it could have led to.
   * @type {{ from: number, direction: string, choices: number[], chosen: number }[]}
   */
  #trail = [];

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
  }

  /** @param {"operands" | "users"} direction */
  step(direction) {
    const { selection } = this.#viewer;
    const last = this.#lastStep();
    if (!selection) {
      this.#select(0);
    } else if (last && last.direction !== direction) {
      this.#trail.pop();
      this.#select(last.from);
    } else if (selection[direction].length > 0) {
      const choices = selection[direction];
      this.#trail.push({ from: selection.access, direction, choices, chosen: 0 });
      this.#select(choices[0]);
    }
  }

  /** @param {1 | -1} change */
  turn(change) {
    const last = this.#lastStep();
    if (!last) return;
    last.chosen = (last.chosen + change + last.choices.length) % last.choices.length;
    this.#select(last.choices[last.chosen]);
  }

  /** A selection made by other means ends the trail. */
  #lastStep() {
    const last = this.#trail.at(-1);
    if (last?.choices[last.chosen] !== this.#viewer.selection?.access) this.#trail = [];
    return this.#trail.at(-1);
  }

  /** @param {number | undefined} access */
  #select(access) {
    this.#viewer.ask({ type: "select", access: access ?? null });
  }
}

/** @param {Viewer} viewer */
function connectSearch(viewer) {
  const input = find("#search", HTMLInputElement);
  /** @type {Element[]} */
  let found = [];
  let index = 0;
  const update = (step = 0, reveal = true) => {
    if (step === 0) {
      [found, index] = [viewer.scene?.search(input.value) ?? [], 0];
      viewer.scene?.mark("found", found);
    }
    index = (index + step + found.length) % Math.max(found.length, 1);
    const current = found[index];
    viewer.scene?.mark("current", [current]);
    const count = current ? `${index + 1} of ${found.length}` : "No match";
    find("#matches", HTMLOutputElement).value = input.value.trim() === "" ? "" : count;
    if (current && reveal) viewer.viewport.reveal(topOf(current));
  };
  viewer.onPicture = () => update(0, false);
  input.addEventListener("input", () => update());
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter") update(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape") return;
    // Leaving the search takes its match along.
    const current = found[index];
    input.value = "";
    update();
    viewer.canvas.focus();
    if (current) viewer.activate(current);
  });
  return input;
}
