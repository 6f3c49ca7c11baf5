// Finds the source file that debug information names, though the IR may come from another machine.

import * as path from "node:path";
import * as vscode from "vscode";

import { exampleFolder } from "./example";
import type { SourceFile } from "./requests";

/** The file where it was recorded. Failing that, the likeliest files of the same name. */
export async function findSource(
  ir: vscode.TextDocument,
  { directory, file }: SourceFile,
): Promise<vscode.Uri[]> {
  const beside = ir.isUntitled ? exampleFolder(ir) : vscode.Uri.joinPath(ir.uri, "..");
  const folder = beside?.with({ scheme: "file", query: "" }).fsPath;
  // A relative path starts where the compiler ran, which is most often where the IR lies.
  const recorded = path.resolve(folder ?? path.sep, directory, file);
  if (await exists(recorded)) return [vscode.Uri.file(recorded)];

  const name = segments(file).at(-1) ?? "";
  const anywhere = `**/${name.replaceAll(/[[\]{}*?]/g, "?")}`;
  // In a browser, the workspace's files have a scheme of their own.
  const found = new Map((await vscode.workspace.findFiles(anywhere)).map((it) => [it.fsPath, it]));
  const nearby = folder === undefined ? [] : [file, name].map((it) => path.join(folder, it));
  for (const candidate of nearby) {
    if (await exists(candidate)) found.set(candidate, vscode.Uri.file(candidate));
  }
  const candidates = [...found.values()];
  const likeness = candidates.map((it) => commonEnding(segments(it.fsPath), segments(recorded)));
  const best = Math.max(1, ...likeness);
  return candidates.filter((_, at) => likeness[at] === best);
}

async function exists(file: string): Promise<boolean> {
  return vscode.workspace.fs.stat(vscode.Uri.file(file)).then(
    () => true,
    () => false,
  );
}

/** The IR may have been compiled on another system, so both kinds of separator count. */
function segments(file: string): string[] {
  return file.split(/[/\\]/);
}

function commonEnding(left: string[], right: string[]): number {
  let count = 0;
  while (count < left.length && left.at(-1 - count) === right.at(-1 - count)) count++;
  return count;
}
