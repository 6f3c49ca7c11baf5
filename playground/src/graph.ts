// The graph beside the editor. It relays between the cursor, the server and the page in the frame.

import type { ViewUpdate } from "@codemirror/view";
import type * as lsp from "vscode-languageserver-protocol";

import type { Graph, Letter, Message, View } from "../../server/graph/src/page/types";
import { ask, toOffset, toPosition } from "./client";
import { moveCursor, view as editor } from "./editor";
import { download, find, messageOf } from "./page";

const CURSOR_DELAY_MS = 30;
const EDIT_DELAY_MS = 200;

type Answer = Graph & { id: string; selected: lsp.Position | null };

/** Why the graph is asked for. An update keeps the selection and the viewport. */
type Cause = { type: "cursor" | "update" } | { type: "select"; access: number | null };

export class GraphFrame {
  view: View = "blocks";
  /** The offsets of the selected access, and of the function on show. */
  selected?: number;
  private shown?: number;
  /** The id of the picture that the page has. */
  private known?: string;
  /** Names the answer on show. An edit clears it, since it may renumber the accesses. */
  private stamp?: string;
  private ticket = 0;
  /** Counts the requests. Only the last one's answer is shown. */
  private asked = 0;
  private timer?: number;
  private isMovingCursor = false;
  private readonly frame = find("#graph", HTMLIFrameElement);

  constructor() {
    addEventListener("message", ({ source, data }: MessageEvent<Letter>) => {
      if (source === this.frame.contentWindow) this.answer(data);
    });
    this.frame.src = "graph.html";
  }

  /** For a new text. */
  reset(view: View): void {
    this.view = view;
    this.selected = this.shown = this.stamp = undefined;
    this.schedule({ type: "cursor" }, 0);
  }

  follow({ docChanged, selectionSet, changes }: ViewUpdate): void {
    if (docChanged) {
      this.stamp = undefined;
      this.selected &&= changes.mapPos(this.selected, 1);
      this.shown &&= changes.mapPos(this.shown);
      this.schedule({ type: "update" }, EDIT_DELAY_MS);
    } else if (selectionSet && !this.isMovingCursor) {
      this.schedule({ type: "cursor" }, CURSOR_DELAY_MS);
    }
  }

  private answer(letter: Letter): void {
    if (letter.type === "export") {
      download(letter.name, letter.svg);
      return;
    }
    this.ticket = letter.ticket;
    const isFresh = this.stamp !== undefined && letter.stamp === this.stamp;
    if (letter.type === "ready") this.known = undefined;
    if (letter.type === "view") this.view = letter.view;
    if (letter.type === "reveal" && isFresh)
      moveCursor(toOffset(editor, { line: letter.line, character: 0 }));
    if (letter.type === "select" && isFresh) this.schedule(letter, 0);
    else
      this.schedule({ type: ["ready", "reveal"].includes(letter.type) ? "cursor" : "update" }, 0);
  }

  private schedule(cause: Cause, delay: number): void {
    const request = ++this.asked;
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => {
      this.refresh(cause, request).catch((error: unknown) => {
        if (request === this.asked) this.showNothing(messageOf(error));
      });
    }, delay);
  }

  private async refresh(cause: Cause, request: number): Promise<void> {
    this.post({ type: "busy" });
    const graph = await this.fetch(cause);
    if (request !== this.asked) return;
    if (!graph) {
      this.showNothing("Put the cursor in a function to draw it.");
      return;
    }
    this.known = graph.id;
    this.shown = toOffset(editor, { line: graph.line, character: Infinity });
    this.selected = graph.selected ? toOffset(editor, graph.selected) : undefined;
    const choice = cause.type === "select" ? this.selected : undefined;
    if (choice !== undefined) {
      this.isMovingCursor = true;
      moveCursor(choice);
      this.isMovingCursor = false;
    }
    const follow = cause.type === "cursor" || choice !== undefined;
    const cursor = toPosition(editor, editor.state.selection.main.head).line;
    this.stamp = String(request);
    this.post({
      type: "graph",
      graph,
      manner: { view: this.view, follow, cursor },
      stamp: this.stamp,
    });
  }

  /** The function at the cursor. A cursor between functions leaves the last one on show. */
  private async fetch(cause: Cause): Promise<Answer | undefined> {
    const cursor = editor.state.selection.main.head;
    const positions = (offsets: (number | undefined)[]) =>
      offsets.flatMap((offset) => (offset === undefined ? [] : [toPosition(editor, offset)]));
    const select = { cursor: [cursor, this.selected], update: [this.selected], select: [] }[
      cause.type
    ];
    const params = {
      view: this.view,
      access: cause.type === "select" ? cause.access : undefined,
      select: positions(select),
      known: this.known,
    };
    for (const position of positions(
      cause.type === "select" ? [this.shown] : [cursor, this.shown],
    )) {
      const graph = await ask<Answer>(editor, "memssa/graph", { ...params, position });
      if (graph !== null) return graph;
    }
    return undefined;
  }

  private showNothing(text: string): void {
    this.known = this.selected = this.shown = this.stamp = undefined;
    this.post({ type: "empty", text });
  }

  private post(news: Partial<Message>): void {
    const message = { ...news, ticket: this.ticket, file: "", memento: { view: this.view } };
    this.frame.contentWindow?.postMessage(message, "*");
  }
}
