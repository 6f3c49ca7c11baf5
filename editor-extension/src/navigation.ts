// Commands about the instruction at the cursor.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { command } from "./command";
import { activeIrEditor } from "./documents";
import * as requests from "./requests";
import type { Server } from "./server";

type Request<Result> = lsp.RequestType<lsp.TextDocumentPositionParams, Result | null, void>;

const NO_ACCESS = "This line has no memory access.";
const NO_WRITERS = "This line has no load, store or call that can be reached.";
const NO_SOURCE = "This line has no debug location. Compile with -g.";
const STATUS_MS = 3000;

export function registerNavigation(server: Server): vscode.Disposable[] {
  return [
    command("goTo", goTo),
    command("goToDefiningAccess", () => visit(server, requests.DEFINING_ACCESS, NO_ACCESS)),
    command("goToClobber", () => visit(server, requests.CLOBBER, NO_ACCESS)),
    command("showWriters", () => visit(server, requests.WRITERS, NO_WRITERS, "peekLocations")),
    command("goToSourceLine", () => visit(server, requests.SOURCE_LINE, NO_SOURCE)),
    command("copyFunction", () => copyFunction(server)),
  ];
}

/** The server attaches this to the numbers in hints, so its arguments are plain JSON. */
async function goTo(uri: string, { line, character }: lsp.Position): Promise<void> {
  const selection = new vscode.Range(line, character, line, character);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection });
}

async function askAtCursor<Result>(
  server: Server,
  request: Request<Result>,
  { document, selection }: vscode.TextEditor,
): Promise<Result | null> {
  const { code2ProtocolConverter: converter } = await server.running();
  return server.request(
    request,
    converter.asTextDocumentPositionParams(document, selection.active),
  );
}

/** As F12 does, it lists several locations, and says `ifNone` at the cursor. It may list one too. */
async function visit(
  server: Server,
  request: Request<lsp.Location[]>,
  ifNone: string,
  action: "goToLocations" | "peekLocations" = "goToLocations",
): Promise<void> {
  const editor = activeIrEditor();
  const found = (await askAtCursor(server, request, editor)) ?? [];
  const { protocol2CodeConverter: converter } = await server.running();
  const locations = found.map((location) => converter.asLocation(location));
  const cursor = [editor.document.uri, editor.selection.active];
  await vscode.commands.executeCommand(
    `editor.action.${found.length > 0 ? action : "goToLocations"}`,
    ...cursor,
    locations,
    "peek",
    ifNone,
  );
}

async function copyFunction(server: Server): Promise<void> {
  const text = await askAtCursor(server, requests.ANNOTATED_FUNCTION, activeIrEditor());
  if (text === null) throw new Error("Put the cursor in a function's definition first.");
  await vscode.env.clipboard.writeText(text);
  vscode.window.setStatusBarMessage("Copied the function with its MemorySSA", STATUS_MS);
}
