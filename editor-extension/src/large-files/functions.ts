// VS Code hides a file over 50 MB from extensions. The server reads it from disk instead, and we
// show one function at a time.

import * as vscode from "vscode";

import { command } from "./command";
import { FUNCTION_SCHEME } from "./documents";
import { EXTRACT_FUNCTION, type FunctionInFile, LIST_FUNCTIONS } from "./requests";
import type { Server } from "./server";

const LARGEST_SHARED_FILE = 50 * 1024 * 1024;
const LONGEST_TITLE = 40;

export function registerLargeFiles(server: Server): vscode.Disposable[] {
  const offerFor = (tab: vscode.Tab | undefined) => void offer(fileOf(tab));
  offerFor(vscode.window.tabGroups.activeTabGroup.activeTab);
  return [
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
      opened.forEach(offerFor);
    }),
    command("openFunction", (file?: vscode.Uri) => openFunction(server, file)),
    vscode.workspace.registerTextDocumentContentProvider(FUNCTION_SCHEME, {
      provideTextDocumentContent: (view) => server.request(EXTRACT_FUNCTION, fromView(view)),
    }),
  ];
}

/** The IR file that a tab shows. A large one has no editor that we could ask. */
function fileOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  if (!(tab?.input instanceof vscode.TabInputText)) return undefined;
  const { uri } = tab.input;
  return uri.scheme === "file" && uri.path.endsWith(".ll") ? uri : undefined;
}

async function offer(file: vscode.Uri | undefined): Promise<void> {
  if (!file) return;
  const size = await vscode.workspace.fs.stat(file).then(
    (stat) => stat.size,
    () => 0,
  );
  if (size <= LARGEST_SHARED_FILE) return;
  const message =
    `VS Code hides files over 50 MB from extensions, so ${baseName(file)} gets no MemorySSA hints. ` +
    "You can read its functions one at a time, with hints.";
  if (await vscode.window.showInformationMessage(message, "Open a Function")) {
    await vscode.commands.executeCommand("memssa.openFunction", file);
  }
}

async function openFunction(server: Server, given: vscode.Uri | undefined): Promise<void> {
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
  if (!choice) return;

  const document = await vscode.workspace.openTextDocument(toView(choice.target, choice.label));
  const header = document.positionAt(document.getText().search(/^\s*?define\b/m));
  const editor = await vscode.window.showTextDocument(document, { preview: false });
  editor.selection = new vscode.Selection(header, header);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.AtTop);
}

async function chooseFile(): Promise<vscode.Uri | undefined> {
  const shown = vscode.window.activeTextEditor?.document.uri;
  if (shown?.scheme === FUNCTION_SCHEME) return vscode.Uri.parse(fromView(shown).uri);
  const active = fileOf(vscode.window.tabGroups.activeTabGroup.activeTab);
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

function baseName(file: vscode.Uri): string {
  return file.path.slice(file.path.lastIndexOf("/") + 1);
}

/** A quick pick draws `$(name)` as an icon. */
function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}
