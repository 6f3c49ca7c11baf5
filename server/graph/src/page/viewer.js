// What the page shows. Its host knows the function, the view and the selection: the viewer asks for
// a change, and the host calls `show`. Only the turn to the Slice view is decided here.

/** @import { Entry, Graph, Manner, Picture, Request, Selection, View } from "./types" */
import { find, numberOf } from "./dom.js";
import { linksOf } from "./links.js";
import { Scene, topOf } from "./scene.js";
import { showSide } from "./side.js";
import { drawSlice } from "./slice.js";
import { Subject } from "./subject.js";
import { count } from "./text.js";
import { Viewport } from "./viewport.js";

const LIST_WIDTH = 700;

export class Viewer {
  canvas = find("#canvas", HTMLElement);
  viewport = new Viewport(this.canvas, (target) => this.activate(target));
  /** @type {Subject | undefined} */
  subject;
  /** @type {Selection | null} */
  selection = null;
  /** What is on the canvas: the host's drawing, or a slice. @type {Scene | undefined} */
  scene;
  /** Whether the user wants the host's view even for a selection that does not fit in it. */
  keepsView = false;
  /** @type {Manner} */
  #manner = { view: "blocks", follow: false };
  /** @type {Scene | undefined} */
  #drawing;
  /** The line that the user has asked to see, counted within the function. @type {number | undefined} */
  #sought;
  /** The groups of the slice that show their members. @type {Set<number>} */
  #opened = new Set();
  /** The selections from which links were followed. @type {number[]} */
  #trail = [];

  /** @param {(request: Request) => void} ask */
  constructor(ask) {
    this.ask = ask;
    let width = 0;
    new ResizeObserver(() => {
      // A panel behind another tab has no size. Only the width decides a slice's scale.
      if (this.canvas.clientWidth === 0) return;
      if (this.view === "slice") this.#showSlice(this.canvas.clientWidth !== width);
      width = this.canvas.clientWidth;
    }).observe(this.canvas);
  }

  /** @returns {View} */
  get view() {
    return this.scene === this.#drawing ? this.#manner.view : "slice";
  }

  /**
   * @param {Graph} graph
   * @param {Manner} manner
   */
  show({ title, line, picture, selection }, manner) {
    const index = picture?.index ?? this.subject?.index;
    if (!index) return;
    const isSameFunction = this.subject?.title === title;
    const isSameView = isSameFunction && manner.view === this.#manner.view;
    // An edit may give the selected access another index, and may move the cursor too.
    const before = this.selection && this.subject?.entry(this.selection.access).text;
    const after = selection && index.entries.find((it) => it.access === selection.access)?.text;
    const isKept = Boolean(before && after && (!manner.follow || (picture && before === after)));
    const isSameAccess = isSameFunction && (isKept || selection?.access === this.selection?.access);
    // An edit in another item can change the answer and the lines, and leave the picture as it is.
    const isSameAnswer =
      line === this.subject?.firstLine &&
      JSON.stringify(selection) === JSON.stringify(this.selection);
    const landmark = isSameView ? this.#landmark() : undefined;
    // With a selection the cursor does not move a slice, which the reader may have scrolled.
    const followsCursor = manner.follow && (!selection || this.#sought !== undefined);
    const wasSliced = isSameView && this.view === "slice";

    // A new picture in the same view means a new text, in which accesses have other indices.
    if (!isSameFunction || (picture && isSameView)) this.#trail = [];
    if (!isSameAccess) this.#opened.clear();
    const cursor = manner.cursor === undefined ? undefined : manner.cursor - line;
    const hasLeft = manner.follow && cursor !== undefined && cursor !== this.#sought;
    if (!isSameFunction || hasLeft) this.#sought = undefined;
    this.keepsView = manner.keepsView ?? (this.keepsView && isSameFunction && selection !== null);
    if (picture || line !== this.subject?.firstLine) this.subject = new Subject(title, line, index);
    if (picture) this.#drawing = this.#draw(picture, manner.view);
    if (picture || !isSameAccess || !isSameAnswer) showSide(this.subject, selection, isSameAccess);
    [this.selection, this.#manner] = [selection, manner];

    // The notice takes room from the canvas, so it is set before anything is measured.
    this.notify(this.#drawing?.notices.join(" ") ?? "");
    limitStage(undefined);
    const fits = this.#selectInDrawing();
    // An edit leaves the view as it is.
    const isSliced = isSameView && !manner.follow && selection ? wasSliced : !fits;
    if (!this.#drawing || this.#missingEntry() || (isSliced && !this.keepsView)) {
      this.#showSlice(!wasSliced || !isSameAccess || followsCursor);
    } else {
      this.#showDrawing(this.#drawing, wasSliced ? undefined : landmark);
    }
    this.#label();
  }

  /**
   * Shows nothing but these words.
   * @param {string} text
   */
  clear(text) {
    this.subject = this.#drawing = undefined;
    [this.selection, this.#trail] = [null, []];
    this.#mount(undefined);
    limitStage(undefined);
    showSide(undefined, null, false);
    this.notify("");
    this.#label();
    find("#empty", HTMLElement).textContent = text;
  }

  /** @param {string} text */
  notify(text) {
    find("#notice", HTMLElement).textContent = text;
  }

  /** @param {number | null} access */
  select(access) {
    this.#sought = undefined;
    this.ask({ type: "select", access });
  }

  /** @param {View} view */
  chooseView(view) {
    this.#sought = undefined;
    this.keepsView = this.selection !== null;
    this.ask({ type: "view", view });
  }

  /**
   * Selects an access, or brings any other line into sight, in a view that has it.
   * @param {Entry} entry
   */
  goTo(entry) {
    if (entry.access !== undefined) return this.#follow(entry.access);
    if (!this.scene?.drawn(entry)) this.chooseView("instructions");
    this.#sought = entry.line;
    this.#reveal(entry.line);
  }

  /** Undoes the last click on an access. */
  goBack() {
    const access = this.#trail.pop();
    if (access !== undefined) this.select(access);
  }

  /**
   * A click, in the picture or beside it.
   * @param {Element} target
   */
  activate(target) {
    const element = target.closest("[data-access], [data-group], [data-line]");
    const [access, line] = [numberOf(element, "access"), numberOf(element, "line")];
    const group = numberOf(element, "group");
    const entry = line === undefined ? undefined : this.subject?.entryAt(line);
    if (group !== undefined) {
      if (!this.#opened.delete(group)) this.#opened.add(group);
      this.#showSlice(false);
    } else if (access !== undefined) {
      this.#follow(access);
    } else if (entry && entry.access === undefined) {
      this.goTo(entry);
    } else if (line !== undefined) {
      this.#reveal(line);
    } else if (!element && this.view !== "slice") {
      this.select(null);
    }
  }

  /**
   * Lights in the picture the access or the group that the pointer is on.
   * @param {Element | undefined} target
   */
  light(target) {
    const element = target?.closest("[data-access], [data-group]");
    const [access, group] = [numberOf(element, "access"), numberOf(element, "group")];
    const groups = this.selection?.groups ?? [];
    const accesses = new Set(access === undefined ? groups[group ?? -1]?.accesses : [access]);
    const isLit = (/** @type {Element} */ part) => {
      const folded = part.matches(".open") ? undefined : groups[numberOf(part, "group") ?? -1];
      return [numberOf(part, "access") ?? -1, ...(folded?.accesses ?? [])].some((it) =>
        accesses.has(it),
      );
    };
    const parts = accesses.size > 0 ? this.scene?.svg.querySelectorAll(".row, .link") : [];
    this.scene?.mark("lit", [...(parts ?? [])].filter(isLit));
  }

  /**
   * A file has no drawing of a large function in some views. A list of the rows stands in for it.
   * @param {Picture} picture
   * @param {View} view
   */
  #draw({ svg, notices = [] }, view) {
    if (svg !== undefined) return Scene.parse({ svg, notices });
    if (view === "slice" || !this.subject) return undefined;
    const rows = this.subject.listing(view === "instructions");
    const { scene } = drawSlice(rows, this.subject, null, new Set(), {
      clientWidth: LIST_WIDTH,
      clientHeight: Infinity,
    });
    scene.notices.push("This function is listed. To have it laid out, draw it with --function.");
    return scene;
  }

  /** @param {number} access */
  #follow(access) {
    if (this.selection && this.selection.access !== access) this.#trail.push(this.selection.access);
    this.select(access);
  }

  /** @param {number} line */
  #reveal(line) {
    this.ask({ type: "reveal", line: (this.subject?.firstLine ?? 0) + line });
  }

  /** The entry that the user has asked to see, if the drawing lacks it. */
  #missingEntry() {
    const entry = this.#sought === undefined ? undefined : this.subject?.entryAt(this.#sought);
    return entry && !this.#drawing?.drawn(entry) ? entry : undefined;
  }

  /** Returns whether all the selection's rows, curves and tags can be on the screen at once. */
  #selectInDrawing() {
    const [scene, selection] = [this.#drawing, this.selection];
    if (!scene) return false;
    const all = linksOf(selection);
    const links = (selection?.drawn ?? []).flatMap((access) => {
      const [link, row] = [all.get(access), scene.row(access)];
      return link && row ? [{ link, row }] : [];
    });
    scene.select(selection?.access, links);
    const own = scene.row(selection?.access);
    if (!own) return selection === null;
    const undrawn = all.size - links.length;
    if (undrawn > 0) {
      const lacking = `The Slice view has ${count(undrawn, "more memory edge")}.`;
      this.notify([...scene.notices, lacking].join(" "));
    }
    const { height } = topOf(own);
    if (!this.viewport.canShow({ ...scene.boundsWithLinks(own), height })) {
      scene.select(selection?.access, links, { room: 0 });
    }
    return undrawn === 0 && this.viewport.canShow(scene.boundsWithLinks(own));
  }

  /**
   * @param {Scene} scene
   * @param {Element | null | undefined} held The landmark of the picture that this one replaces.
   */
  #showDrawing(scene, held) {
    const { viewport } = this;
    const isNew = this.#mount(scene);
    const selected = scene.row(this.selection?.access);
    const target = this.#markCursor() ?? selected;
    const landmark = this.#landmark();
    if (isNew && landmark && !held) {
      viewport.open(scene.bounds(), topOf(target ?? landmark));
    } else if (isNew && landmark && held && landmark.matches(".row") === held.matches(".row")) {
      viewport.hold(topOf(held), topOf(landmark));
    }
    if (target && (this.#manner.follow || !held)) {
      const whole = target === selected ? scene.boundsWithLinks(target) : undefined;
      viewport.reveal(topOf(target), whole);
    }
  }

  /** @param {boolean} isFresh Whether the viewport starts anew. */
  #showSlice(isFresh) {
    const { subject, canvas, viewport } = this;
    if (!subject) return;
    const missing = this.#missingEntry();
    const selection = missing ? null : this.selection;
    this.notify(missing ? `No drawing of this function has line ${subject.lineOf(missing)}.` : "");
    const slice = missing ? subject.excerpt(missing) : (selection?.slice ?? subject.index.overview);
    limitStage(undefined);
    const drawn = drawSlice(slice, subject, selection, this.#opened, canvas);
    const { scene, scale, fits } = drawn;
    limitStage(drawn.needed);
    this.#mount(scene);
    const cursor = this.#markCursor();
    const target = scene.row(selection?.access) ?? cursor;
    if (isFresh) viewport.home(scale);
    if (isFresh && target && !fits) viewport.reveal({ ...topOf(target), x: 40, width: 0 });
  }

  /**
   * Returns whether the scene is new on the canvas.
   * @param {Scene | undefined} scene
   */
  #mount(scene) {
    find("#empty", HTMLElement).textContent = "";
    if (scene === this.scene) return false;
    this.scene = scene;
    this.canvas.replaceChildren(...(scene ? [scene.svg] : []));
    this.viewport.attach(scene);
    return true;
  }

  #markCursor() {
    const { cursor } = this.#manner;
    const line = cursor === undefined ? undefined : cursor - (this.subject?.firstLine ?? 0);
    const element = line === undefined ? undefined : this.scene?.at(line);
    this.scene?.mark("cursor", [element, this.view === "slice" ? null : element?.closest(".node")]);
    return element;
  }

  /** What stays in its place on the screen when an edit changes the layout. */
  #landmark() {
    return this.scene?.row(this.selection?.access) ?? this.scene?.svg.querySelector(".node");
  }

  #label() {
    const { subject } = this;
    document.title = subject ? `${subject.title} · MemorySSA` : "MemorySSA";
    const heading = find("#title", HTMLElement);
    heading.textContent = heading.title = subject?.title ?? "";
    for (const button of document.querySelectorAll("[data-view]")) {
      button.ariaPressed = String(button.getAttribute("data-view") === this.view);
    }
    const [back, last] = [find("#back", HTMLButtonElement), this.#trail.at(-1)];
    back.hidden = last === undefined;
    if (subject && last !== undefined) {
      back.textContent = `← Back to line ${subject.lineOf(subject.entry(last))}`;
    }
  }
}

/**
 * Where the text is below the picture, it gets the room that a short slice leaves.
 * @param {number | undefined} height
 */
function limitStage(height) {
  find("#stage", HTMLElement).style.setProperty("--needed", height ? `${height}px` : null);
}
