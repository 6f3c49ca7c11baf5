// Adapts the server's answers to the way in which VS Code draws them.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

export const MIDDLEWARE: lsp.Middleware = {
  async provideInlayHints(document, range, token, next) {
    const hints = await next(document, range, token);
    hints?.forEach(adaptHint);
    return hints;
  },
};

function adaptHint({ label }: vscode.InlayHint): void {
  if (typeof label === "string") return;
  // VS Code gives a click on the left half of a number to the part before it.
  label.forEach((part, index) => {
    const next = label[index + 1];
    if (next && !part.command && !part.location) {
      part.command = next.command;
      part.location = next.location;
    }
  });
  // Its own padding is so thin that `!tbaa !10` and `1 = MemoryDef` read as `!101`.
  label.unshift(new vscode.InlayHintLabelPart(" "));
}
