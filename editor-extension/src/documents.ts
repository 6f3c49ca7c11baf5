// Which documents hold LLVM IR.

import * as vscode from "vscode";

/** The scheme of read-only views of files that VS Code cannot show as they are. */
export const VIEW_SCHEME = "memssa";

/** The scheme of one function of a large file. */
export const FUNCTION_SCHEME = "memssa-function";

/** Other extensions register `.ll` under either id. */
export const LANGUAGES = ["llvm", "llvm-ir"];

/** In a browser, files have the last two. */
const FILE_SCHEMES = ["file", "untitled", "vscode-vfs", "vscode-remote"];

export const IR_DOCUMENTS = LANGUAGES.flatMap((language) =>
  [...FILE_SCHEMES, VIEW_SCHEME, FUNCTION_SCHEME].map((scheme) => ({ language, scheme })),
);

export function activeIrEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !vscode.languages.match(IR_DOCUMENTS, editor.document)) {
    throw new Error("Put the cursor in LLVM IR first.");
  }
  return editor;
}

export function baseName(file: vscode.Uri): string {
  return file.path.slice(file.path.lastIndexOf("/") + 1);
}

/** A notification turns `[text](command:...)` into a link, and a compiler quotes the user's file. */
export function plain(message: string): string {
  return message.replaceAll("](", "]\u200b(");
}

/** A quick pick and the status bar draw `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

/** A menu, a row or a link would show them as they are. */
export function withoutBackticks(text: string): string {
  return text.replaceAll("`", "");
}

/** Such as `a.c:3`. */
export function placeName({ uri, range }: vscode.Location): string {
  return `${baseName(uri)}:${range.start.line + 1}`;
}
