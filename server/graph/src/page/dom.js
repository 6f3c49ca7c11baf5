// Typed access to the document.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page lacks ${selector}`);
  return element;
}

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svgElement(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function htmlElement(name, attributes, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...children);
  return element;
}

/**
 * The number in the element's attribute `data-NAME`.
 * @param {Element | null | undefined} element
 * @param {"access" | "group" | "line" | "end" | "room"} name
 */
export function numberOf(element, name) {
  const text = element?.getAttribute(`data-${name}`);
  return text ? Number(text) : undefined;
}

/**
 * @param {boolean} isDark
 * @param {boolean} isHighContrast
 */
export function setTheme(isDark, isHighContrast) {
  document.documentElement.toggleAttribute("data-dark", isDark);
  document.documentElement.toggleAttribute("data-contrast", isHighContrast);
}
