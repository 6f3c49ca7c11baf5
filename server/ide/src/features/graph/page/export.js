// The picture on show as an SVG file, with its selection and in the present theme.

/** @import { Scene } from "./scene.js" */
import { find, svgElement } from "./dom.js";

const EXPORT_MARGIN = 20;

/** @param {Scene} scene */
export function exportSvg(scene) {
  const svg = /** @type {SVGSVGElement} */ (scene.svg.cloneNode(true));
  find(".scene", SVGGElement, svg).removeAttribute("transform");

  // The paper holds the picture and its caption, but the selection's edges may stick out.
  const paper = find(".paper", SVGRectElement, svg);
  const bounds = scene.bounds();
  const x = Math.floor(Math.min(paper.x.baseVal.value, bounds.x - EXPORT_MARGIN));
  const paperRight = paper.x.baseVal.value + paper.width.baseVal.value;
  const width = Math.ceil(Math.max(paperRight, bounds.x + bounds.width + EXPORT_MARGIN)) - x;
  paper.setAttribute("x", `${x}`);
  for (const element of [paper, svg]) element.setAttribute("width", `${width}`);
  svg.setAttribute(
    "viewBox",
    `${x} ${paper.y.baseVal.value} ${width} ${paper.height.baseVal.value}`,
  );

  // Drawing programs know no variables.
  const theme = getComputedStyle(document.documentElement);
  const style = find("#diagram-style", HTMLStyleElement).textContent.replaceAll(
    /var\((--\w+)\)/g,
    (_, /** @type {string} */ name) => theme.getPropertyValue(name),
  );
  svg.prepend(svgElement("style", {}, style));
  return new XMLSerializer().serializeToString(svg);
}
