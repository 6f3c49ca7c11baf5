// Text made to fit a box. The measures are those of `layout.rs`.

/** The advance of a character in a row, and in a tag or a label. */
export const COLUMN = 7.25;
const SMALL_COLUMN = 6.05;

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;

/**
 * The width in a monospace font.
 * @param {string} text
 */
export function columns(text) {
  return [...text].length + (text.match(WIDE)?.length ?? 0);
}

/** @param {string} text */
export function labelWidth(text) {
  return Math.ceil(columns(text) * SMALL_COLUMN + 8);
}

/**
 * @param {string} text
 * @param {number} most
 */
export function cutEnd(text, most) {
  if (columns(text) <= most) return text;
  const kept = [...text].slice(0, Math.max(most - 1, 0));
  while (kept.length > 0 && columns(kept.join("")) >= most) kept.pop();
  return `${kept.join("").replace(/…$/, "")}…`;
}

/**
 * `count(2, "writer")` is "2 writers".
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
