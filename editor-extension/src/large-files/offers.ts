// VS Code shows no hints in a large file. We say so, and offer the ways round that.

import * as vscode from "vscode";

import { baseName, IR_DOCUMENTS } from "../documents";
import { fileBehind, irInTab } from "./functions";

/** Past this, VS Code hides a file from extensions, whatever its settings. */
const LARGEST_SHARED_FILE = 50 * 1024 * 1024;
/** Past either of these, it draws no hints while `editor.largeFileOptimizations` is on. */
const MOST_LINES = 300_000;
const MOST_CHARACTERS = 20 * 1024 * 1024;

const OPTIMIZATIONS = "largeFileOptimizations";
const SHOW_HINTS = "Show Hints";
const OPEN_FUNCTION = "Open a Function";

export function registerOffers(): vscode.Disposable[] {
  const seen = new WeakSet<vscode.TextDocument>();
  const offerForEditor = ({ document }: vscode.TextEditor) => {
    if (seen.has(document) || !vscode.languages.match(IR_DOCUMENTS, document)) return;
    seen.add(document);
    if (lacksHints(document)) void offerHints(document);
  };
  const offerForTab = (tab: vscode.Tab | undefined) => void offerFunctions(irInTab(tab));
  vscode.window.visibleTextEditors.forEach(offerForEditor);
  offerForTab(vscode.window.tabGroups.activeTabGroup.activeTab);
  return [
    vscode.window.onDidChangeVisibleTextEditors((editors) => {
      editors.forEach(offerForEditor);
    }),
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
      opened.forEach(offerForTab);
    }),
  ];
}

function lacksHints(document: vscode.TextDocument): boolean {
  const length = document.offsetAt(new vscode.Position(document.lineCount, 0));
  const isLarge = document.lineCount > MOST_LINES || length > MOST_CHARACTERS;
  return isLarge && vscode.workspace.getConfiguration("editor", document).get(OPTIMIZATIONS, true);
}

async function offerHints(document: vscode.TextDocument): Promise<void> {
  const file = fileBehind(document.uri);
  const message =
    `${baseName(document.uri)} is so large that VS Code draws no MemorySSA hints in it. ` +
    `"${SHOW_HINTS}" turns off editor.${OPTIMIZATIONS} for LLVM IR, which takes more memory.`;
  const choices = file ? [SHOW_HINTS, OPEN_FUNCTION] : [SHOW_HINTS];
  const choice = await vscode.window.showInformationMessage(message, ...choices);
  if (choice === OPEN_FUNCTION) await vscode.commands.executeCommand("memssa.openFunction", file);
  if (choice === SHOW_HINTS) {
    const settings = vscode.workspace.getConfiguration("editor", document);
    await settings.update(OPTIMIZATIONS, false, vscode.ConfigurationTarget.Global, true);
    await reopen(document);
  }
}

/** VS Code reads the setting only as it loads a file. */
async function reopen(document: vscode.TextDocument): Promise<void> {
  const showsIt = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString();
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(showsIt);
  const editor = vscode.window.visibleTextEditors.find((it) => it.document === document);
  const options = { preview: false, selection: editor?.selection, viewColumn: editor?.viewColumn };
  if (await vscode.window.tabGroups.close(tabs)) {
    await vscode.commands.executeCommand("vscode.open", document.uri, options);
  }
  // Another extension may hold on to the file.
  if (document.isClosed) return;
  const message = "The hints will show once the window is reloaded.";
  if (await vscode.window.showInformationMessage(message, "Reload Window")) {
    await vscode.commands.executeCommand("workbench.action.reloadWindow");
  }
}

async function offerFunctions(file: vscode.Uri | undefined): Promise<void> {
  if (file?.scheme !== "file") return;
  const size = await vscode.workspace.fs.stat(file).then(
    (stat) => stat.size,
    () => 0,
  );
  if (size <= LARGEST_SHARED_FILE) return;
  const message =
    `VS Code hides files over 50 MB from extensions, so ${baseName(file)} gets no MemorySSA hints. ` +
    "You can read its functions one at a time, with hints.";
  if (await vscode.window.showInformationMessage(message, OPEN_FUNCTION)) {
    await vscode.commands.executeCommand("memssa.openFunction", file);
  }
}
