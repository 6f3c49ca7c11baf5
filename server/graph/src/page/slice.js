// Draws the Slice view: one column of rows, as wide as the screen allows.
//
// `selection/slice.rs` chooses the rows. The classes are those of `render/svg.rs`, so the style,
// the links and the export serve this view too.

/** @import { Entry, Group, Link, Selection, Slice } from "./types" */
/** @import { Subject } from "./subject.js" */
import { find, svgElement } from "./dom.js";
import { MEMBER_NOUNS, SHORT_TAG, TAG_GAP, linksOf, tagWidth } from "./links.js";
import { Scene } from "./scene.js";
import { COLUMN, columns, count, cutEnd, labelWidth } from "./text.js";
import { READABLE_SCALE } from "./viewport.js";

const ROW = 20;
/** The room for a row's symbol, and that after its last column. */
const INDENT = 24;
const PADDING = 9;
/** What a frame adds above and below its rows, and on each side. */
const FRAME_HEAD = 19;
const FRAME_FOOT = 4;
const FRAME_SIDE = 5;
const SLICE_MARGIN = 10;
/** The zoom buttons stand below. */
const SLICE_FOOT = 40;
const WIDEST_TAG = 200;
/** The columns that an instruction keeps before a row drops its annotation. */
const LEAST_TEXT = 34;
const LEAST_NAME = 8;

/**
 * @typedef {object} Row
 * @property {string} classes
 * @property {Record<string, number>} data
 * @property {string} line
 * @property {string} text
 * @property {string} [name] What the source calls its memory.
 * @property {string} [source]
 * @property {string} annotation
 * @property {string} tooltip
 * @property {Link} [link]
 */

/**
 * @param {Slice} slice
 * @param {Subject} subject
 * @param {Selection | null} selection
 * @param {Set<number>} opened The groups that show their members.
 * @param {{ clientWidth: number, clientHeight: number }} canvas
 */
export function drawSlice(slice, subject, selection, opened, canvas) {
  const maker = new RowMaker(subject, selection);
  // The scale is that of the closed groups, so that opening one moves nothing above it.
  const fitting = canvas.clientHeight / (stack(slice, maker, new Set()).height + SLICE_FOOT);
  const scale = Math.min(1, Math.max(READABLE_SCALE, fitting));
  const { runs, frames, height } = stack(slice, maker, opened);
  const rows = runs.flatMap((run) => run.rows);

  const whole = canvas.clientWidth / scale - 2 * SLICE_MARGIN;
  const isNarrow = whole < 720;
  const depth = frames.reduce((most, frame) => Math.max(most, frame.depth + 1), 0);
  const gutter = Math.max(selection ? (isNarrow ? 40 : 64) : 0, depth * FRAME_SIDE);
  const tags = rows.map((row) => (row.link ? tagWidth(row.link.text) : 0));
  const room = isNarrow ? SHORT_TAG : Math.min(WIDEST_TAG, tags.reduce(larger, SHORT_TAG));
  const right = Math.max(selection ? room + TAG_GAP : 0, depth * FRAME_SIDE);
  const widths = share(rows, Math.floor((whole - gutter - right - INDENT - PADDING) / COLUMN));
  const [x, width] = [SLICE_MARGIN + gutter, Math.ceil(INDENT + widths.all * COLUMN + PADDING)];

  /** @type {{ link: Link, row: Element }[]} */
  const links = [];
  const nodes = runs.map(({ y, rows }) => {
    const box = { x, y, width, height: rows.length * ROW, rx: 3 };
    const node = svgElement("g", { class: "node" }, svgElement("rect", { class: "box", ...box }));
    for (const [index, it] of rows.entries()) {
      const row = node.appendChild(drawRow(it, widths, x, y + index * ROW, width));
      if (it.link) links.push({ link: it.link, row });
    }
    node.append(svgElement("rect", { class: "outline", ...box }));
    return node;
  });
  const drawnFrames = frames.map(({ label, y, bottom, depth: own }) => {
    const side = (depth - own) * FRAME_SIDE;
    const box = { x: x - side, y, width: width + 2 * side, height: bottom - y, rx: 6 };
    const text = cutEnd(label, Math.floor((columns(label) * width) / labelWidth(label)));
    const caption = svgElement("text", { x: x + 4, y: y + 13 }, text);
    return svgElement("g", { class: "frame" }, svgElement("rect", box), caption);
  });
  const bounds = { x: x - gutter, y: SLICE_MARGIN, width: gutter + width + right, height };
  const parts = svgElement(
    "g",
    { class: "scene" },
    svgElement("rect", { class: "bounds", fill: "none", ...bounds }),
    ...drawnFrames,
    svgElement("g", { class: "links" }),
    ...nodes,
    svgElement("g", { class: "tags" }),
  );
  const svg = /** @type {SVGSVGElement} */ (svgElement("svg", { class: "diagram slice" }, parts));
  const scene = new Scene(svg, []);
  const isLlvms = (/** @type {{ link: Link }} */ { link }) => link.roles[0] === "clobber";
  links.sort((first, second) => Number(isLlvms(second)) - Number(isLlvms(first)));
  scene.select(selection?.access, links, { room, reach: (gutter - 5) / 0.75 });
  const needed = Math.ceil((height + SLICE_MARGIN) * scale) + SLICE_FOOT;
  return { scene, scale, needed, fits: fitting >= READABLE_SCALE };
}

/**
 * Gives each row and frame its height. Rows with no frame's edge between them form a run.
 * @param {Slice} slice
 * @param {RowMaker} maker
 * @param {Set<number>} opened
 */
function stack(slice, maker, opened) {
  /** @type {{ y: number, rows: Row[] }[]} */
  const runs = [];
  /** @type {{ label: string, y: number, bottom: number, depth: number }[]} */
  const frames = [];
  /** @type {typeof frames} */
  const open = [];
  let y = SLICE_MARGIN;
  for (const step of slice) {
    if (step === "close") {
      y += 2 * FRAME_FOOT;
      Object.assign(open.pop() ?? {}, { bottom: y - FRAME_FOOT });
    } else if ("open" in step) {
      const frame = { label: step.open, y: y + FRAME_FOOT, bottom: y, depth: open.length };
      frames.push(frame);
      open.push(frame);
      y += FRAME_FOOT + FRAME_HEAD;
    } else {
      const rows = maker.rows(step, opened);
      const last = runs.at(-1);
      if (last && "entry" in step && step.entry.kind === "label") y += 2 * FRAME_FOOT;
      if (last && last.y + last.rows.length * ROW === y) last.rows = last.rows.concat(rows);
      else runs.push({ y, rows });
      y += rows.length * ROW;
    }
  }
  return { runs, frames, height: y - SLICE_MARGIN };
}

/** Says what the rows of a slice hold. */
class RowMaker {
  #subject;
  #groups;
  #links;

  /**
   * @param {Subject} subject
   * @param {Selection | null} selection
   */
  constructor(subject, selection) {
    this.#subject = subject;
    this.#groups = selection?.groups ?? [];
    this.#links = linksOf(selection);
  }

  /**
   * @param {Exclude<Slice[number], "close" | { open: string }>} step
   * @param {Set<number>} opened
   * @returns {Row[]}
   */
  rows(step, opened) {
    if ("remark" in step) return [{ ...BLANK_ROW, classes: "remark", text: step.remark }];
    if ("entry" in step) {
      const row = this.#row(step.entry, "");
      const [annotation = ""] = ["def", "use"].includes(step.entry.kind)
        ? step.entry.whole.split("\n")
        : [];
      return [{ ...row, annotation }];
    }
    if ("access" in step) return [this.#row(this.#subject.entry(step.access), "")];
    const group = this.#groups[step.group];
    if (!group) return [];
    const members = opened.has(step.group) ? group.accesses : [];
    const rows = members.map((access) => this.#row(this.#subject.entry(access), "member"));
    return [this.#heading(group, step.group, opened.has(step.group)), ...rows];
  }

  /**
   * @param {Entry} entry
   * @param {string} more Classes.
   * @returns {Row}
   */
  #row(entry, more) {
    const { kind, access, line, text, name, source, number, whole } = entry;
    return {
      classes: `${kind === "label" ? "plain heading" : kind} ${more}`,
      data: access === undefined ? { line } : { access, line },
      line: String(this.#subject.lineOf(entry)),
      text: more ? `\u00a0\u00a0${text}` : text,
      name,
      source,
      annotation: kind === "def" ? `Def ${number}` : "",
      tooltip: [cutEnd(whole, 400), name, source].filter(Boolean).join("\n"),
      link: access === undefined ? undefined : this.#links.get(access),
    };
  }

  /**
   * @param {Group} group
   * @param {number} index
   * @param {boolean} isOpen
   * @returns {Row}
   */
  #heading({ role, title, reasons, accesses }, index, isOpen) {
    const reason = reasons?.length === 1 ? reasons[0]?.text : undefined;
    const entries = accesses.map((access) => this.#subject.entry(access));
    const first = entries.map((it) => this.#subject.lineOf(it)).reduce((a, b) => Math.min(a, b));
    return {
      ...BLANK_ROW,
      classes: `group of-${role} ${isOpen ? "open" : ""}`,
      data: { group: index },
      line: String(first),
      text: title,
      tooltip: [title, reason, `Click to ${isOpen ? "fold" : "list"} them`]
        .filter(Boolean)
        .join("\n"),
      link: { roles: [role], text: count(accesses.length, MEMBER_NOUNS[role]) },
    };
  }
}

/** @type {Row} */
const BLANK_ROW = {
  classes: "",
  data: {},
  line: "",
  text: "",
  annotation: "",
  tooltip: "",
};

const larger = (/** @type {number} */ first, /** @type {number} */ second) =>
  Math.max(first, second);

/**
 * Where room is short the name gives way, since half a file's name tells nothing.
 * @param {Row} row
 */
function noteOf({ name = "", source = "" }, room = Infinity) {
  const left = room - (source ? columns(source) + 3 : 0);
  // The start of an expression tells something, and that of "memory reached through p" does not.
  const least = /^\w+ \w/.test(name) ? columns(name) : Math.min(columns(name), LEAST_NAME);
  const parts = [left >= least ? cutEnd(name, left) : "", source];
  const note = parts.filter(Boolean).join(" · ");
  return note && cutEnd(note, room);
}

/**
 * Divides the columns of a row. Each width but that of the text includes its gap.
 * @param {Row[]} rows
 * @param {number} available
 */
function share(rows, available) {
  /** @param {(row: Row) => string} part */
  const need = (part) => rows.map((row) => columns(part(row))).reduce(larger, 0);
  const spaced = (/** @type {number} */ width) => (width > 0 ? width + 2 : 0);
  const line = spaced(need((row) => row.line));
  const note = Math.min(spaced(need(noteOf)), Math.floor((available - line) * 0.48));
  const wanted = spaced(need((row) => row.annotation));
  const annotation = available - line - note - wanted >= LEAST_TEXT ? wanted : 0;
  const all = Math.min(available, line + need((row) => row.text) + note + annotation);
  return { line, note, annotation, all: Math.max(all, line + 10) };
}

/**
 * @param {Row} contents
 * @param {ReturnType<typeof share>} widths
 * @param {number} x
 * @param {number} y
 * @param {number} width
 */
function drawRow(contents, widths, x, y, width) {
  const { classes, data, line, text, annotation, tooltip } = contents;
  const note = noteOf(contents, widths.note - 2);
  const attributes = Object.entries(data).map(([name, value]) => [`data-${name}`, value]);
  const row = svgElement(
    "g",
    {
      class: `row ${classes}`,
      transform: `translate(${x} ${y})`,
      ...Object.fromEntries(attributes),
    },
    svgElement("rect", { width, height: ROW }),
    ...symbolOf(classes),
  );
  if (tooltip) row.append(svgElement("title", {}, tooltip));
  /** @type {(name: string, column: number, words: string) => void} */
  const write = (name, column, words) => {
    const place = { class: name, x: INDENT + column * COLUMN, y: 14 };
    if (words) row.append(svgElement("text", place, words));
  };
  // A row leaves to its text the columns that it does not need.
  const end = widths.all - (annotation || note ? widths.annotation : 0);
  const textEnd = end - (note ? columns(note) + 2 : 0);
  write("text", widths.line, cutEnd(text, textEnd - widths.line));
  write("note end", widths.line - 2, line);
  write("note end", end, note);
  write("annotation end", widths.all, widths.annotation > 0 ? annotation : "");
  return row;
}

/**
 * The legend has the symbol of each kind of access.
 * @param {string} classes
 */
function symbolOf(classes) {
  const [kind] = classes.split(" ");
  if (kind === "group") {
    const d = classes.endsWith("open")
      ? "M8 7l5 5l5-5l1.5 1.5l-6.5 6.5l-6.5-6.5z"
      : "M10.5 5l5 5l-5 5l1.5 1.5l6.5-6.5l-6.5-6.5z";
    return [svgElement("path", { d })];
  }
  const symbol = find("footer", HTMLElement).querySelector(`g.${kind} > *`);
  return symbol ? [symbol.cloneNode()] : [];
}
