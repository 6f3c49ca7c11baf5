// Read-only views of IR that is made from a file, and made again when that file changes.
//
// They are a file system, since VS Code brings no other kind of document back after a reload.

import * as vscode from "vscode";

export interface ViewSource {
  scheme: string;
  /** The file that a view is made from. */
  file: (view: vscode.Uri) => vscode.Uri;
  read: (view: vscode.Uri) => Promise<string>;
}

export class Views implements vscode.FileSystemProvider {
  private readonly changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changes.event;
  /** Read before a view opens, since VS Code would bury a failure in words of its own. */
  private readonly fetched = new Map<string, string>();
  private readonly registration: vscode.Disposable;

  constructor(private readonly source: ViewSource) {
    this.registration = vscode.workspace.registerFileSystemProvider(source.scheme, this, {
      isCaseSensitive: true,
      isReadonly: new vscode.MarkdownString("This IR is a read-only view of another file."),
    });
  }

  /** Opens the view with the file's present contents. `line` finds the cursor's line in them. */
  async show(view: vscode.Uri, line?: (text: string) => number): Promise<void> {
    const text = await this.source.read(view);
    this.fetched.set(view.toString(), text);
    try {
      this.announce(view);
      const start = line && new vscode.Position(line(text), 0);
      const selection = start && new vscode.Range(start, start);
      // `showTextDocument` would refuse a text over 50 MB, and keep a closed view alive.
      await vscode.commands.executeCommand("vscode.open", view, { preview: false, selection });
    } finally {
      this.fetched.delete(view.toString());
    }
  }

  /** The size of a view is not known until it is made. */
  async stat(view: vscode.Uri): Promise<vscode.FileStat> {
    const { ctime, mtime } = await vscode.workspace.fs.stat(this.source.file(view));
    return { type: vscode.FileType.File, ctime, mtime, size: 0 };
  }

  async readFile(view: vscode.Uri): Promise<Uint8Array> {
    return Buffer.from(this.fetched.get(view.toString()) ?? (await this.source.read(view)));
  }

  /** Compilers replace their output rather than change it, so the folder is watched. */
  watch(view: vscode.Uri): vscode.Disposable {
    const file = this.source.file(view);
    const folder = new vscode.RelativePattern(vscode.Uri.joinPath(file, ".."), "*");
    const watcher = vscode.workspace.createFileSystemWatcher(folder);
    const refresh = (changed: vscode.Uri) => {
      if (changed.toString() === file.toString()) this.announce(view);
    };
    watcher.onDidChange(refresh);
    watcher.onDidCreate(refresh);
    return watcher;
  }

  readDirectory = (): [] => [];
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;

  dispose(): void {
    this.registration.dispose();
    this.changes.dispose();
  }

  private announce(uri: vscode.Uri): void {
    this.changes.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
