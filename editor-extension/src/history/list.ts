// Show History: what the passes did to a load of a source file. Each event leads into their log.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

import { command } from "../command";
import { activeSourceEditor, askForTrust, compile, plain } from "../compile";
import { baseName, withoutIcons } from "../documents";
import type { Server } from "../server";

/** What the extension reads of `memssa history --format json`. */
interface History {
  loads: {
    name: string | null;
    function: string;
    events: { pass: string; otherPasses: string[]; line: number; text: string }[];
  }[];
}

/** LLVM prints each instruction after two spaces, on which there is no hover. */
const INDENT = 2;

type Item = vscode.QuickPickItem & { line?: number };

export function registerHistoryList(server: Server): vscode.Disposable[] {
  let folder: string | undefined;

  /** `at` is a debug location in `source`, or in a file that it includes. */
  async function show(source: vscode.Uri, at: string): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      void askForTrust("Show History");
      return;
    }
    folder ??= fs.mkdtempSync(path.join(os.tmpdir(), "memssa-"));
    // VS Code would show the old text of a file that it has open, so each log has its own folder.
    const log = path.join(fs.mkdtempSync(folder + path.sep), `${baseName(source)}.passes.ll`);
    const history = await follow(server, source, at, log);
    const title = `History of ${path.basename(at)}`;
    const placeHolder = "Choose a pass to see the IR after it";
    const choice =
      history &&
      (await vscode.window.showQuickPick(items(history), {
        title,
        placeHolder,
        matchOnDetail: true,
      }));
    if (choice?.line === undefined) {
      fs.rmSync(log, { force: true });
      return;
    }
    const selection = new vscode.Range(choice.line - 1, INDENT, choice.line - 1, INDENT);
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(log), { selection });
  }

  return [
    command("showLoadHistory", (source: string, at: string) => show(vscode.Uri.parse(source), at)),
    command("showHistory", async () => {
      const { document, selection } = activeSourceEditor();
      if (document.isDirty && !(await document.save())) return;
      const { line, character } = selection.active;
      const column = Buffer.byteLength(document.lineAt(line).text.slice(0, character)) + 1;
      await show(document.uri, `${document.uri.fsPath}:${line + 1}:${column}`);
    }),
    new vscode.Disposable(() => {
      if (folder) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }),
  ];
}

/** `undefined` if the user cancels. */
async function follow(
  server: Server,
  source: vscode.Uri,
  at: string,
  log: string,
): Promise<History | undefined> {
  const running = new AbortController();
  const title = `Compiling ${plain(baseName(source))} to log its passes`;
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  const call = ["history", source.fsPath, "--at", at, "--keep-log"];
  try {
    return (await vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => {
        running.abort();
      });
      return compile(server, source, call, log, running.signal);
    })) as History;
  } catch (error) {
    if (running.signal.aborted) return undefined;
    throw new Error(plain(error instanceof Error ? error.message : String(error)), {
      cause: error,
    });
  }
}

function items({ loads }: History): Item[] {
  return loads.flatMap((load) => [
    {
      label: `${load.name ?? "a load"} in ${load.function}`,
      kind: vscode.QuickPickItemKind.Separator,
    },
    ...load.events.map(({ pass, otherPasses, text, line }) => ({
      label: withoutIcons([...otherPasses, pass].join(" or ")),
      detail: withoutIcons(text.replaceAll("`", "")),
      line,
    })),
  ]);
}
