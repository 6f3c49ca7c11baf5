// Temporary files of IR. Each text has a path of its own, since VS Code would show the old text of
// a file that it has open.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const REMOVAL = { recursive: true, force: true, maxRetries: 3 };

export class Scratch {
  private root?: string;
  /** Folders that are of no more use, but for a tab that shows one of their files. */
  private readonly released = new Set<string>();

  /** A path with this name, in a new folder. */
  file(name: string): string {
    this.root ??= fs.mkdtempSync(path.join(os.tmpdir(), "memssa-"));
    return path.join(fs.mkdtempSync(this.root + path.sep), name);
  }

  /** Removes the folder of `file`, once no tab shows anything in it. */
  release(file: string): void {
    this.released.add(path.dirname(file));
    for (const folder of this.released) {
      if (tabsIn(folder).length > 0) continue;
      fs.rmSync(folder, REMOVAL);
      this.released.delete(folder);
    }
  }

  /** Opens one of the files at `place`, instead of any other that the user has not edited. */
  async show(place: vscode.Location, preserveFocus = false): Promise<void> {
    const tabs = () => (this.root === undefined ? [] : tabsIn(this.root));
    const viewColumn = tabs()[0]?.group.viewColumn;
    const options = { selection: place.range, viewColumn, preserveFocus };
    await vscode.commands.executeCommand("vscode.open", place.uri, options);
    const others = tabs().filter((tab) => !tab.isDirty && fileIn(tab) !== place.uri.fsPath);
    await vscode.window.tabGroups.close(others, true);
  }

  dispose(): void {
    if (this.root !== undefined) fs.rmSync(this.root, REMOVAL);
  }
}

function tabsIn(folder: string): vscode.Tab[] {
  // A URI has its own spelling of a drive letter.
  const start = vscode.Uri.file(folder).fsPath + path.sep;
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter((tab) => fileIn(tab)?.startsWith(start));
}

function fileIn({ input }: vscode.Tab): string | undefined {
  return input instanceof vscode.TabInputText ? input.uri.fsPath : undefined;
}
