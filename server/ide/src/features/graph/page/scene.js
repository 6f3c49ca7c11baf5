// One picture in the page, and the marks that are put on it.

/** @import { Box, Picture, Selection } from "./types" */
import { find, numberOf } from "./dom.js";
import { drawLink } from "./links.js";

export class Scene {
  /** @type {Map<number | undefined, Element>} */
  #rows = new Map();
  #curves;
  #tags;
  /** @type {Box[]} */
  #linkBoxes = [];
  /** @type {{ element: Element, box: Box }[]} */
  #parts;

  /**
   * @param {HTMLElement} canvas
   * @param {Picture} picture
   */
  constructor(canvas, picture) {
    // The renderer has escaped all text from the user's file.
    canvas.innerHTML = picture.svg;
    this.notices = picture.notices;
    this.svg = find("svg", SVGSVGElement, canvas);
    this.svg.removeAttribute("viewBox");
    this.element = find(".scene", SVGGElement, canvas);
    this.#curves = find(".links", SVGGElement, canvas);
    this.#tags = find(".tags", SVGGElement, canvas);
    const parts = [...canvas.querySelectorAll(".node, .label")];
    this.#parts = parts.map((element) => ({ element, box: boxOf(element) }));
    this.showOnly({ x: -1, y: -1, width: 0, height: 0 });
    for (const row of canvas.querySelectorAll(".row[data-access]")) {
      this.#rows.set(numberOf(row, "access"), row);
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
   * Returns how many of the selection's edges lead out of the picture.
   * @param {Selection | null} selection
   */
  select(selection) {
    const own = this.row(selection?.access);
    const links = selection?.links.toReversed() ?? [];
    const linked = links.map((link) => this.row(link.access));
    this.svg.classList.toggle("dimmed", own !== undefined);
    this.mark("selected", [own]);
    this.mark(
      "linked",
      linked.filter((row) => row !== own),
    );
    const drawn = links.flatMap((link, index) => {
      const other = linked[index];
      const room = numberOf(other?.parentElement, "room");
      return own && other ? [drawLink(link, boxOf(own), boxOf(other), room)] : [];
    });
    this.#curves.replaceChildren(...drawn.map((it) => it.curve));
    this.#tags.replaceChildren(...drawn.map((it) => it.tag));
    this.#linkBoxes = drawn.map((it) => it.box);
    return links.length - drawn.length;
  }

  /**
   * A part of the picture together with the selection's edges.
   * @param {Element} part
   * @returns {Box}
   */
  boundsWithLinks(part) {
    const boxes = [boxOf(part), ...this.#linkBoxes];
    const [x, y] = [Math.min(...boxes.map((it) => it.x)), Math.min(...boxes.map((it) => it.y))];
    const right = Math.max(...boxes.map((it) => it.x + it.width));
    const bottom = Math.max(...boxes.map((it) => it.y + it.height));
    return { x, y, width: right - x, height: bottom - y };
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
    const row = this.svg.querySelector(`.row:not(.jump)[data-line="${line}"]`);
    return row ?? [...this.svg.querySelectorAll(".node")].find(holds);
  }

  /**
   * The rows and nodes whose text holds `query`, in any case.
   * @param {string} query
   */
  search(query) {
    const wanted = query.trim().toLowerCase();
    if (wanted === "") return [];
    return [...this.svg.querySelectorAll(".heading, .row:not(.remark)")]
      .filter((element) => element.textContent.toLowerCase().includes(wanted))
      .map((element) => element.closest(".row, .node") ?? element);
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
 * What to bring into sight of a row or a node, which may be taller than the screen.
 * @param {Element} element
 * @returns {Box}
 */
export function topOf(element) {
  const box = boxOf(element);
  return { ...box, height: Math.min(box.height, 120) };
}
