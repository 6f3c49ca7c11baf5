// The picture on show as an SVG file, with its selection and legend, in the present theme.

/** @import { Scene } from "./scene.js" */
/** @import { Viewer } from "./viewer.js" */
import { find, svgElement } from "./dom.js";
import { COLUMN, columns } from "./text.js";

const EXPORT_MARGIN = 20;
const CAPTION_LINE = 20;

/** @param {Viewer} viewer */
export function exportPicture({ scene, subject, selection, view, ask }) {
  if (!scene || !subject) return;
  const stem = (subject.title.match(/[\p{L}\p{N}_]+/gu) ?? ["function"]).join("-").slice(0, 80);
  const line = selection ? [subject.lineOf(subject.entry(selection.access))] : [];
  const name = `${[stem, view, ...line].join("-")}.svg`;
  ask({ type: "export", svg: toFile(scene, subject.title), name });
}

/**
 * @param {Scene} scene
 * @param {string} title
 */
function toFile(scene, title) {
  const svg = /** @type {SVGSVGElement} */ (scene.svg.cloneNode(true));
  find(".scene", SVGGElement, svg).removeAttribute("transform");

  const bounds = scene.bounds();
  const below = caption([title, ...scene.notices]);
  const top = bounds.y + bounds.height + EXPORT_MARGIN;
  below.element.setAttribute("transform", `translate(${bounds.x} ${top})`);
  const paper = {
    x: Math.floor(bounds.x - EXPORT_MARGIN),
    y: Math.floor(bounds.y - EXPORT_MARGIN),
    width: Math.ceil(Math.max(bounds.width, below.width) + 2 * EXPORT_MARGIN),
    height: Math.ceil(bounds.height + below.height + 3 * EXPORT_MARGIN),
  };
  svg.setAttribute("width", `${paper.width}`);
  svg.setAttribute("height", `${paper.height}`);
  svg.setAttribute("viewBox", Object.values(paper).join(" "));

  // Drawing programs know no variables.
  const theme = getComputedStyle(document.documentElement);
  const style = find("#diagram-style", HTMLStyleElement).textContent.replaceAll(
    /var\((--\w+)\)/g,
    (_, /** @type {string} */ name) => theme.getPropertyValue(name),
  );
  svg.prepend(svgElement("style", {}, style), svgElement("rect", { class: "paper", ...paper }));
  svg.append(below.element);
  return new XMLSerializer().serializeToString(svg);
}

/**
 * The lines of text, and then the page's legend.
 * @param {string[]} lines
 */
function caption(lines) {
  const texts = lines.map((line, index) =>
    svgElement("text", { class: index ? "notice" : "name", y: index * CAPTION_LINE + 14 }, line),
  );
  const element = svgElement("g", { class: "caption" }, ...texts);
  let width = Math.max(...lines.map((line) => columns(line) * COLUMN));
  let y = lines.length * CAPTION_LINE;
  for (const line of document.querySelectorAll("footer > span")) {
    let x = 0;
    for (const entry of line.querySelectorAll("svg")) {
      const copy = entry.cloneNode(true).childNodes;
      element.append(svgElement("g", { transform: `translate(${x} ${y})` }, ...copy));
      x += entry.width.baseVal.value;
    }
    [width, y] = [Math.max(width, x), y + CAPTION_LINE];
  }
  return { element, width, height: y };
}
