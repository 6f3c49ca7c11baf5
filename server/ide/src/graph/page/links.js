// The memory edges of a selection. `render/links.rs` draws the same into SVG files.

/** @import { Box, Link } from "./types" */
import { svgElement } from "./dom.js";

/**
 * @param {Link} link
 * @param {Box} own The row of the selected access.
 * @param {Box} other
 */
export function drawLink({ access, roles, tag, width }, own, other) {
  const apart = own.x === other.x && own.y === other.y ? 5 : 0;
  const [ownY, otherY] = [own.y + 10 - apart, other.y + 10 + apart];
  const reach = Math.round(Math.min(120, 26 + 3.5 * Math.sqrt(Math.abs(ownY - otherY))));
  const bend = Math.min(own.x, other.x) - reach;
  const curve = `C${bend} ${ownY} ${bend} ${otherY} ${other.x - 9} ${otherY}`;
  const arrow = (/** @type {number} */ x, /** @type {number} */ y) =>
    svgElement("path", { class: "arrow", d: `M${x + 3} ${y}l-10-5v10z` });
  const [x, y] = [other.x + other.width + 5, other.y + 2];
  return svgElement(
    "g",
    { class: `link ${roles[0]}`, "data-access": access },
    svgElement("path", { d: `M${own.x - 1} ${ownY}h-8${curve}h8` }),
    ...(roles[0] === "reader" ? [] : [arrow(own.x, ownY)]),
    ...(roles.includes("reader") ? [arrow(other.x, otherY)] : []),
    svgElement("rect", { x, y, width, height: 16, rx: 8 }),
    svgElement("text", { x: x + width / 2, y: y + 11.5 }, tag),
  );
}
