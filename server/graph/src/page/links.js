// The memory edges of a selection. `render/links.rs` draws the same into SVG files.

/** @import { Box, Link, Role, Selection } from "./types" */
import { svgElement } from "./dom.js";
import { labelWidth } from "./text.js";

export const SHORT_TAG = 60;
export const TAG_GAP = 5;
/** How far a curve keeps from a node that it goes round. */
const CLEARANCE = 14;

/** @type {Record<Role, string>} */
export const MEMBER_NOUNS = {
  clobber: "clobber",
  defining: "operand",
  writer: "writer",
  reader: "reader",
};

/**
 * The link to each access that is related to the selected one.
 * @param {Selection | null} selection
 * @returns {Map<number, Link>}
 */
export function linksOf(selection) {
  const links = (selection?.tags ?? []).flatMap(({ roles, text, accesses }) =>
    accesses.map((access) => ({ access, roles, text })),
  );
  return new Map(links.map((link) => [link.access, link]));
}

/** @param {string} text */
export function tagWidth(text) {
  return labelWidth(text) + 4;
}

/**
 * @param {Link} link
 * @param {Box} own The row of the selected access.
 * @param {Box} other
 * @param {{ room: number, reach: number, nodes: Box[] }} space The most that the tag may take on
 *   the right, and the curve on the left, and the nodes that the curve must go round.
 */
export function drawLink({ access, roles, text }, own, other, space) {
  const group = (/** @type {string} */ name, /** @type {Element[]} */ ...children) => {
    const attributes = { class: `${name} ${roles[0]}`, "data-access": access ?? "" };
    return svgElement("g", attributes, svgElement("title", {}, text), ...children);
  };
  const arrow = (/** @type {number} */ x, /** @type {number} */ y) =>
    svgElement("path", { d: `M${x + 3} ${y}l-10-5v10z` });

  const apart = own.x === other.x && own.y === other.y ? 5 : 0;
  const start = { x: own.x, y: own.y + 10 - apart };
  const end = { x: other.x, y: other.y + 10 + apart };
  const left = leftOfAll(start, end, space.nodes);
  const [from, to] = [lane(start, left, space.nodes), lane(end, left, space.nodes)];
  const reach = Math.round(Math.min(space.reach, 26 + 3.5 * Math.sqrt(Math.abs(from - to))));
  const [turn, bend] = [left - CLEARANCE, left - reach];
  const path =
    `M${start.x} ${start.y}h-${CLEARANCE}V${from}H${turn}` +
    `C${bend} ${from} ${bend} ${to} ${turn} ${to}H${end.x - CLEARANCE}V${end.y}H${end.x}`;

  const fits = tagWidth(text) <= Math.max(space.room, SHORT_TAG);
  const [words, width] = fits ? [text, tagWidth(text)] : [roles[0], SHORT_TAG];
  const [x, y] = [other.x + other.width + TAG_GAP, other.y + 2];
  // A curve goes three quarters of the way to its control points.
  const leftmost = (turn + 3 * bend) / 4;
  const [top, bottom] = [Math.min(y, from, to), Math.max(y + 16, from, to)];
  return {
    curve: group("link", svgElement("path", { d: path })),
    tag: group(
      "tag",
      ...(roles[0] === "reader" ? [] : [arrow(start.x, start.y)]),
      ...(roles.includes("reader") ? [arrow(end.x, end.y)] : []),
      svgElement("rect", { x, y, width, height: 16, rx: 8 }),
      svgElement("text", { x: x + width / 2, y: y + 11.5 }, words),
    ),
    /** @type {Box} */
    box: { x: leftmost, y: top, width: x + width - leftmost, height: bottom - top },
  };
}

/**
 * The left edge of two rows, and of the nodes between them that would hide a curve there.
 * @param {{ x: number, y: number }} start
 * @param {{ x: number, y: number }} end
 * @param {Box[]} nodes
 */
function leftOfAll(start, end, nodes) {
  const [top, bottom] = [Math.min(start.y, end.y), Math.max(start.y, end.y)];
  const between = nodes.filter((it) => it.y < bottom && top < it.y + it.height);
  return between
    .sort((first, second) => second.x - first.x)
    .reduce(
      (left, it) => (it.x < left && left < it.x + it.width ? it.x : left),
      Math.min(start.x, end.x),
    );
}

/**
 * The height at which a line from a row gets to `left`: its own, or past the nodes in its way.
 * @param {{ x: number, y: number }} row
 * @param {number} left
 * @param {Box[]} nodes
 */
function lane({ x, y }, left, nodes) {
  const blocking = nodes.filter(
    (it) => it.x < x && left < it.x + it.width && it.y < y && y < it.y + it.height,
  );
  if (blocking.length === 0) return y;
  const above = Math.min(...blocking.map((it) => it.y)) - CLEARANCE;
  const below = Math.max(...blocking.map((it) => it.y + it.height)) + CLEARANCE;
  return y - above <= below - y ? above : below;
}
