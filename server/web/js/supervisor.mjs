// Keeps the server in a worker, and replaces that when it panics or takes too long.
//
// The worker gets one order at a time, so a failure has one culprit. A request gets an error. A
// text that cannot even be opened, or checked, is left alone until it is edited. The client sees
// one server throughout.

/** @import { InitializeParams } from "vscode-languageserver-protocol" */
/** @import { Message, Report, Spawn, Thread } from "./types" */
import { Session } from "./session.mjs";

const TIME_LIMIT_MS = 20_000;
const REQUEST_CANCELLED = -32800;
const REQUEST_FAILED = -32803;
const WARNING = 2;

/** @typedef {{ message?: Message, isReplay?: boolean }} Job */

export class Supervisor {
  #session = new Session();
  /** @type {Job[]} */
  #queue = [];
  /** @type {Job | "start" | undefined} What the worker is doing. */
  #running;
  /** @type {Thread | undefined} */
  #thread;
  /** @type {ReturnType<typeof setTimeout> | undefined} Ends the running job, or else the rest. */
  #timer;
  /** When there is background work, by `performance.now()`. */
  #alarm = Infinity;
  /** Background work has failed, and would fail again on the same text. */
  #isBackgroundOff = false;
  /** @type {Set<string>} Documents that the worker failed to open or to edit. */
  #withheld = new Set();
  /** @type {Set<Message["id"]>} Requests that the worker has, and has not answered. */
  #unanswered = new Set();
  /** @type {Map<Message["id"], Message["id"]>} The worker's own requests, by the id that the client sees. */
  #questions = new Map();
  #questionCount = 0;
  /** @type {string | undefined} Why there will be no worker again. */
  #end;
  #options;

  /**
   * @param {object} options
   * @param {Uint8Array} options.wasm
   * @param {Spawn} options.spawn
   * @param {(message: Message) => void} options.onMessage
   * @param {number} [options.timeLimit] Of one request, in milliseconds.
   */
  constructor(options) {
    this.#options = options;
    this.#start();
  }

  /** @param {Message} message */
  send(message) {
    if (message.method === "exit") return this.dispose();
    if (message.method === "$/cancelRequest") {
      const { id } = /** @type {Message} */ (message.params);
      const at = this.#queue.findIndex((job) => !job.isReplay && idOfRequest(job.message) === id);
      if (at >= 0) {
        this.#queue.splice(at, 1);
        return this.#refuse(id, REQUEST_CANCELLED, "Cancelled");
      }
    }
    this.#queue.push({ message });
    this.#advance();
  }

  /** @param {string} reason */
  dispose(reason = "The server has stopped.") {
    this.#end = reason;
    this.#stop();
    this.#advance();
  }

  #start() {
    const thread = this.#options.spawn((report) => {
      if (thread === this.#thread) this.#finish(report);
    });
    this.#thread = thread;
    this.#running = "start";
    thread.postMessage(this.#options.wasm);
  }

  #stop() {
    clearTimeout(this.#timer);
    void this.#thread?.terminate();
    this.#thread = this.#running = undefined;
    this.#questions.clear();
  }

  /** Gives an idle worker its next job. Messages go before background work. */
  #advance() {
    while (!this.#running) {
      clearTimeout(this.#timer);
      const job = this.#queue.shift();
      if (!job) break;
      if (this.#end === undefined) this.#run(job);
      else if (!job.isReplay) this.#refuse(idOfRequest(job.message), REQUEST_FAILED, this.#end);
    }
    if (this.#running || !this.#thread || this.#isBackgroundOff || this.#alarm === Infinity) return;
    this.#timer = setTimeout(() => this.#run({}), Math.max(0, this.#alarm - performance.now()));
  }

  /** @param {Job} job */
  #run(job) {
    const message = job.isReplay || !job.message ? job.message : this.#admit(job.message);
    if (job.message && !message) return;
    this.#running = job;
    const limit = this.#options.timeLimit ?? TIME_LIMIT_MS;
    const failure = `it took more than ${limit / 1000} seconds`;
    this.#timer = setTimeout(() => this.#finish({ failure }), limit);
    this.#thread?.postMessage({ message });
  }

  /**
   * Notes a message of the client.
   *
   * @param {Message} message
   * @returns {Message | undefined} What the worker gets for it.
   */
  #admit(message) {
    if (message.method === undefined) {
      const id = this.#questions.get(message.id);
      return this.#questions.delete(message.id) ? { ...message, id } : undefined;
    }
    if (message.method === "initialize") message = withoutProgress(message);
    this.#session.record(message);
    if (message.id !== undefined) this.#unanswered.add(message.id);
    const uri = changedUri(message);
    if (uri === undefined) return message;
    this.#isBackgroundOff = false;
    return this.#withheld.delete(uri) ? (this.#session.reopen(uri)[0] ?? message) : message;
  }

  /** @param {Report} report */
  #finish(report) {
    const job = this.#running;
    this.#running = undefined;
    if ("failure" in report) {
      if (job === "start") return this.dispose(`The server did not start: ${report.failure}.`);
      this.#recover(job ?? {}, report.failure);
    } else {
      this.#alarm = performance.now() + report.wait;
      // The client has had its answer to a request that is replayed.
      const replayed = typeof job === "object" && job.isReplay ? job.message?.id : undefined;
      for (const message of report.messages) {
        if (message.method !== undefined || message.id !== replayed) this.#forward(message);
      }
    }
    this.#advance();
  }

  /** @param {Message} message */
  #forward(message) {
    if (message.method === undefined) {
      this.#unanswered.delete(message.id);
    } else if (message.id !== undefined) {
      // Each worker counts from the same number, and must not get its predecessor's answers.
      this.#questions.set(++this.#questionCount, message.id);
      message.id = this.#questionCount;
    }
    this.#options.onMessage(message);
  }

  /**
   * @param {Job} culprit
   * @param {string} cause
   */
  #recover({ message }, cause) {
    const uri = message && changedUri(message);
    if (uri !== undefined) this.#withheld.add(uri);
    if (!message) this.#isBackgroundOff = true;
    if (message && this.#session.setsUp(message)) {
      this.dispose(`The server did not start: ${cause}.`);
    } else {
      this.#stop();
      const replay = this.#session
        .replay(this.#withheld)
        .map((it) => ({ message: it, isReplay: true }));
      this.#queue = [...replay, ...this.#queue.filter((job) => !job.isReplay)];
      this.#start();
    }

    const lost = [...this.#unanswered];
    this.#unanswered.clear();
    for (const id of lost) this.#refuse(id, REQUEST_FAILED, `memssa gave up on this: ${cause}.`);
    if (idOfRequest(message) !== undefined) return;
    const text = `memssa gave up on ${uri ?? "its diagnostics"} until the next edit: ${cause}.`;
    const params = { type: WARNING, message: text };
    this.#options.onMessage({ jsonrpc: "2.0", method: "window/showMessage", params });
  }

  /** @type {(id: Message["id"], code: number, message: string) => void} */
  #refuse(id, code, message) {
    if (id !== undefined) this.#options.onMessage({ jsonrpc: "2.0", id, error: { code, message } });
  }
}

/**
 * A worker that is replaced would leave its progress bars on show.
 *
 * @param {Message} initialize
 */
function withoutProgress(initialize) {
  const params = /** @type {InitializeParams} */ (initialize.params);
  const window = { ...params.capabilities.window, workDoneProgress: false };
  return { ...initialize, params: { ...params, capabilities: { ...params.capabilities, window } } };
}

/** @param {Message | undefined} message */
function idOfRequest(message) {
  return message?.method === undefined ? undefined : message.id;
}

/**
 * The document that a message opens, edits or closes.
 *
 * @param {Message} message
 */
function changedUri({ method, params }) {
  if (!/^textDocument\/did(Open|Change|Close)$/.test(method ?? "")) return undefined;
  return /** @type {{ textDocument: { uri: string } }} */ (params).textDocument.uri;
}
