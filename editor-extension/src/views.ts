// Read-only views of IR that is made from a file, and made again when that file changes.

import * as vscode from "vscode";

export interface ViewSource {
  scheme: string;
  /** The file that a view is made from. */
  file: (view: vscode.Uri) => vscode.Uri;
  read: (view: vscode.Uri) => Promise<string>;
}

export class Views implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly watchers = new Map<string, vscode.Disposable>();
  /** Read before a view opens, since VS Code would bury a failure in words of its own. */
  private readonly fetched = new Map<string, string>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly source: ViewSource) {
    this.subscriptions = vscode.Disposable.from(
      this.changes,
      vscode.workspace.registerTextDocumentContentProvider(source.scheme, this),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.watchers.get(uri.toString())?.dispose();
        this.watchers.delete(uri.toString());
      }),
    );
  }

  /** Opens the view with the file's present contents. `line` finds the cursor's line in them. */
  async show(view: vscode.Uri, line?: (text: string) => number): Promise<void> {
    const text = await this.source.read(view);
    this.fetched.set(view.toString(), text);
    try {
      await this.refresh(view, text);
      const start = line && new vscode.Position(line(text), 0);
      const selection = start && new vscode.Range(start, start);
      // `showTextDocument` would refuse a text over 50 MB, and keep a closed view alive.
      await vscode.commands.executeCommand("vscode.open", view, { preview: false, selection });
    } finally {
      this.fetched.delete(view.toString());
    }
  }

  async provideTextDocumentContent(view: vscode.Uri): Promise<string> {
    if (!this.watchers.has(view.toString())) this.watchers.set(view.toString(), this.watch(view));
    return this.fetched.get(view.toString()) ?? this.source.read(view);
  }

  dispose(): void {
    vscode.Disposable.from(this.subscriptions, ...this.watchers.values()).dispose();
  }

  /** VS Code does not ask again for the text of a view that it still holds. */
  private async refresh(view: vscode.Uri, text: string): Promise<void> {
    const isView = ({ uri }: vscode.TextDocument) => uri.toString() === view.toString();
    const held = vscode.workspace.textDocuments.find(isView);
    // VS Code normalizes line endings, and announces no change if nothing else differs.
    const words = (it: string) => it.replaceAll(/\s+/g, " ").trim();
    if (!held || words(held.getText()) === words(text)) return;
    await new Promise<void>((resolve) => {
      const listener = vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (!isView(document)) return;
        listener.dispose();
        resolve();
      });
      this.changes.fire(view);
    });
  }

  /** Compilers replace their output rather than change it, so the folder is watched. */
  private watch(view: vscode.Uri): vscode.Disposable {
    const file = this.source.file(view);
    const folder = new vscode.RelativePattern(vscode.Uri.joinPath(file, ".."), "*");
    const watcher = vscode.workspace.createFileSystemWatcher(folder);
    const refresh = (changed: vscode.Uri) => {
      if (changed.toString() === file.toString()) this.changes.fire(view);
    };
    watcher.onDidChange(refresh);
    watcher.onDidCreate(refresh);
    return watcher;
  }
}
