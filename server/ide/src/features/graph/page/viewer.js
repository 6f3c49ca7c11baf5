// What the page shows. It never decides that itself: it asks its host, which calls `show`.

/** @import { Graph, Request, Selection, View } from "./types" */
import { find, numberOf } from "./dom.js";
import { Scene, topOf } from "./scene.js";
import { Viewport } from "./viewport.js";

export class Viewer {
  canvas = find("#canvas", HTMLElement);
  viewport = new Viewport(this.canvas, (target) => this.activate(target));
  /** @type {Scene | undefined} */
  scene;
  /** @type {Selection | null} */
  selection = null;
  /** Called when a new picture is on show. */
  onPicture = () => {};
  #subject = "";
  #firstLine = 0;

  /** @param {(request: Request) => void} ask */
  constructor(ask) {
    this.ask = ask;
  }

  /**
   * @param {Graph} graph
   * @param {View} view
   * @param {{ follow: boolean, cursor?: number }} how `follow` lets the viewport move.
   */
  show({ title, line, picture, selection }, view, { follow, cursor }) {
    const held = this.#landmark();
    const before = held && topOf(held);
    const isSame = this.#subject === `${view} ${title}`;
    [this.#subject, this.#firstLine, this.selection] = [`${view} ${title}`, line, selection];
    if (picture) this.scene = new Scene(this.canvas, picture);
    const { scene, viewport } = this;
    if (!scene) return;

    const undrawn = scene.select(selection) + (selection?.omitted ?? 0);
    this.#label(title, view, scene.notices);
    find("#undrawn", HTMLElement).textContent = undrawn
      ? `Memory edges not drawn: ${undrawn}.`
      : "";
    const atCursor = cursor === undefined ? undefined : scene.at(cursor - line);
    scene.mark("cursor", [atCursor, atCursor?.closest(".node")]);

    const selected = scene.row(selection?.access);
    const target = atCursor ?? selected;
    if (picture) {
      viewport.attach(scene);
      const landmark = this.#landmark();
      if (landmark && !isSame) viewport.open(scene.bounds(), topOf(target ?? landmark));
      else if (landmark && before && landmark.matches(".row") === held.matches(".row")) {
        viewport.hold(before, topOf(landmark));
      }
      this.onPicture();
    }
    if (target && follow) {
      viewport.reveal(
        topOf(target),
        target === selected ? scene.boundsWithLinks(target) : undefined,
      );
    }
  }

  /** @param {string} text */
  notify(text) {
    find("#notice", HTMLElement).textContent = text;
  }

  /**
   * A click, in the picture or in the explanation.
   * @param {Element} target
   */
  activate(target) {
    const element = target.closest("[data-access], [data-line]");
    const [access, line] = [numberOf(element, "access"), numberOf(element, "line")];
    if (line === undefined || access !== undefined) {
      this.ask({ type: "select", access: access ?? null });
    } else {
      this.ask({ type: "reveal", line: this.#firstLine + line });
    }
  }

  /** What stays in its place on the screen when an edit changes the layout. */
  #landmark() {
    return this.scene?.row(this.selection?.access) ?? this.scene?.svg.querySelector(".node");
  }

  /**
   * @param {string} title
   * @param {View} view
   * @param {string[]} notices
   */
  #label(title, view, notices) {
    document.title = `${title} · MemorySSA`;
    const heading = find("#title", HTMLElement);
    heading.textContent = heading.title = title;
    for (const button of document.querySelectorAll("[data-view]")) {
      button.ariaPressed = String(button.getAttribute("data-view") === view);
    }
    this.notify(notices.join(" "));
    // The renderer has escaped all text from the user's file.
    find("#explanation", HTMLElement).innerHTML = this.selection?.explanation ?? "";
  }
}
