// The language client, joined to the server in its worker.

import { LSPClient, languageServerExtensions } from "@codemirror/lsp-client";
import type { EditorView } from "@codemirror/view";
import DOMPurify from "dompurify";
import type * as lsp from "vscode-languageserver-protocol";

import { browserThread } from "../../server/web/js/browser-thread.mjs";
import { Supervisor } from "../../server/web/js/supervisor.mjs";
import type { Message } from "../../server/web/js/types";
import { say } from "./page";

/** Of whichever text is in the editor. */
export const URI = "memssa:/input.ll";

/** The supervisor answers every request, and has the limit. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

export const client = new LSPClient({
  timeout: NO_TIMEOUT_MS,
  // The server escapes what it quotes. Should that ever fail, a hover still links only into the text.
  sanitizeHTML: (html) =>
    DOMPurify.sanitize(html, { ALLOWED_URI_REGEXP: /^memssa:/, FORBID_TAGS: ["img", "style"] }),
  notificationHandlers: {
    "window/showMessage": (_, { message }: lsp.ShowMessageParams) => {
      say(message, "error");
      return true;
    },
  },
  extensions: [
    ...languageServerExtensions(),
    { clientCapabilities: { textDocument: { codeAction: { disabledSupport: true } } } },
  ],
});

export async function connect(): Promise<void> {
  const response = await fetch("memssa.wasm");
  if (!response.ok) throw new Error(`memssa.wasm did not load: status ${response.status}.`);
  const handlers = new Set<(message: string) => void>();
  const server = new Supervisor({
    wasm: new Uint8Array(await response.arrayBuffer()),
    spawn: browserThread("worker.js"),
    onMessage(message) {
      for (const handler of handlers) handler(JSON.stringify(message));
    },
  });
  client.connect({
    send: (message) => {
      server.send(JSON.parse(message) as Message);
    },
    subscribe: (handler) => handlers.add(handler),
    unsubscribe: (handler) => handlers.delete(handler),
  });
  await client.initializing;
}

/** Asks about the text as it is now. `undefined` if that has changed when the answer comes. */
export async function ask<Result>(
  view: EditorView,
  method: string,
  params: object,
): Promise<Result | null | undefined> {
  const { doc } = view.state;
  client.sync();
  const result = await client.request<object, Result | null>(method, {
    textDocument: { uri: URI },
    ...params,
  });
  return view.state.doc === doc ? result : undefined;
}

export function toPosition(view: EditorView, offset: number): lsp.Position {
  const line = view.state.doc.lineAt(offset);
  return { line: line.number - 1, character: offset - line.from };
}

/** A position from a link may lie anywhere, so this keeps it within the text. */
export function toOffset(view: EditorView, { line, character }: lsp.Position): number {
  const { doc } = view.state;
  const { from, to } = doc.line(Math.max(1, Math.min(line + 1, doc.lines)));
  return Math.min(from + character, to);
}
