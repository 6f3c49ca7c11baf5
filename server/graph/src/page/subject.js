// The function on show: its index, joined with its place in the file.

/** @import { Entry, Index, Slice } from "./types" */

/** The lines on each side of the one that an excerpt is about. */
const EXCERPT_LINES = 12;

export class Subject {
  /** @type {Map<number | undefined, Entry>} */
  #accesses;

  /**
   * @param {string} title
   * @param {number} firstLine
   * @param {Index} index
   */
  constructor(title, firstLine, index) {
    this.title = title;
    /** That of the function's name, from 0. */
    this.firstLine = firstLine;
    this.index = index;
    this.#accesses = new Map(index.entries.map((entry) => [entry.access, entry]));
  }

  /** @param {number} access */
  entry(access) {
    const entry = this.#accesses.get(access);
    if (!entry) throw new Error(`the index lacks access ${access}`);
    return entry;
  }

  /**
   * As an editor shows it.
   * @param {Entry} entry
   */
  lineOf(entry) {
    return this.firstLine + entry.line + 1;
  }

  /**
   * An explanation also links to the stores of callees.
   * @param {number} line Of the file, from 0.
   */
  holds(line) {
    const own = line - this.firstLine;
    return own >= 0 && own <= (this.index.entries.at(-1)?.line ?? 0);
  }

  /**
   * What is written on a line of the function. A label is no access, though its phi is.
   * @param {number} line
   */
  entryAt(line) {
    return this.index.entries.find((entry) => entry.line === line);
  }

  /**
   * Every label and access, in the order of the text.
   * @param {boolean} hasAllInstructions
   * @returns {Slice}
   */
  listing(hasAllInstructions) {
    const entries = this.index.entries.filter((it) => hasAllInstructions || it.kind !== "plain");
    return entries.map((entry) => ({ entry }));
  }

  /**
   * The lines around one, for when no drawing has it.
   * @param {Entry} entry
   * @returns {Slice}
   */
  excerpt(entry) {
    const middle = this.index.entries.indexOf(entry);
    const [start, end] = [Math.max(middle - EXCERPT_LINES, 0), middle + EXCERPT_LINES + 1];
    return this.index.entries.slice(start, end).map((entry) => ({ entry }));
  }
}
