// Panning and zooming.

/** @import { Scene } from "./scene.js" */
/** @import { Box } from "./types" */

const MARGIN = 24;
/** What stays in sight above and below a row whose edges do not fit. */
const CONTEXT = 60;
const MOST_SCALE = 4;
/** A small picture is not blown up past this when it is fitted. */
const MOST_FITTED_SCALE = 1.25;
/** Below this, text is hard to read. */
export const READABLE_SCALE = 0.75;
/** Below this, text is not drawn. */
const DISTANT_SCALE = 0.25;
/** A press that moves fewer pixels is a click. */
const DRAG_THRESHOLD = 4;

export class Viewport {
  #canvas;
  /** @type {Scene | undefined} */
  #scene;
  /** Where the picture's origin is on the canvas. */
  #x = 0;
  #y = 0;
  #scale = 1;
  #isDrawn = true;

  /**
   * @param {HTMLElement} canvas
   * @param {(target: Element) => void} onClick
   */
  constructor(canvas, onClick) {
    this.#canvas = canvas;
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#drag(event, onClick));
    new ResizeObserver(() => this.pan(0, 0)).observe(canvas);
  }

  /** @param {Scene | undefined} scene */
  attach(scene) {
    this.#scene = scene;
    this.pan(0, 0);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.#x += right;
    this.#y += down;
    // One action is often several moves, and only the last is worth drawing.
    if (this.#isDrawn) queueMicrotask(() => this.#draw());
    this.#isDrawn = false;
  }

  /**
   * Puts the picture's origin in the top left corner.
   * @param {number} scale
   */
  home(scale) {
    this.#scale = scale;
    this.pan(-this.#x, -this.#y);
  }

  /**
   * Whether all of a box can be on the screen, and be read.
   * @param {Box} box
   */
  canShow(box) {
    return this.#fitting(box) >= READABLE_SCALE;
  }

  /** Zooms around a point of the canvas. */
  zoom(factor = 1, x = this.#canvas.clientWidth / 2, y = this.#canvas.clientHeight / 2) {
    const least = Math.min(DISTANT_SCALE, this.#scene ? this.#fitting(this.#scene.bounds()) : 1);
    const change = Math.min(MOST_SCALE, Math.max(least, this.#scale * factor)) / this.#scale;
    this.#scale *= change;
    this.pan((x - this.#x) * (1 - change), (y - this.#y) * (1 - change));
  }

  /** @param {Box} box */
  fit(box) {
    this.#scale = Math.min(MOST_FITTED_SCALE, this.#fitting(box));
    this.#centre(box);
  }

  /**
   * Shows all of `whole` if that can be read, and otherwise starts at `part`.
   * @param {Box} whole
   * @param {Box} part
   */
  open(whole, part) {
    this.fit(whole);
    if (this.#scale >= READABLE_SCALE) return;
    this.#scale = 1;
    this.#centre(part);
    // Leave no void on one side while the picture runs off the other.
    const { clientWidth, clientHeight } = this.#canvas;
    const { x, y, width, height } = this.#onCanvas(whole);
    this.pan(-overshoot(x, width, clientWidth), -overshoot(y, height, clientHeight));
  }

  /**
   * Brings `part` into sight with the least movement, and all of `whole` if that can be read.
   * @param {Box} part
   * @param {Box} whole
   */
  reveal(part, whole = part) {
    if (this.#scale < DISTANT_SCALE) {
      this.#scale = 1;
      this.#centre(part);
    }
    if (this.canShow(whole) && this.#fitting(whole) < this.#scale) this.fit(whole);
    const { clientWidth, clientHeight } = this.#canvas;
    const [outer, inner] = [this.#onCanvas(whole), this.#onCanvas(part)];
    const across = Math.floor(outer.width) + 2 * MARGIN <= clientWidth ? outer : inner;
    const around = { y: inner.y - CONTEXT, height: inner.height + 2 * CONTEXT };
    const down = Math.floor(outer.height) + 2 * MARGIN <= clientHeight ? outer : around;
    this.pan(nudge(across.x, across.width, clientWidth), nudge(down.y, down.height, clientHeight));
  }

  /**
   * After a new layout, keeps what moved from one box to another at its place on the screen.
   * @param {Box} before
   * @param {Box} after
   */
  hold(before, after) {
    this.pan((before.x - after.x) * this.#scale, (before.y - after.y) * this.#scale);
  }

  #draw() {
    this.#isDrawn = true;
    const [x, y, scale] = [this.#x, this.#y, this.#scale];
    const [width, height] = [this.#canvas.clientWidth / scale, this.#canvas.clientHeight / scale];
    this.#scene?.showOnly({ x: -x / scale, y: -y / scale, width, height });
    this.#scene?.element.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.#canvas.classList.toggle("distant", scale < DISTANT_SCALE);
  }

  /** @param {Box} box */
  #onCanvas({ x, y, width, height }) {
    const scale = this.#scale;
    const corner = { x: this.#x + x * scale, y: this.#y + y * scale };
    return { ...corner, width: width * scale, height: height * scale };
  }

  /** @param {Box} box */
  #fitting({ width, height }) {
    const room = (/** @type {number} */ pixels) => Math.max(pixels - 2 * MARGIN, MARGIN);
    const { clientWidth, clientHeight } = this.#canvas;
    return Math.min(room(clientWidth) / width, room(clientHeight) / height);
  }

  /** @param {Box} box */
  #centre(box) {
    const { x, y, width, height } = this.#onCanvas(box);
    const { clientWidth, clientHeight } = this.#canvas;
    this.pan((clientWidth - width) / 2 - x, (clientHeight - height) / 2 - y);
  }

  /**
   * The wheel scrolls, as in an editor. A pinch arrives as the wheel with Ctrl.
   * @param {WheelEvent} event
   */
  #wheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    const [right, down] = [event.deltaX * unit, event.deltaY * unit];
    if (event.ctrlKey || event.metaKey) {
      const { left, top } = this.#canvas.getBoundingClientRect();
      const steps = Math.max(-30, Math.min(30, down));
      this.zoom(Math.exp(-steps / 120), event.clientX - left, event.clientY - top);
    } else if (event.shiftKey) {
      this.pan(-right - down, 0);
    } else {
      this.pan(-right, -down);
    }
  }

  /**
   * @param {PointerEvent} press
   * @param {(target: Element) => void} onClick
   */
  #drag(press, onClick) {
    if (press.button !== 0 || !press.isPrimary) return;
    const canvas = this.#canvas;
    let last = press;
    canvas.setPointerCapture(press.pointerId);
    canvas.onpointermove = (move) => {
      const [right, down] = [move.clientX - last.clientX, move.clientY - last.clientY];
      if (!move.isPrimary || (last === press && Math.hypot(right, down) < DRAG_THRESHOLD)) return;
      this.pan(right, down);
      last = move;
    };
    canvas.onpointerup = canvas.onpointercancel = ({ type }) => {
      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      const isClick = type === "pointerup" && last === press;
      if (isClick && press.target instanceof Element) onClick(press.target);
    };
  }
}

/**
 * On one axis, the least move that puts a range on the screen, or fills the screen with it.
 * @param {number} start
 * @param {number} length
 * @param {number} room
 */
function nudge(start, length, room) {
  const [toStart, toEnd] = [MARGIN - start, room - MARGIN - start - length];
  return Math.min(Math.max(0, Math.min(toStart, toEnd)), Math.max(toStart, toEnd));
}

/**
 * On one axis, how far a range is from the centre, or from filling the screen if it is longer.
 * @param {number} start
 * @param {number} length
 * @param {number} room
 */
function overshoot(start, length, room) {
  return length < room ? start - (room - length) / 2 : -nudge(start, length, room);
}
