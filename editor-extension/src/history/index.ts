// The way of an access through LLVM's passes: as a list from its source, and as steps in a log.

import * as vscode from "vscode";

import { command } from "../command";
import { activeSourceEditor, askForTrust, showFailure } from "../compile";
import type { Server } from "../server";
import { HistoryList } from "./list";
import { registerSteps } from "./steps";

export function registerHistory(server: Server): vscode.Disposable[] {
  const list = new HistoryList(server);
  const show = async (source: vscode.Uri, at: string) => {
    if (!vscode.workspace.isTrusted) void askForTrust("Show History");
    else await list.show(source, at).catch((error: unknown) => void showFailure(server, error));
  };
  return [
    vscode.Disposable.from(list),
    command("showLoadHistory", (source: string, at: string) => show(vscode.Uri.parse(source), at)),
    command("showHistory", async () => {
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
