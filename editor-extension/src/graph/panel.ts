// The panel beside the editor. It relays between the cursor, the server and the page.

import * as vscode from "vscode";

import { IR_DOCUMENTS } from "../documents";
import type { Server } from "../server";
import { GRAPH, type Message, type Request, type View } from "./protocol";

/** A burst of keystrokes or cursor moves is answered once. */
const CURSOR_DELAY_MS = 30;
const EDIT_DELAY_MS = 200;

/** Why the graph is asked for. */
type Cause = { type: "cursor" | "edit" } | { type: "select"; access: number };

export class GraphPanel {
  isOpen = true;
  private readonly panel: vscode.WebviewPanel;
  private readonly subscriptions: vscode.Disposable;
  private view: View = "blocks";
  /** The id of the picture that the page has. */
  private known?: string;
  /** The offset of the selected access. It moves with the edits. */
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
    if (editor.document !== this.editor.document) this.selected = this.settled = undefined;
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
    for (const { rangeOffset, rangeLength, text } of contentChanges) {
      if (this.selected !== undefined && this.selected >= rangeOffset + rangeLength) {
        this.selected += text.length - rangeLength;
      } else if (this.selected !== undefined && this.selected > rangeOffset) {
        this.selected = undefined;
      }
      this.settled = rangeOffset + text.length;
    }
    this.schedule({ type: "edit" }, EDIT_DELAY_MS);
  }

  private async answer(request: Request | { type: "ready" }): Promise<void> {
    switch (request.type) {
      case "ready":
        this.known = undefined;
        this.schedule({ type: "cursor" }, 0);
        break;
      case "view":
        this.view = request.view;
        this.schedule({ type: "edit" }, 0);
        break;
      case "select":
        if (request.access === null) this.selected = undefined;
        this.schedule(
          request.access === null ? { type: "edit" } : { type: "select", access: request.access },
          0,
        );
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
    this.pending = cause;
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
    const kept = this.selected === undefined ? [] : [document.positionAt(this.selected)];
    const plain = ({ line, character }: vscode.Position) => ({ line, character });
    const graph = await this.server.request(GRAPH, {
      textDocument: { uri: document.uri.toString() },
      position: plain((cause.type === "cursor" ? undefined : kept[0]) ?? selection.active),
      view,
      access: cause.type === "select" ? cause.access : undefined,
      select: (cause.type === "cursor" ? [selection.active, ...kept] : kept).map(plain),
      known: this.known,
    });
    // The answer's places are of another text, and what changed it has asked again.
    if (document !== this.editor.document || document.version !== version) return;
    if (!graph) {
      if (!this.known) this.post({ type: "notice", text: "Put the cursor in a function." });
      return;
    }
    const place =
      graph.selected && new vscode.Position(graph.selected.line, graph.selected.character);
    this.known = graph.id;
    this.selected = place ? document.offsetAt(place) : undefined;
    if (place && cause.type === "select") await this.moveCursor(place);
    const cursor = this.editor.selection.active.line;
    this.post({ type: "graph", graph, view, cursor, follow: cause.type !== "edit" });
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
