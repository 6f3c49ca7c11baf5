// Commands about the instruction at the cursor.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { command } from "./command";
import { activeIrEditor } from "./documents";
import * as requests from "./requests";
import type { Server } from "./server";
import { findSource } from "./sources";

type Request<Result> = lsp.RequestType<lsp.TextDocumentPositionParams, Result | null, void>;
type Action = "goToLocations" | "peekLocations";

const NO_ACCESS = "This line has no memory access.";
const NO_WRITERS = "This line has no load, store or call that can be reached.";
const STATUS_MS = 3000;

export function registerNavigation(server: Server): vscode.Disposable[] {
  return [
    command("goTo", goTo),
    command("goToDefiningAccess", () => visit(server, requests.DEFINING_ACCESS, NO_ACCESS)),
    command("goToClobber", () => visit(server, requests.CLOBBER, NO_ACCESS)),
    command("showWriters", (uri: unknown, at?: lsp.Position) => showWriters(server, uri, at)),
    command("goToSourceLine", () => goToSourceLine(server)),
    command("copyFunction", () => copyFunction(server)),
  ];
}

/** The server attaches this to the numbers in hints and to links in hovers, so its arguments are plain JSON. */
async function goTo(uri: string, { line, character }: lsp.Position): Promise<void> {
  const selection = new vscode.Range(line, character, line, character);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection });
}

/** A link in a hover names the access. A menu passes at most its file, and means the cursor. */
async function showWriters(server: Server, uri: unknown, at?: lsp.Position): Promise<void> {
  if (typeof uri === "string" && at) await goTo(uri, at);
  await visit(server, requests.WRITERS, NO_WRITERS, "peekLocations");
}

export async function askAtCursor<Result>(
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

async function visit(
  server: Server,
  request: Request<lsp.Location[]>,
  ifNone: string,
  action?: Action,
): Promise<void> {
  const editor = activeIrEditor();
  const found = (await askAtCursor(server, request, editor)) ?? [];
  const { protocol2CodeConverter: converter } = await server.running();
  const locations = found.map((location) => converter.asLocation(location));
  await show(editor, locations, ifNone, action);
}

/** Goes to one location or lists several, as F12 does. With none, it says `ifNone` at the cursor. */
async function show(
  { document, selection }: vscode.TextEditor,
  locations: vscode.Location[],
  ifNone: string,
  action: Action = "goToLocations",
): Promise<void> {
  const name = `editor.action.${locations.length > 0 ? action : "goToLocations"}`;
  const cursor = [document.uri, selection.active];
  await vscode.commands.executeCommand(name, ...cursor, locations, "peek", ifNone);
}

async function goToSourceLine(server: Server): Promise<void> {
  const editor = activeIrEditor();
  const origin = await askAtCursor(server, requests.SOURCE_ORIGIN, editor);
  if (origin === null) return;
  if ("reason" in origin) return show(editor, [], origin.reason);
  const { directory, file, position } = origin;
  const start = new vscode.Position(position.line, position.character);
  const files = await findSource(editor.document, origin);
  const missing =
    `This comes from line ${position.line + 1} of ${file}, compiled in "${directory}". ` +
    "That file is neither there nor in the workspace.";
  const locations = files.map((it) => new vscode.Location(it, start));
  await show(editor, locations, missing);
}

async function copyFunction(server: Server): Promise<void> {
  const text = await askAtCursor(server, requests.ANNOTATED_FUNCTION, activeIrEditor());
  if (text === null) throw new Error("Put the cursor in a function's definition first.");
  await vscode.env.clipboard.writeText(text);
  vscode.window.setStatusBarMessage("Copied the function with its MemorySSA", STATUS_MS);
}
