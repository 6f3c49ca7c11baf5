// Steps through a log of passes. They move the cursor, which the graph's panel follows.

import * as vscode from "vscode";

import { command } from "../command";
import { activeIrEditor, baseName, IR_DOCUMENTS, withoutIcons } from "../documents";
import { askAtCursor } from "../navigation";
import { NEXT_CHANGE, PREVIOUS_CHANGE } from "../requests";
import type { Server } from "../server";

/** A compiler's warnings may come before the first dump. */
const HEAD = new vscode.Range(0, 0, 1000, 0);
const STATUS_MS = 20_000;

let status: vscode.Disposable | undefined;

export function registerSteps(server: Server): vscode.Disposable[] {
  showButtons();
  return [
    command("goToNextChange", () => step(server, NEXT_CHANGE, "later")),
    command("goToPreviousChange", () => step(server, PREVIOUS_CHANGE, "earlier")),
    vscode.window.onDidChangeVisibleTextEditors(showButtons),
    // This is how VS Code tells that a document's language has changed.
    vscode.workspace.onDidOpenTextDocument(showButtons),
  ];
}

function visibleLogs(): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(
    ({ document }) =>
      vscode.languages.match(IR_DOCUMENTS, document) &&
      document.getText(HEAD).includes("*** IR Dump "),
  );
}

function showButtons(): void {
  const names = visibleLogs().map(({ document }) => baseName(document.uri));
  void vscode.commands.executeCommand("setContext", "memssa.logs", names);
  void vscode.commands.executeCommand("setContext", "memssa.showsLog", names.length > 0);
}

async function step(server: Server, request: typeof NEXT_CHANGE, side: string): Promise<void> {
  // No text editor is active while the graph has the focus.
  const editor =
    (vscode.window.activeTextEditor ? undefined : visibleLogs()[0]) ?? activeIrEditor();
  const change = await askAtCursor(server, request, editor);
  status?.dispose();
  if (!change) {
    void vscode.window.showInformationMessage(`No ${side} dump changes an access of this line.`);
    return;
  }
  const { line, character } = change.position;
  editor.selection = new vscode.Selection(line, character, line, character);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenter);
  status = vscode.window.setStatusBarMessage(
    withoutIcons(`${change.pass}: ${change.text}`),
    STATUS_MS,
  );
}
