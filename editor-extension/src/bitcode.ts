// Bitcode opens as a read-only view of its text, which the server gets from `llvm-dis`.

import * as vscode from "vscode";

import { command } from "./command";
import { VIEW_SCHEME } from "./documents";
import { DISASSEMBLE } from "./requests";
import type { Server } from "./server";

const PATH_SETTING = "memssa.llvmDis.path";
/** A view is named after its file. This ending gives it the language of IR. */
const SUFFIX = ".ll";

export function registerBitcode(server: Server): vscode.Disposable[] {
  const views = new Views(server);
  return [
    vscode.Disposable.from(views),
    vscode.workspace.registerTextDocumentContentProvider(VIEW_SCHEME, views),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      views.forget(uri);
    }),
    command("openBitcode", async (given?: vscode.Uri) => {
      const file = given ?? (await vscode.window.showOpenDialog({ title: "Open Bitcode" }))?.[0];
      if (file) await views.show(file);
    }),
    // Only a custom editor can take over a binary file. Ours hands it on, and closes.
    vscode.window.registerCustomEditorProvider("memssa.bitcode", {
      openCustomDocument: (uri: vscode.Uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel) {
        void vscode.commands.executeCommand("memssa.openBitcode", uri).then(() => {
          panel.dispose();
        });
      },
    }),
  ];
}

class Views implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly watchers = new Map<string, vscode.Disposable>();
  /** Fetched before a view opens, since VS Code would bury a failure in words of its own. */
  private readonly fetched = new Map<string, string>();

  constructor(private readonly server: Server) {}

  async show(file: vscode.Uri): Promise<void> {
    const view = file.with({ scheme: VIEW_SCHEME, path: file.path + SUFFIX });
    this.fetched.set(view.toString(), await this.disassemble(file));
    try {
      await vscode.window.showTextDocument(view, { preview: false });
    } finally {
      this.fetched.delete(view.toString());
    }
  }

  async provideTextDocumentContent(view: vscode.Uri): Promise<string> {
    const file = view.with({ scheme: "file", path: view.path.slice(0, -SUFFIX.length) });
    if (!this.watchers.has(view.toString())) {
      this.watchers.set(view.toString(), this.watch(file, view));
    }
    return this.fetched.get(view.toString()) ?? this.disassemble(file);
  }

  forget(view: vscode.Uri): void {
    this.watchers.get(view.toString())?.dispose();
    this.watchers.delete(view.toString());
  }

  dispose(): void {
    vscode.Disposable.from(this.changes, ...this.watchers.values()).dispose();
  }

  private disassemble(file: vscode.Uri): Promise<string> {
    const chosen = vscode.workspace.getConfiguration().get<string>(PATH_SETTING, "");
    const llvmDis = chosen === "" ? undefined : chosen;
    return this.server.request(DISASSEMBLE, { uri: file.toString(), llvmDis });
  }

  /** Compilers replace their output rather than change it, so the folder is watched. */
  private watch(file: vscode.Uri, view: vscode.Uri): vscode.Disposable {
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
