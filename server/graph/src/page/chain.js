// The arrow keys: steps up and down the def chain.

/** @import { Viewer } from "./viewer.js" */

export class Chain {
  #viewer;
  /**
   * The steps that led here, each with the accesses that it could have led to.
   * @type {{ from: number, direction: string, choices: number[], chosen: number }[]}
   */
  #trail = [];

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
  }

  /** @param {"operands" | "users"} direction */
  step(direction) {
    const { selection } = this.#viewer;
    const last = this.#lastStep();
    if (!selection) {
      this.#select(0);
    } else if (last && last.direction !== direction) {
      this.#trail.pop();
      this.#select(last.from);
    } else if (selection[direction].length > 0) {
      const choices = selection[direction];
      this.#trail.push({ from: selection.access, direction, choices, chosen: 0 });
      this.#select(choices[0]);
    }
  }

  /** @param {1 | -1} change */
  turn(change) {
    const last = this.#lastStep();
    if (!last) return;
    last.chosen = (last.chosen + change + last.choices.length) % last.choices.length;
    this.#select(last.choices[last.chosen]);
  }

  /** A selection made by other means ends the trail. */
  #lastStep() {
    const last = this.#trail.at(-1);
    if (last?.choices[last.chosen] !== this.#viewer.selection?.access) this.#trail = [];
    return this.#trail.at(-1);
  }

  /** @param {number | undefined} access */
  #select(access) {
    this.#viewer.select(access ?? null);
  }
}
