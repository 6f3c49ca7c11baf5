// Commands that move the cursor.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

export function registerNavigation(): vscode.Disposable[] {
  return [vscode.commands.registerCommand("memssa.goTo", goTo)];
}

/** The server attaches this to the numbers in hints, so its arguments are plain JSON. */
async function goTo(uri: string, { line, character }: lsp.Position): Promise<void> {
  const selection = new vscode.Range(line, character, line, character);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection });
}
