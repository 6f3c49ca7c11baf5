// The functions of a page that is a file. Each is packed until it is chosen.

/** @import { Contents } from "./types" */
import { find } from "./dom.js";
import { connectPicker } from "./picker.js";
import { count } from "./text.js";

/** @typedef {ReturnType<typeof listed>} Listed */

/** @param {HTMLOptionElement} option */
function listed({ text, dataset: { title = "", symbol = "", line, stuck, contents = "" } }) {
  return { text, title, symbol, line: Number(line), stuck: Number(stuck), contents };
}

/** In the order of the file. */
export const functions = [...find("#contents", HTMLDataListElement).options].map(listed);

/**
 * @param {Listed} packed
 * @returns {Promise<Contents>}
 */
export function unpack({ contents }) {
  const bytes = Uint8Array.from(atob(contents), (it) => it.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/**
 * @param {(chosen: Listed) => void} take
 * @param {() => string} resting
 */
export function connectFunctions(take, resting) {
  const chooser = find("#chooser", HTMLElement);
  chooser.hidden = functions.length < 2;
  find("h1", HTMLElement).hidden = !chooser.hidden;
  return connectPicker(chooser, {
    matches(query) {
      const holds = (/** @type {string} */ text) =>
        query.split(/\s+/).every((word) => text.toLowerCase().includes(word));
      const rank = (/** @type {Listed} */ { title }) =>
        title
          .toLowerCase()
          .split(/::|@/)
          .includes(query || " ")
          ? 0
          : holds(title)
            ? 1
            : 2;
      return functions
        .filter((it) => holds(`${it.text} ${it.symbol}`))
        .sort((first, second) => rank(first) - rank(second) || second.stuck - first.stuck);
    },
    describe: (/** @type {Listed} */ { text, stuck }) => [
      "",
      text,
      stuck > 0 ? count(stuck, "stuck load") : "",
    ],
    take,
    resting,
  });
}
