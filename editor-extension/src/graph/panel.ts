// The panel beside the editor. It relays between the cursor, the server and the page.
//
// It shows the present text of an open file, or nothing.

import * as vscode from "vscode";

import type { Server } from "../server";
import { GRAPH, type GraphResult, type Letter, type Message, type View } from "./protocol";
import { Subject, holdsIr } from "./subject";

/** A burst of keystrokes or cursor moves is answered once. */
const CURSOR_DELAY_MS = 30;
const EDIT_DELAY_MS = 200;

/** Why the graph is asked for. An update keeps the selection and the viewport. */
type Cause =
  { type: "cursor" | "update" } | { type: "select"; access: number | null; stamp?: string };

/** A message without what all of them have. */
type News<M = Message> = M extends Message ? Omit<M, "ticket" | "file" | "memento"> : never;

export class GraphPanel {
  isOpen = true;
  private readonly subscriptions: vscode.Disposable;
  private subject?: Subject;
  /** The id of the picture that the page has. */
  private known?: string;
  /** That of the page's last request. */
  private ticket = 0;
  private pending?: Cause;
  private timer?: NodeJS.Timeout;
  /** Cancels the request that is under way. */
  private running?: vscode.CancellationTokenSource;

  constructor(
    private readonly server: Server,
    private readonly panel: vscode.WebviewPanel,
    html: string,
    private view: View,
  ) {
    this.subscriptions = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage(this.answer.bind(this)),
      panel.onDidDispose(this.stop.bind(this)),
      panel.onDidChangeViewState(() => {
        this.schedule(this.pending, 0);
      }),
      vscode.window.onDidChangeActiveTextEditor(this.follow.bind(this)),
      vscode.window.onDidChangeVisibleTextEditors(this.review.bind(this)),
      vscode.window.tabGroups.onDidChangeTabs(this.review.bind(this)),
      vscode.workspace.onDidOpenTextDocument(this.review.bind(this)),
      vscode.window.onDidChangeTextEditorSelection(this.cursorMoved.bind(this)),
      vscode.workspace.onDidChangeTextDocument(this.edited.bind(this)),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("memssa")) this.schedule({ type: "update" }, EDIT_DELAY_MS);
      }),
    );
    panel.webview.options = { enableScripts: true, localResourceRoots: [] };
    panel.webview.html = html;
  }

  reveal(editor: vscode.TextEditor): void {
    if (!this.panel.visible) this.panel.reveal(undefined, true);
    this.follow(editor);
    this.schedule({ type: "cursor" }, 0);
  }

  /** An editor of another language leaves the last file of IR on show. */
  follow(editor: vscode.TextEditor | undefined): void {
    if (!editor || editor === this.subject?.editor || !holdsIr(editor)) return;
    if (editor.document !== this.subject?.document) {
      this.turnTo(new Subject(editor));
    } else {
      this.subject.editor = editor;
      if (this.subject.hasCursorMoved()) this.schedule({ type: "cursor" }, 0);
    }
  }

  /** Leaves the tab, so that VS Code can restore it after a reload. */
  stop(): void {
    this.isOpen = false;
    clearTimeout(this.timer);
    this.running?.cancel();
    this.subscriptions.dispose();
  }

  dispose(): void {
    this.stop();
    this.panel.dispose();
  }

  /** If the file on show has gone, turns to another that is visible, or to none. */
  private review(): void {
    if (this.subject?.isOpen) return;
    const other = vscode.window.visibleTextEditors.find(holdsIr);
    if (other ?? this.subject) this.turnTo(other && new Subject(other));
  }

  private turnTo(subject: Subject | undefined): void {
    this.subject = subject;
    this.running?.cancel();
    this.panel.title = subject ? `MemorySSA: ${subject.name}` : "MemorySSA graph";
    this.showNothing("", this.ticket);
    this.schedule({ type: "cursor" }, 0);
  }

  private cursorMoved({ textEditor }: vscode.TextEditorSelectionChangeEvent): void {
    if (textEditor !== this.subject?.editor || !this.subject.hasCursorMoved()) return;
    this.schedule({ type: "cursor" }, CURSOR_DELAY_MS);
  }

  private edited({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    if (document !== this.subject?.document || contentChanges.length === 0) return;
    this.subject.edit(contentChanges);
    // Only undo and redo have a reason. They take the cursor to the change, wherever that is.
    this.schedule({ type: reason === undefined ? "update" : "cursor" }, EDIT_DELAY_MS);
  }

  private async answer(letter: Letter): Promise<void> {
    switch (letter.type) {
      case "ready":
        this.known = undefined;
        this.schedule({ type: "cursor" }, 0);
        break;
      case "view":
        this.view = letter.view;
        this.schedule({ type: "update" }, 0);
        break;
      case "select":
        this.schedule(letter, 0);
        break;
      case "reveal":
        if (letter.stamp !== undefined && letter.stamp === this.subject?.stamp) {
          await this.subject.moveCursor(new vscode.Position(Math.max(letter.line, 0), 0));
        }
        this.schedule({ type: "cursor" }, 0);
        break;
      case "export":
        await this.save(letter.svg, letter.name);
        return;
    }
    this.ticket = letter.ticket;
  }

  private schedule(cause: Cause | undefined, delay: number): void {
    // Any other cause that still waits brings the update along.
    if (cause?.type !== "update" || !this.pending) this.pending = cause;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.drain(), delay);
  }

  /** One request at a time, so that slow layouts never pile up in the server. */
  private async drain(): Promise<void> {
    const { pending, subject, ticket } = this;
    if (!pending || this.running || !this.isOpen || !this.panel.visible) return;
    this.pending = undefined;
    if (!subject) {
      this.showNothing("Open a file of LLVM IR to draw it.", ticket);
      return;
    }
    const running = (this.running = new vscode.CancellationTokenSource());
    this.post({ type: "busy" }, ticket);
    await this.refresh(subject, pending, ticket).catch((error: unknown) => {
      if (running.token.isCancellationRequested) return;
      this.showNothing(error instanceof Error ? error.message : String(error), ticket);
    });
    running.dispose();
    this.running = undefined;
    this.schedule(this.pending, 0);
  }

  private async refresh(subject: Subject, asked: Cause, ticket: number): Promise<void> {
    const isStale = asked.type === "select" && (!asked.stamp || asked.stamp !== subject.stamp);
    const cause: Cause = isStale ? { type: "update" } : asked;
    const [{ version }, view] = [subject.document, this.view];
    const graph = await this.fetch(subject, cause, view);
    // The answer's places are of another text, and what changed it has asked again.
    const isOutdated = () => subject !== this.subject || subject.document.version !== version;
    if (isOutdated()) return;
    if (!graph) {
      this.showNothing("Put the cursor in a function to draw it.", ticket);
      return;
    }
    const stamp = subject.show(graph);
    const [place] = subject.selection();
    if (place && cause.type === "select") await subject.moveCursor(place);
    if (isOutdated()) return;
    this.known = graph.id;
    const follow = cause.type === "cursor" || (cause.type === "select" && place !== undefined);
    const manner = { view, follow, cursor: subject.editor.selection.active.line };
    this.post({ type: "graph", graph, manner, stamp }, ticket);
  }

  /** The function at the cursor. A cursor between functions leaves the last one on show. */
  private async fetch(subject: Subject, cause: Cause, view: View): Promise<GraphResult | null> {
    const cursor = subject.editor.selection.active;
    const isChoice = cause.type === "select";
    const params = {
      textDocument: { uri: subject.document.uri.toString() },
      view,
      access: isChoice ? (cause.access ?? undefined) : undefined,
      select: [
        ...(cause.type === "cursor" ? [cursor] : []),
        ...(isChoice ? [] : subject.selection()),
      ].map(plain),
      known: this.known,
    };
    const positions = [...(isChoice ? [] : [cursor]), ...subject.anchor()].map(plain);
    const client = await this.server.running();
    for (const position of positions) {
      const graph = await client.sendRequest(GRAPH, { ...params, position }, this.running?.token);
      if (graph) return graph;
    }
    return null;
  }

  private async save(svg: string, name: string): Promise<void> {
    const uri = this.subject?.document.uri;
    const target = await vscode.window.showSaveDialog({
      defaultUri: uri?.scheme === "file" ? vscode.Uri.joinPath(uri, "..", name) : undefined,
      filters: { SVG: ["svg"] },
    });
    if (!target) return;
    await vscode.workspace.fs
      .writeFile(target, new TextEncoder().encode(svg))
      .then(undefined, (error: unknown) =>
        vscode.window.showErrorMessage(`The graph was not saved. ${String(error)}`),
      );
  }

  private showNothing(text: string, ticket: number): void {
    this.known = undefined;
    this.subject?.showNothing();
    this.post({ type: "empty", text }, ticket);
  }

  private post(news: News, ticket: number): void {
    const memento = { uri: this.subject?.document.uri.toString(), view: this.view };
    const message: Message = { ...news, ticket, file: this.subject?.name ?? "", memento };
    if (this.isOpen) void this.panel.webview.postMessage(message);
  }
}

function plain({ line, character }: vscode.Position): { line: number; character: number } {
  return { line, character };
}
