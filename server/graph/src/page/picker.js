// A field with a list of what matches its text. It gives the keys back once it has done its job.

import { find, htmlElement } from "./dom.js";

/** A longer list only slows the typing. */
const MOST_LISTED = 600;

/**
 * @template T
 * @param {HTMLElement} picker It holds the field and the list.
 * @param {object} job
 * @param {(query: string) => T[] | undefined} job.matches Best first. `undefined` shows no list.
 * @param {(item: T) => [before: string, main: string, after: string]} job.describe
 * @param {(item: T) => void} job.take
 * @param {(items: T[], current: T | undefined) => void} [job.preview]
 * @param {() => string} [job.resting] The field's text while it is not in use.
 */
export function connectPicker(picker, { matches, describe, take, preview, resting }) {
  const input = find("input", HTMLInputElement, picker);
  const list = find("ul", HTMLUListElement, picker);
  Object.assign(input, { role: "combobox", autocomplete: "off", spellcheck: false });
  input.setAttribute("aria-controls", list.id);
  list.role = "listbox";
  /** @type {T[]} */
  let items = [];
  let current = 0;

  const leave = (/** @type {T | undefined} */ item) => {
    find("#canvas", HTMLElement).focus();
    if (item !== undefined) take(item);
  };
  const move = (/** @type {number} */ step) => {
    const listed = Math.min(items.length, MOST_LISTED);
    list.children[current]?.removeAttribute("aria-selected");
    current = listed === 0 ? 0 : (current + step + listed) % listed;
    const option = listed === 0 ? undefined : list.children[current];
    option?.setAttribute("aria-selected", "true");
    option?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", option?.id ?? "");
    preview?.(items, items[current]);
  };
  const option = (/** @type {T} */ item, /** @type {number} */ index) => {
    const span = (/** @type {string} */ text, /** @type {number} */ place) =>
      htmlElement("span", { class: place === 1 ? "main" : "aside" }, text);
    const attributes = { role: "option", id: `${list.id}-${index}` };
    const element = htmlElement("li", attributes, ...describe(item).map(span));
    element.addEventListener("click", () => leave(item));
    return element;
  };
  const show = (/** @type {T[] | undefined} */ found) => {
    [items, current] = [found ?? [], 0];
    list.replaceChildren(...items.slice(0, MOST_LISTED).map(option));
    const remark = found?.length === 0 ? "No match" : `and ${items.length - MOST_LISTED} more`;
    if (found?.length === 0 || items.length > MOST_LISTED) {
      list.append(htmlElement("li", { class: "aside" }, remark));
    }
    input.ariaExpanded = String(found !== undefined);
    move(0);
  };

  input.addEventListener("focus", () => {
    input.value = "";
    show(matches(""));
  });
  input.addEventListener("input", () => show(matches(input.value.trim().toLowerCase())));
  input.addEventListener("blur", () => {
    input.value = resting?.() ?? "";
    show(undefined);
  });
  // A press on the list would take the focus from the field, and so close the list.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    /** @type {Partial<Record<string, () => void>>} */
    const keys = {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      Enter: () => items.length > 0 && leave(items[current]),
      Escape: () => leave(undefined),
    };
    const action = keys[event.key];
    if (!action || event.isComposing) return;
    event.preventDefault();
    action();
  });
  return input;
}
