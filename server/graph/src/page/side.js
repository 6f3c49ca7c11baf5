// The text beside the picture: the short answer, and below it every related access.

/** @import { Group, Role, Selection } from "./types" */
/** @import { Subject } from "./subject.js" */
import { find, htmlElement } from "./dom.js";
import { MEMBER_NOUNS, linksOf } from "./links.js";
import { count } from "./text.js";

/** The groups of a longer list start closed, so that all their titles are in sight. */
const LONGEST_OPEN_LIST = 12;

/**
 * @param {Subject | undefined} subject
 * @param {Selection | null} selection
 * @param {boolean} isSameAccess Whether the reader's place and open groups are kept.
 */
export function showSide(subject, selection, isSameAccess) {
  const [side, relations] = [find("aside", HTMLElement), find("#relations", HTMLElement)];
  const top = isSameAccess ? side.scrollTop : 0;
  const groups = () => [...relations.querySelectorAll("details")];
  const title = (/** @type {Element} */ group) => group.firstChild?.textContent;
  const before = isSameAccess ? groups() : [];

  // The renderer has escaped all text from the user's file.
  find("#explanation", HTMLElement).innerHTML = selection?.explanation ?? "";
  /** @type {Role[]} */
  const roles = ["defining", "writer", "reader"];
  const lists = subject && selection ? roles.flatMap((it) => list(subject, selection, it)) : [];
  relations.replaceChildren(...lists);

  for (const group of groups()) {
    const index = before.findIndex((it) => title(it) === title(group));
    if (index >= 0) group.open = before.splice(index, 1).some((it) => it.open);
  }
  side.scrollTop = top;
}

/**
 * @param {Subject} subject
 * @param {Selection} selection
 * @param {Role} role
 */
function list(subject, selection, role) {
  const groups = [...selection.groups.entries()].filter(([, group]) => group.role === role);
  const total = members(groups);
  const links = linksOf(selection);
  const member = (/** @type {number} */ access) => {
    const entry = subject.entry(access);
    const title = [links.get(access)?.text, entry.name, entry.source, entry.whole];
    return htmlElement(
      "a",
      { href: "#", "data-access": access, title: title.filter(Boolean).join("\n") },
      htmlElement("span", { class: "aside" }, String(subject.lineOf(entry))),
      htmlElement("span", { class: "main" }, entry.text),
      htmlElement("span", { class: "aside" }, entry.source ?? ""),
    );
  };
  const details = (/** @type {[number, Group]} */ [index, { title, reasons, accesses }]) => {
    const summary = htmlElement("summary", { "data-group": index }, title);
    const element = htmlElement("details", { class: `of-${role}` }, summary);
    for (const part of reasons ?? [{ text: "", accesses }]) {
      if (part.text) element.append(htmlElement("p", { class: "reason" }, part.text));
      for (const access of part.accesses) element.append(member(access));
    }
    element.open = total <= LONGEST_OPEN_LIST;
    return element;
  };
  const places = [...new Set(groups.map(([, group]) => group.place))];
  return places.flatMap((place) => {
    const there = groups.filter(([, group]) => group.place === place);
    const heading = `${count(members(there), MEMBER_NOUNS[role])} ${place ?? ""}`;
    return [htmlElement("h2", {}, heading.trim()), ...there.map(details)];
  });
}

/** @param {[number, Group][]} groups */
function members(groups) {
  return groups.reduce((sum, [, group]) => sum + group.accesses.length, 0);
}
