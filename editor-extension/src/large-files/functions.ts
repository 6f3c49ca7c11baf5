// One function of a file at a time. The server reads the file from disk.

import * as vscode from "vscode";

import { bitcodeOf } from "../bitcode";
import { command } from "../command";
import { baseName, FUNCTION_SCHEME, VIEW_SCHEME, withoutIcons } from "../documents";
import { EXTRACT_FUNCTION, type FunctionInFile, LIST_FUNCTIONS } from "../requests";
import type { Server } from "../server";
import { Views } from "../views";

const LONGEST_TITLE = 40;

export function registerFunctionViews(server: Server): vscode.Disposable[] {
  const views = new Views({
    scheme: FUNCTION_SCHEME,
    file: (view) => vscode.Uri.parse(fromView(view).uri),
    read: (view) => server.request(EXTRACT_FUNCTION, fromView(view)),
  });
  return [
    vscode.Disposable.from(views),
    command("openFunction", (file?: vscode.Uri) => openFunction(server, views, file)),
  ];
}

/** The file on disk from which the functions of a document can be read. */
export function fileBehind(shown: vscode.Uri): vscode.Uri | undefined {
  const file = shown.scheme === VIEW_SCHEME ? bitcodeOf(shown) : shown;
  return file.scheme === "file" ? file : undefined;
}

/** The IR that a tab shows, by its name. A file over 50 MB has no document that we could ask. */
export function irInTab(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  if (!(tab?.input instanceof vscode.TabInputText)) return undefined;
  return tab.input.uri.path.endsWith(".ll") ? tab.input.uri : undefined;
}

async function openFunction(
  server: Server,
  views: Views,
  given: vscode.Uri | undefined,
): Promise<void> {
  const file = given ?? (await chooseFile());
  if (!file) return;
  const uri = file.toString();
  const functions = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: `Reading ${baseName(file)}` },
    () => server.request(LIST_FUNCTIONS, { uri }),
  );
  if (functions.length === 0) throw new Error(`${baseName(file)} defines no function.`);
  const items = functions.map(({ name, demangled, part, line }) => ({
    label: withoutIcons(demangled ?? name),
    description: withoutIcons([part, demangled && name].filter(Boolean).join(" · ")),
    target: { uri, name, line },
  }));
  const choice = await vscode.window.showQuickPick(items, {
    placeHolder: `A function of ${baseName(file)}`,
    matchOnDescription: true,
  });
  if (choice) await views.show(toView(choice.target, choice.label), headerLine);
}

function headerLine(text: string): number {
  const line = text.split("\n").findIndex((it) => /^\s*define\b/.test(it));
  return Math.max(line, 0);
}

async function chooseFile(): Promise<vscode.Uri | undefined> {
  const shown = irInTab(vscode.window.tabGroups.activeTabGroup.activeTab);
  if (shown?.scheme === FUNCTION_SCHEME) return vscode.Uri.parse(fromView(shown).uri);
  const active = shown && fileBehind(shown);
  return active ?? (await vscode.window.showOpenDialog({ filters: { "LLVM IR": ["ll"] } }))?.[0];
}

/** The view lies beside its file, so that relative paths of debug info mean the same in both. */
function toView(target: FunctionInFile, label: string): vscode.Uri {
  const file = vscode.Uri.parse(target.uri);
  const title = label.replaceAll(/[^\w@.:-]+/g, "_").slice(0, LONGEST_TITLE);
  const view = vscode.Uri.joinPath(file, "..", `${title} in ${baseName(file)}`);
  const path = view.path.endsWith(".ll") ? view.path : `${view.path}.ll`;
  return view.with({ scheme: FUNCTION_SCHEME, path, query: JSON.stringify(target) });
}

function fromView(view: vscode.Uri): FunctionInFile {
  return JSON.parse(view.query) as FunctionInFile;
}
