// One instance of the module, and the passing of text to and from it. `src/lib.rs` is the other side.

/** @import { Order, Progress, Report } from "./types" */

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} reserve
 * @property {() => number} receive
 * @property {() => number} wake
 * @property {() => void} print
 */

/** Once a call has thrown, the instance is of no more use. */
export class Instance {
  /** @type {string[]} */
  #outputs = [];
  #exports;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    /** @type {Record<string, (start: number, length: number) => unknown>} */
    const host = {
      milliseconds: () => performance.now(),
      output: (start, length) => this.#outputs.push(this.#text(start, length)),
      panicked: (start, length) => {
        throw new Error(this.#text(start, length));
      },
    };
    this.#exports = /** @type {Exports} */ (new WebAssembly.Instance(module, { host }).exports);
  }

  /**
   * @param {Order} order
   * @returns {Progress}
   */
  run({ message }) {
    if (message) this.#write(new TextEncoder().encode(JSON.stringify(message, wellFormed)));
    const wait = message ? this.#exports.receive() : this.#exports.wake();
    return { wait, messages: this.#outputs.splice(0).map((it) => JSON.parse(it)) };
  }

  /**
   * What `memssa print` writes.
   *
   * @param {Uint8Array} ir In UTF-8.
   */
  print(ir) {
    this.#write(ir);
    this.#exports.print();
    return this.#outputs.splice(0).join("");
  }

  /** @param {Uint8Array} bytes */
  #write(bytes) {
    const start = this.#exports.reserve(bytes.length);
    this.#bytes(start, bytes.length).set(bytes);
  }

  /** @type {(start: number, length: number) => string} */
  #text(start, length) {
    return new TextDecoder().decode(this.#bytes(start, length));
  }

  /** @type {(start: number, length: number) => Uint8Array} */
  #bytes(start, length) {
    // An address past 2 GiB arrives as a negative number.
    return new Uint8Array(this.#exports.memory.buffer, start >>> 0, length);
  }
}

/**
 * An editor's buffer may hold half of a surrogate pair, which Rust's strings cannot.
 *
 * @type {(key: string, value: unknown) => unknown}
 */
function wellFormed(_, value) {
  return typeof value === "string" ? value.toWellFormed() : value;
}

/**
 * What a worker does: it is sent the module's bytes, and then answers each order with a report.
 *
 * @param {{ onmessage: unknown, postMessage(report: Report): void }} port
 */
export function serve(port) {
  /** @type {Instance | undefined} */
  let instance;
  port.onmessage = (/** @type {MessageEvent<Uint8Array<ArrayBuffer> | Order>} */ { data }) => {
    try {
      if (ArrayBuffer.isView(data)) instance = new Instance(new WebAssembly.Module(data));
      else if (instance) return port.postMessage(instance.run(data));
      port.postMessage({ wait: Infinity, messages: [] });
    } catch (error) {
      port.postMessage({ failure: error instanceof Error ? error.message : String(error) });
    }
  };
}
