// The way of an access through LLVM's passes: as a list from its source, and as steps in a log.

import * as vscode from "vscode";

import { command } from "../command";
import { activeSourceEditor, askForTrust, showFailure } from "../compile";
import { IR_DOCUMENTS } from "../documents";
import type { Server } from "../server";
import { HistoryList } from "./list";
import { registerSteps } from "./steps";

export function registerHistory(server: Server): vscode.Disposable[] {
  const list = new HistoryList(server);
  const show = async (source: vscode.Uri, at: string, passes?: string) => {
    if (!vscode.workspace.isTrusted) void askForTrust("Show History");
    else
      await list
        .show(source, at, passes)
        .catch((error: unknown) => void showFailure(server, error));
  };
  let lastPasses = "default<O2>";
  const showInIr = async ({ document, selection }: vscode.TextEditor) => {
    if (!vscode.workspace.isTrusted) return void askForTrust("Show History");
    if (document.uri.scheme !== "file") throw new Error("Save this IR to a file first.");
    const prompt = "The pipeline that opt should run, as after -passes=";
    const passes = await vscode.window.showInputBox({ prompt, value: lastPasses });
    if (!passes || (document.isDirty && !(await document.save()))) return;
    lastPasses = passes;
    await show(document.uri, `${document.uri.fsPath}:${selection.active.line + 1}`, passes);
  };
  return [
    vscode.Disposable.from(list),
    command("showLoadHistory", (source: string, at: string) => show(vscode.Uri.parse(source), at)),
    command("showHistory", async () => {
      const editor = vscode.window.activeTextEditor;
      if (editor && vscode.languages.match(IR_DOCUMENTS, editor.document)) return showInIr(editor);
      const { document, selection } = activeSourceEditor();
      if (document.isDirty && !(await document.save())) return;
      const column = await byteColumn(document, selection.active);
      await show(document.uri, `${document.uri.fsPath}:${selection.active.line + 1}:${column}`);
    }),
    command("showEvent", list.visit.bind(list)),
    command("openPassLog", list.openLog.bind(list)),
    ...registerSteps(server, list),
  ];
}

/** As a compiler counts it, from 1. */
async function byteColumn(document: vscode.TextDocument, at: vscode.Position): Promise<number> {
  const above = document.getText(new vscode.Range(new vscode.Position(0, 0), at));
  const bytes = await vscode.workspace.encode(above, { encoding: document.encoding });
  return bytes.length - bytes.lastIndexOf("\n".charCodeAt(0));
}
