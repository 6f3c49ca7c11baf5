// The command that opens the graph. There is one panel, which follows the active editor.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { command } from "../command";
import { activeIrEditor } from "../documents";
import type { Server } from "../server";
import { GraphPanel } from "./panel";
import { PAGE } from "./protocol";

export function registerGraph(server: Server): vscode.Disposable[] {
  let panel: GraphPanel | undefined;

  /** A code lens passes plain JSON, the editor's button a `Uri` and its group, the palette nothing. */
  async function showGraph(uri?: string | vscode.Uri, position?: lsp.Position): Promise<void> {
    const wanted = (typeof uri === "string" ? vscode.Uri.parse(uri) : uri)?.toString();
    const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
    const editor =
      editors.find((it) => it && it.document.uri.toString() === wanted) ?? activeIrEditor();
    if (typeof uri === "string" && position) {
      const { line, character } = position;
      editor.selection = new vscode.Selection(line, character, line, character);
    }
    const html = await server.request(PAGE, { nonce: randomUUID() });
    if (panel?.isOpen) panel.reveal(editor);
    else panel = new GraphPanel(server, editor, html);
  }

  return [command("showGraph", showGraph), new vscode.Disposable(() => panel?.dispose())];
}
