// Explain Loops: the stuck loads of a C, C++ or Rust file, marked in its source.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { command } from "../command";
import type { Server } from "../server";
import { Explainer } from "./explainer";

const SOURCES = ["c", "cpp", "rust"].map((language) => ({ language, scheme: "file" }));

export function registerLoops(server: Server): vscode.Disposable[] {
  const explainer = new Explainer(server);
  return [
    vscode.Disposable.from(explainer),
    command("explainLoops", async () => {
      const document = vscode.window.activeTextEditor?.document;
      if (!document || !vscode.languages.match(SOURCES, document)) {
        throw new Error("Put the cursor in a saved C, C++ or Rust file first.");
      }
      if (vscode.workspace.isTrusted) await explainer.explain(document);
      else void askForTrust();
    }),
    command("showLoadInIr", showIr),
    command("showLoadInGraph", async (uri: string, position: lsp.Position) => {
      await showIr(uri, position);
      await vscode.commands.executeCommand("memssa.showGraph");
    }),
  ];
}

async function askForTrust(): Promise<void> {
  const message =
    "Explain Loops runs this project's compiler and build scripts, so it needs a trusted workspace.";
  if (await vscode.window.showWarningMessage(message, "Manage Workspace Trust")) {
    await vscode.commands.executeCommand("workbench.trust.manage");
  }
}

async function showIr(uri: string, { line }: lsp.Position): Promise<void> {
  const selection = new vscode.Range(line, 0, line, 0);
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), { selection });
}
