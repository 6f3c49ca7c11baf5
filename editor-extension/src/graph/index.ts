// The command that opens the graph. There is one panel, which follows the active editor.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { command } from "../command";
import { activeIrEditor } from "../documents";
import type { Server } from "../server";
import { GraphPanel } from "./panel";
import { type Memento, PAGE } from "./protocol";
import { holdsIr } from "./subject";

const PANEL_TYPE = "memssa.graph";

export function registerGraph(server: Server): vscode.Disposable[] {
  let panel: GraphPanel | undefined;
  const page = () => server.request(PAGE, { nonce: crypto.randomUUID() });

  /** A code lens passes plain JSON, the editor's button a `Uri` and its group, the palette nothing. */
  async function showGraph(uri?: string | vscode.Uri, position?: lsp.Position): Promise<void> {
    const wanted = (typeof uri === "string" ? vscode.Uri.parse(uri) : uri)?.toString();
    const editor = visibleEditor(wanted) ?? activeIrEditor();
    if (typeof uri === "string" && position) {
      const { line, character } = position;
      editor.selection = new vscode.Selection(line, character, line, character);
    }
    const html = await page();
    if (!panel?.isOpen) {
      const created = vscode.window.createWebviewPanel(
        PANEL_TYPE,
        "MemorySSA graph",
        { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
        { retainContextWhenHidden: true },
      );
      panel = new GraphPanel(server, created, html, "blocks");
    }
    panel.reveal(editor);
  }

  /** VS Code brings the panel's tab back after a reload, and asks for its contents once it shows. */
  async function restore(restored: vscode.WebviewPanel, memento?: Memento): Promise<void> {
    const html = await page();
    panel?.dispose();
    panel = new GraphPanel(server, restored, html, memento?.view ?? "blocks");
    panel.follow(visibleEditor(memento?.uri) ?? vscode.window.visibleTextEditors.find(holdsIr));
  }

  return [
    command("showGraph", showGraph),
    vscode.window.registerWebviewPanelSerializer(PANEL_TYPE, { deserializeWebviewPanel: restore }),
    new vscode.Disposable(() => panel?.stop()),
  ];
}

function visibleEditor(uri: string | undefined): vscode.TextEditor | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find((it) => it && it.document.uri.toString() === uri);
}
