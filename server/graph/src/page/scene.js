// One picture in the page, and the marks that are put on it.

/** @import { Box, Drawing, Entry, Link } from "./types" */
import { find, numberOf } from "./dom.js";
import { drawLink } from "./links.js";

/** As in `render/links.rs`. */
const LONGEST_REACH = 120;

export class Scene {
  /** @type {Map<number | undefined, Element>} */
  #rows = new Map();
  /** @type {Map<number | undefined, Element>} */
  #lines = new Map();
  /** @type {Box[]} */
  #linkBoxes = [];
  /** @type {{ element: Element, box: Box }[]} */
  #parts;
  /** @type {Box[]} */
  #nodes;

  /** @param {Drawing} drawing */
  static parse({ svg, notices }) {
    const holder = document.createElement("div");
    // The renderer has escaped all text from the user's file.
    holder.innerHTML = svg;
    return new Scene(find("svg", SVGSVGElement, holder), notices);
  }

  /**
   * @param {SVGSVGElement} svg
   * @param {string[]} notices
   */
  constructor(svg, notices) {
    this.svg = svg;
    this.notices = notices;
    this.element = find(".scene", SVGGElement, svg);
    const parts = [...svg.querySelectorAll(".node, .label")];
    this.#parts = parts.map((element) => ({ element, box: boxOf(element) }));
    this.#nodes = this.#parts.filter((it) => it.element.matches(".node")).map((it) => it.box);
    this.showOnly({ x: -1, y: -1, width: 0, height: 0 });
    for (const row of svg.querySelectorAll(".row[data-access]")) {
      // An open group of a slice may repeat an access that has a row of its own.
      const access = numberOf(row, "access");
      if (!row.matches(".member") || !this.#rows.has(access)) this.#rows.set(access, row);
    }
    for (const it of svg.querySelectorAll(".node[data-line], .row:not(.jump)[data-line]")) {
      this.#lines.set(numberOf(it, "line"), it);
    }
  }

  bounds() {
    return this.boundsWithLinks(find(".bounds", SVGRectElement, this.element));
  }

  /**
   * Laying out the text of a large picture takes the browser most of a second, at every scale anew.
   * @param {Box} sight
   */
  showOnly(sight) {
    for (const { element, box } of this.#parts) {
      const isAcross = box.x < sight.x + sight.width && sight.x < box.x + box.width;
      const isLevel = box.y < sight.y + sight.height && sight.y < box.y + box.height;
      element.toggleAttribute("data-unseen", !(isAcross && isLevel));
    }
  }

  /** @param {number | undefined} access */
  row(access) {
    return this.#rows.get(access);
  }

  /**
   * The row of an access or an instruction, or the node of a label.
   * @param {Entry} entry
   */
  drawn({ access, line }) {
    return access === undefined ? this.#lines.get(line) : this.row(access);
  }

  /**
   * Marks the row of an access, and draws its links.
   * @param {number | undefined} access
   * @param {{ link: Link, row: Element }[]} links The most telling first.
   * @param {{ room?: number, reach?: number }} limits For a tag and for a curve.
   */
  select(access, links, { room = Infinity, reach = LONGEST_REACH } = {}) {
    const own = this.row(access);
    this.svg.classList.toggle("dimmed", own !== undefined);
    this.mark("selected", [own]);
    this.mark(
      "linked",
      links.map((it) => it.row).filter((row) => own && row !== own),
    );
    const drawn = links.toReversed().flatMap(({ link, row }) => {
      if (!own) return [];
      const beside = Math.min(room, numberOf(row.parentElement, "room") ?? Infinity);
      const space = { room: beside, reach, nodes: this.#nodes };
      return [{ row, ...drawLink(link, boxOf(own), boxOf(row), space) }];
    });
    // The curve to a group's row stands for those to its members.
    const curves = drawn.filter((it) => !it.row.matches(".member")).map((it) => it.curve);
    find(".links", SVGGElement, this.svg).replaceChildren(...curves);
    find(".tags", SVGGElement, this.svg).replaceChildren(...drawn.map((it) => it.tag));
    this.#linkBoxes = drawn.map((it) => it.box);
  }

  /**
   * A part of the picture together with the selection's edges.
   * @param {Element} part
   */
  boundsWithLinks(part) {
    return this.#linkBoxes.reduce(union, boxOf(part));
  }

  /**
   * Gives a class to these elements, and to no others.
   * @param {string} name
   * @param {(Element | null | undefined)[]} elements
   */
  mark(name, elements) {
    for (const element of this.svg.querySelectorAll(`.${name}`)) element.classList.remove(name);
    for (const element of elements) element?.classList.add(name);
  }

  /**
   * The row of a line, or else the node that holds it.
   * @param {number} line
   */
  at(line) {
    const holds = (/** @type {Element} */ node) =>
      (numberOf(node, "line") ?? Infinity) <= line && line <= (numberOf(node, "end") ?? -1);
    return this.#lines.get(line) ?? [...this.svg.querySelectorAll(".node")].find(holds);
  }
}

/**
 * The box of a rectangle, or of a group's first. It reads attributes, which forces no layout.
 * @param {Element} element
 * @returns {Box}
 */
function boxOf(element) {
  const rectangle =
    element instanceof SVGRectElement ? element : find("rect", SVGRectElement, element);
  const moved = element instanceof SVGGElement ? element.transform.baseVal[0]?.matrix : undefined;
  return {
    x: moved?.e ?? rectangle.x.baseVal.value,
    y: moved?.f ?? rectangle.y.baseVal.value,
    width: rectangle.width.baseVal.value,
    height: rectangle.height.baseVal.value,
  };
}

/**
 * @param {Box} first
 * @param {Box} second
 * @returns {Box}
 */
function union(first, second) {
  const [x, y] = [Math.min(first.x, second.x), Math.min(first.y, second.y)];
  const right = Math.max(first.x + first.width, second.x + second.width);
  const bottom = Math.max(first.y + first.height, second.y + second.height);
  return { x, y, width: right - x, height: bottom - y };
}

/**
 * What to bring into sight of a row or a node, which may be taller than the screen.
 * @param {Element} element
 * @returns {Box}
 */
export function topOf(element) {
  const box = boxOf(element);
  return { ...box, height: Math.min(box.height, 120) };
}
