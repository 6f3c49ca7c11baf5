// Steps through a log of passes. They move the cursor, which the graph's panel follows.

import * as vscode from "vscode";

import { command } from "../command";
import {
  activeIrEditor,
  baseName,
  IR_DOCUMENTS,
  plain,
  withoutBackticks,
  withoutIcons,
} from "../documents";
import { askAtCursor } from "../navigation";
import { type Change, NEXT_CHANGE, PREVIOUS_CHANGE } from "../requests";
import type { Server } from "../server";
import type { HistoryList } from "./list";

/** A compiler's warnings may come before the first dump. */
const HEAD = new vscode.Range(0, 0, 1000, 0);
const STATUS_MS = 20_000;

const NEXT = { request: NEXT_CHANGE, by: 1, side: "later" };
const PREVIOUS = { request: PREVIOUS_CHANGE, by: -1, side: "earlier" };

let status: vscode.Disposable | undefined;
/** The last step, if its access was gone there. What stands at its end is another instruction. */
let ending: { change: Change; from: vscode.Position; cursor: string } | undefined;

export function registerSteps(server: Server, list?: HistoryList): vscode.Disposable[] {
  showButtons();
  return [
    command("goToNextChange", () => step(server, list, NEXT)),
    command("goToPreviousChange", () => step(server, list, PREVIOUS)),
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

async function step(
  server: Server,
  list: HistoryList | undefined,
  direction: typeof NEXT,
): Promise<void> {
  // No text editor is active while the graph has the focus.
  const editor =
    (vscode.window.activeTextEditor ? undefined : visibleLogs()[0]) ?? activeIrEditor();
  status?.dispose();
  if (list?.isShownIn(editor.document)) {
    if (!(await list.step(direction.by))) tell(`The history has no ${direction.side} event.`);
    return;
  }
  if (ending?.cursor === cursorOf(editor)) {
    if (direction === NEXT) tellOfEnding(ending.change);
    else moveCursor(editor, ending.from);
    return;
  }
  const from = editor.selection.active;
  const change = await askAtCursor(server, direction.request, editor);
  if (!change) {
    tell(`No ${direction.side} dump changes an access of this line.`);
    return;
  }
  moveCursor(editor, new vscode.Position(change.position.line, change.position.character));
  status = vscode.window.setStatusBarMessage(
    withoutIcons(`${change.pass}: ${change.text}`),
    STATUS_MS,
  );
  if (change.gone && direction === NEXT) {
    ending = { change, from, cursor: cursorOf(editor) };
    tellOfEnding(change);
  }
}

function cursorOf({ document, selection }: vscode.TextEditor): string {
  return `${document.uri.toString()} ${document.version} ${selection.active.line}`;
}

function moveCursor(editor: vscode.TextEditor, position: vscode.Position): void {
  ending = undefined;
  editor.selection = new vscode.Selection(position, position);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenter);
}

function tellOfEnding({ pass, text }: Change): void {
  tell(`The access ends here. ${pass}: ${withoutBackticks(text)}.`);
}

function tell(message: string): void {
  void vscode.window.showInformationMessage(plain(message));
}
