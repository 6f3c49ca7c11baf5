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
  const found = (await vscode.workspace.findFiles(anywhere)).map((it) => it.fsPath);
  const nearby = folder === undefined ? [] : [file, name].map((it) => path.join(folder, it));
  for (const candidate of nearby) {
    if (await exists(candidate)) found.push(candidate);
  }
  const candidates = [...new Set(found)];
  const likeness = candidates.map((it) => commonEnding(segments(it), segments(recorded)));
  const best = Math.max(1, ...likeness);
  return candidates.filter((_, at) => likeness[at] === best).map((it) => vscode.Uri.file(it));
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
