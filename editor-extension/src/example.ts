// The walkthrough's example.

import * as vscode from "vscode";

const folders = new WeakMap<vscode.TextDocument, vscode.Uri>();

/** An untitled copy, since the walkthrough invites edits. */
export async function openExample({ extensionUri }: vscode.ExtensionContext): Promise<void> {
  const folder = vscode.Uri.joinPath(extensionUri, "dist", "examples");
  const bytes = await vscode.workspace.fs.readFile(vscode.Uri.joinPath(folder, "brighten.ll"));
  const content = new TextDecoder().decode(bytes);
  const document = await vscode.workspace.openTextDocument({ language: "llvm", content });
  folders.set(document, folder);
  await vscode.window.showTextDocument(document);
}

/** If the document is a copy of the example, the folder that holds the example's source. */
export function exampleFolder(document: vscode.TextDocument): vscode.Uri | undefined {
  return folders.get(document);
}
