// The memory edges of a selection. `render/links.rs` draws the same into SVG files.

/** @import { Box, Link } from "./types" */
import { svgElement } from "./dom.js";

const SHORT_TAG = 60;
const TAG_GAP = 5;

/**
 * @param {Link} link
 * @param {Box} own The row of the selected access.
 * @param {Box} other
 * @param {number} room For the tag, on the right of `other`.
 */
export function drawLink({ access, roles, tag, width: fullWidth }, own, other, room = Infinity) {
  const group = (/** @type {string} */ name, /** @type {Element[]} */ ...children) => {
    const attributes = { class: `${name} ${roles[0]}`, "data-access": access };
    return svgElement("g", attributes, svgElement("title", {}, tag), ...children);
  };
  const arrow = (/** @type {number} */ x, /** @type {number} */ y) =>
    svgElement("path", { d: `M${x + 3} ${y}l-10-5v10z` });

  const apart = own.x === other.x && own.y === other.y ? 5 : 0;
  const [ownY, otherY] = [own.y + 10 - apart, other.y + 10 + apart];
  const reach = Math.round(Math.min(120, 26 + 3.5 * Math.sqrt(Math.abs(ownY - otherY))));
  const bend = Math.min(own.x, other.x) - reach;
  const path = `M${own.x} ${ownY}h-9C${bend} ${ownY} ${bend} ${otherY} ${other.x - 9} ${otherY}h9`;

  const fits = fullWidth <= Math.max(room, SHORT_TAG);
  const [words, width] = fits ? [tag, fullWidth] : [roles[0], SHORT_TAG];
  const [x, y] = [other.x + other.width + TAG_GAP, other.y + 2];
  return {
    curve: group("link", svgElement("path", { d: path })),
    tag: group(
      "tag",
      ...(roles[0] === "reader" ? [] : [arrow(own.x, ownY)]),
      ...(roles.includes("reader") ? [arrow(other.x, otherY)] : []),
      svgElement("rect", { x, y, width, height: 16, rx: 8 }),
      svgElement("text", { x: x + width / 2, y: y + 11.5 }, words),
    ),
    /** @type {Box} */
    box: { x: bend, y, width: x + width - bend, height: 16 },
  };
}
