// Explain Loops: the stuck loads of a C, C++ or Rust file, marked in its source.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { command } from "../command";
import { activeSourceEditor, askForTrust } from "../compile";
import type { Server } from "../server";
import { Explainer } from "./explainer";

export function registerLoops(server: Server): vscode.Disposable[] {
  const explainer = new Explainer(server);
  return [
    vscode.Disposable.from(explainer),
    command("explainLoops", async () => {
      const { document } = activeSourceEditor();
      if (vscode.workspace.isTrusted) await explainer.explain(document);
      else void askForTrust("Explain Loops");
    }),
    command("showLoadInIr", showIr),
    command("showLoadInGraph", async (uri: string, position: lsp.Position) => {
      await showIr(uri, position);
      await vscode.commands.executeCommand("memssa.showGraph");
    }),
  ];
}

async function showIr(uri: string, { line }: lsp.Position): Promise<void> {
  const selection = new vscode.Range(line, 0, line, 0);
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), { selection });
}
