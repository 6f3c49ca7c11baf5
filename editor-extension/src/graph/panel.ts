// The panel beside the editor. It relays between the cursor, the server and the page.

import * as vscode from "vscode";

import { IR_DOCUMENTS } from "../documents";
import type { Server } from "../server";
import { GRAPH, type Message, type Request, type View } from "./protocol";

/** A burst of keystrokes or cursor moves is answered once. */
const CURSOR_DELAY_MS = 30;
const EDIT_DELAY_MS = 200;

/** Why the graph is asked for. An update keeps the function, the selection and the viewport. */
type Cause = { type: "cursor" | "update" } | { type: "select"; access: number | null };

export class GraphPanel {
  isOpen = true;
  private readonly panel: vscode.WebviewPanel;
  private readonly subscriptions: vscode.Disposable;
  private view: View = "blocks";
  /** The id of the picture that the page has. */
  private known?: string;
  /** The offsets of the function on show and of the selected access. They move with the edits. */
  private shown?: number;
  private selected?: number;
  /** Where the last edit or click in the graph left the cursor. That is no move to follow. */
  private settled?: number;
  private pending?: Cause;
  private timer?: NodeJS.Timeout;
  private isBusy = false;

  constructor(
    private readonly server: Server,
    private editor: vscode.TextEditor,
    html: string,
  ) {
    this.panel = vscode.window.createWebviewPanel(
      "memssa.graph",
      "MemorySSA graph",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true },
    );
    this.subscriptions = vscode.Disposable.from(
      this.panel.webview.onDidReceiveMessage(this.answer.bind(this)),
      this.panel.onDidDispose(this.dispose.bind(this)),
      this.panel.onDidChangeViewState(() => {
        this.schedule(this.pending, 0);
      }),
      vscode.window.onDidChangeActiveTextEditor(this.follow.bind(this)),
      vscode.window.onDidChangeTextEditorSelection(this.cursorMoved.bind(this)),
      vscode.workspace.onDidChangeTextDocument(this.edited.bind(this)),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("memssa")) this.schedule({ type: "update" }, EDIT_DELAY_MS);
      }),
    );
    this.panel.webview.html = html;
  }

  reveal(editor: vscode.TextEditor): void {
    this.panel.reveal(undefined, true);
    this.follow(editor);
    this.schedule({ type: "cursor" }, 0);
  }

  dispose(): void {
    this.isOpen = false;
    clearTimeout(this.timer);
    this.subscriptions.dispose();
    this.panel.dispose();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!editor || editor === this.editor) return;
    if (!vscode.languages.match(IR_DOCUMENTS, editor.document)) return;
    if (editor.document !== this.editor.document) {
      this.shown = this.selected = this.settled = undefined;
    }
    this.editor = editor;
    this.schedule({ type: "cursor" }, 0);
  }

  private cursorMoved({ textEditor }: vscode.TextEditorSelectionChangeEvent): void {
    if (textEditor !== this.editor) return;
    if (textEditor.document.offsetAt(textEditor.selection.active) === this.settled) return;
    this.settled = undefined;
    this.schedule({ type: "cursor" }, CURSOR_DELAY_MS);
  }

  private edited({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (document !== this.editor.document || contentChanges.length === 0) return;
    for (const change of contentChanges) {
      this.shown = shift(this.shown, change);
      this.selected = shift(this.selected, change);
      this.settled = change.rangeOffset + change.text.length;
    }
    this.schedule({ type: "update" }, EDIT_DELAY_MS);
  }

  private async answer(request: Request | { type: "ready" }): Promise<void> {
    switch (request.type) {
      case "ready":
        this.known = undefined;
        this.schedule({ type: "cursor" }, 0);
        break;
      case "view":
        this.view = request.view;
        this.schedule({ type: "update" }, 0);
        break;
      case "select":
        this.schedule(request, 0);
        break;
      case "reveal":
        await this.moveCursor(new vscode.Position(Math.max(request.line, 0), 0));
        this.schedule({ type: "cursor" }, 0);
        break;
      case "export":
        await this.save(request.svg);
        break;
    }
  }

  private schedule(cause: Cause | undefined, delay: number): void {
    // A cursor's move that still waits, as it does in a hidden panel, brings the update along.
    if (cause?.type !== "update" || this.pending?.type !== "cursor") this.pending = cause;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.drain(), delay);
  }

  /** One request at a time, so that slow layouts never pile up in the server. */
  private async drain(): Promise<void> {
    const cause = this.pending;
    if (!cause || this.isBusy || !this.isOpen || !this.panel.visible) return;
    [this.pending, this.isBusy] = [undefined, true];
    await this.refresh(cause).catch((error: unknown) => {
      this.post({ type: "notice", text: error instanceof Error ? error.message : String(error) });
    });
    this.isBusy = false;
    this.schedule(this.pending, 0);
  }

  private async refresh(cause: Cause): Promise<void> {
    const { document, selection } = this.editor;
    const { version } = document;
    const view = this.view;
    const at = (offset?: number) => (offset === undefined ? [] : [document.positionAt(offset)]);
    const kept = cause.type === "select" ? [] : at(this.selected);
    const cursors = cause.type === "cursor" ? [selection.active] : [];
    const [position = selection.active] = [...cursors, ...at(this.selected), ...at(this.shown)];
    const graph = await this.server.request(GRAPH, {
      textDocument: { uri: document.uri.toString() },
      position: plain(position),
      view,
      access: cause.type === "select" ? (cause.access ?? undefined) : undefined,
      select: [...cursors, ...kept].map(plain),
      known: this.known,
    });
    // The answer's places are of another text, and what changed it has asked again.
    if (document !== this.editor.document || document.version !== version) return;
    if (!graph) {
      // A cursor between functions leaves the last one on show.
      const isKept = cause.type === "cursor" && this.shown !== undefined;
      if (!isKept) this.post({ type: "notice", text: "Put the cursor in a function to draw it." });
      return;
    }
    const place =
      graph.selected && new vscode.Position(graph.selected.line, graph.selected.character);
    this.known = graph.id;
    this.shown = document.offsetAt(document.lineAt(graph.line).range.end);
    this.selected = place ? document.offsetAt(place) : undefined;
    if (place && cause.type === "select") await this.moveCursor(place);
    const cursor = this.editor.selection.active.line;
    this.post({
      type: "graph",
      graph,
      view,
      cursor,
      follow: cause.type === "cursor" || (cause.type === "select" && place !== null),
    });
  }

  /** The focus stays in the graph, so that its keys go on working. */
  private async moveCursor(position: vscode.Position): Promise<void> {
    const { document, viewColumn } = this.editor;
    this.settled = document.offsetAt(position);
    if (!vscode.window.visibleTextEditors.includes(this.editor)) {
      const beside = viewColumn ?? vscode.ViewColumn.One;
      this.editor = await vscode.window.showTextDocument(document, beside, true);
    }
    this.editor.selection = new vscode.Selection(position, position);
    this.editor.revealRange(
      this.editor.selection,
      vscode.TextEditorRevealType.InCenterIfOutsideViewport,
    );
  }

  private async save(svg: string): Promise<void> {
    const { uri } = this.editor.document;
    const beside = uri.with({ path: `${uri.path.replace(/\.ll$/, "")}.svg` });
    const target = await vscode.window.showSaveDialog({
      defaultUri: uri.scheme === "file" ? beside : undefined,
      filters: { SVG: ["svg"] },
    });
    if (!target) return;
    await vscode.workspace.fs
      .writeFile(target, Buffer.from(svg))
      .then(undefined, (error: unknown) =>
        vscode.window.showErrorMessage(`The graph was not saved. ${String(error)}`),
      );
  }

  private post(message: Message): void {
    if (this.isOpen) void this.panel.webview.postMessage(message);
  }
}

/** Where an offset is after a change, unless the change removed it. */
function shift(
  offset: number | undefined,
  { rangeOffset, rangeLength, text }: vscode.TextDocumentContentChangeEvent,
): number | undefined {
  if (offset === undefined) return undefined;
  if (offset >= rangeOffset + rangeLength) return offset + text.length - rangeLength;
  return offset <= rangeOffset ? offset : undefined;
}

function plain({ line, character }: vscode.Position): { line: number; character: number } {
  return { line, character };
}
