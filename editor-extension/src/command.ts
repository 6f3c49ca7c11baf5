// How commands are registered.

import * as vscode from "vscode";

/** A failure becomes a plain notification. VS Code's own report of it is a modal dialog. */
export function command(name: string, run: (...args: never[]) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(`memssa.${name}`, (...args: never[]) =>
    run(...args).catch((error: unknown) => {
      void vscode.window.showErrorMessage(error instanceof Error ? error.message : String(error));
    }),
  );
}
