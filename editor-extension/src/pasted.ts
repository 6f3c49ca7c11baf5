// VS Code tells a language by the first line alone, and in IR that is often a comment.

import * as vscode from "vscode";

const HEAD = new vscode.Range(0, 0, 1000, 0);
const BLANK_OR_COMMENT = /^\s*(;|$)/;

interface Manifest {
  contributes: { languages: [{ id: string; firstLine: string }] };
}

/** Gives an empty new buffer the language of IR, if that is what is pasted into it. */
export function recognizePastedIr({ extension }: vscode.ExtensionContext): vscode.Disposable {
  const [{ id, firstLine }] = (extension.packageJSON as Manifest).contributes.languages;
  const opening = new RegExp(firstLine);
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges: [change] }) => {
    if (!change || !document.isUntitled || document.languageId !== "plaintext") return;
    const above = document.getText(new vscode.Range(HEAD.start, change.range.start));
    if (above.trim() !== "") return;
    const code = change.text.split("\n", HEAD.end.line).find((it) => !BLANK_OR_COMMENT.test(it));
    if (opening.test(code ?? "")) void vscode.languages.setTextDocumentLanguage(document, id);
  });
}
