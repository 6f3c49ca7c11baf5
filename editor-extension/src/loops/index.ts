// Explain Loops: the stuck loads of a C, C++ or Rust file, marked in its source.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { command } from "../command";
import { activeSourceEditor, askForTrust } from "../compile";
import type { Server } from "../server";
import { Explainer } from "./explainer";
import { applyEdits } from "./places";

export function registerLoops(server: Server): vscode.Disposable[] {
  const explainer = new Explainer(server);
  const explain = async (document: vscode.TextDocument) => {
    if (vscode.workspace.isTrusted) await explainer.explain(document);
    else void askForTrust("Explain Loops");
  };
  const showIr = (uri: string, { line }: lsp.Position) =>
    explainer.scratch.show(
      new vscode.Location(vscode.Uri.parse(uri), new vscode.Position(line, 0)),
    );
  return [
    vscode.Disposable.from(explainer),
    command("explainLoops", async () => explain(activeSourceEditor().document)),
    command("explainLoopsOf", async (source: vscode.Uri) =>
      explain(await vscode.workspace.openTextDocument(source)),
    ),
    vscode.commands.registerCommand("memssa.clearLoops", explainer.clear.bind(explainer)),
    command("applyRemedy", applyEdits),
    command("showLoadInIr", showIr),
    command("showLoadInGraph", async (uri: string, position: lsp.Position) => {
      await showIr(uri, position);
      await vscode.commands.executeCommand("memssa.showGraph", uri, position);
    }),
  ];
}
