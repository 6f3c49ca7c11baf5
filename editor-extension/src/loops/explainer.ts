// When a source is compiled: on request, and on save if the user has asked for that too.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

import { compile, plain } from "../compile";
import { baseName } from "../documents";
import type { Server } from "../server";
import { Display } from "./display";
import { findings } from "./marks";
import type { Report } from "./report";

const STATUS_MS = 10_000;

/** A file that the user has asked about. */
interface Source {
  /** Where its IR is kept. */
  ir: string;
  running?: AbortController;
}

export class Explainer {
  private readonly display = new Display();
  private readonly sources = new Map<string, Source>();
  private readonly subscriptions = vscode.Disposable.from(
    this.display,
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.invalidate(document.uri);
    }),
    vscode.workspace.onDidOpenTextDocument(({ uri }) => {
      this.display.forgetIfChanged(uri);
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => void this.rerun(uri)),
  );

  constructor(private readonly server: Server) {}

  async explain(document: vscode.TextDocument): Promise<void> {
    const { uri } = document;
    if (document.isDirty && !(await document.save())) return;
    try {
      const count = await this.run(uri, vscode.ProgressLocation.Notification);
      if (count === 0) void vscode.window.showInformationMessage(summary(uri, count));
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      void vscode.window.showErrorMessage(plain(message), "Show Log").then((choice) => {
        if (choice) this.server.log.show();
      });
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
    for (const { ir, running } of this.sources.values()) {
      running?.abort();
      fs.rmSync(path.dirname(ir), { recursive: true, force: true, maxRetries: 3 });
    }
  }

  private invalidate(file: vscode.Uri): void {
    this.sources.get(file.toString())?.running?.abort();
    this.display.forget(file);
  }

  /** Half-written code often fails to compile, so this never interrupts the user. */
  private async rerun(uri: vscode.Uri): Promise<void> {
    const isWanted = vscode.workspace.getConfiguration("memssa", uri).get<boolean>("loops.onSave");
    if (!isWanted || !this.sources.has(uri.toString())) return;
    await this.run(uri, vscode.ProgressLocation.Window).catch((error: unknown) => {
      this.server.log.error(String(error));
      vscode.window.setStatusBarMessage(
        "memssa: the loops were not explained; see the log",
        STATUS_MS,
      );
    });
  }

  /** Returns the number of marks, or `undefined` if it was cancelled. */
  private async run(
    uri: vscode.Uri,
    location: vscode.ProgressLocation,
  ): Promise<number | undefined> {
    this.invalidate(uri);
    const source = this.sources.get(uri.toString()) ?? newSource(uri);
    this.sources.set(uri.toString(), source);
    const running = (source.running = new AbortController());
    const title = `Compiling ${plain(baseName(uri))} to explain its loops`;
    try {
      const report = await vscode.window.withProgress(
        { location, title, cancellable: true },
        (_, token) => {
          token.onCancellationRequested(() => {
            running.abort();
          });
          const call = ["loops", uri.fsPath, "--save-ir"];
          return compile(this.server, uri, call, source.ir, running.signal);
        },
      );
      running.signal.throwIfAborted();
      const found = findings(report as Report, uri, vscode.Uri.file(source.ir));
      this.display.show(uri, found);
      vscode.window.setStatusBarMessage(summary(uri, found.marks.length), STATUS_MS);
      return found.marks.length;
    } catch (error) {
      if (running.signal.aborted) return undefined;
      throw error;
    }
  }
}

function newSource(uri: vscode.Uri): Source {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "memssa-"));
  return { ir: path.join(folder, `${baseName(uri)}.ll`) };
}

function summary(uri: vscode.Uri, count: number): string {
  const loads = count === 0 ? "no stuck load" : `${count} stuck load${count > 1 ? "s" : ""}`;
  return `memssa found ${loads} in the loops of ${plain(baseName(uri))}.`;
}
