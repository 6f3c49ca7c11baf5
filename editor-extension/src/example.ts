// The walkthrough's example.

import * as vscode from "vscode";

/** An untitled copy, since the walkthrough invites edits. */
export async function openExample({ extensionUri }: vscode.ExtensionContext): Promise<void> {
  const file = vscode.Uri.joinPath(extensionUri, "dist", "examples", "brighten.ll");
  const content = new TextDecoder().decode(await vscode.workspace.fs.readFile(file));
  const document = await vscode.workspace.openTextDocument({ language: "llvm", content });
  await vscode.window.showTextDocument(document);
}
