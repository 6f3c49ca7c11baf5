// From the report's lines and bytes to places in the editor.

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";

import type { Edit, Frame, Load, Remedy, Report } from "./report";

/** A load that stays in its loop. */
export interface Mark {
  location: vscode.Location;
  name: string | null;
  answer: string;
  writers: { title: string; location: vscode.Location }[];
  fixes: { title: string; edit: vscode.WorkspaceEdit }[];
  /** The load in the IR. */
  ir: vscode.Location;
  /** The arguments of Show History: the file that was compiled, and the load's debug location. */
  history: [string, string];
}

/** What one compilation found. It holds until one of `files` changes. */
export interface Findings {
  marks: Mark[];
  /** By URI, the bytes of each as they were, one in each character. */
  files: Map<string, string>;
}

export function findings(report: Report, source: vscode.Uri, ir: vscode.Uri): Findings {
  const files = new SourceFiles(path.dirname(source.fsPath));
  files.contents.set(source.toString(), readBytes(source.fsPath));
  const mark = (load: Load, remedies: Remedy[]): Mark[] => {
    const location = load.source && files.expression(load.source);
    const [line] = load.lines;
    if (!load.source || !location || line === undefined) return [];
    const writers = load.writers.flatMap(({ title, source }) => {
      const location = source && files.expression(source);
      return location ? [{ title, location }] : [];
    });
    const fixes = remedies.flatMap(({ title, removes, tested, edits = [] }) => {
      const isProved = tested === "compiler" && removes.some((it) => load.lines.includes(it.line));
      const edit = isProved && edits.length > 0 && files.edit(edits);
      return edit ? [{ title, edit }] : [];
    });
    const inIr = new vscode.Location(ir, new vscode.Position(line - 1, 0));
    const at = [location.uri.fsPath, load.source.line, load.source.column]
      .filter(Boolean)
      .join(":");
    const { name, answer } = load;
    return [{ location, name, answer, writers, fixes, ir: inIr, history: [source.toString(), at] }];
  };
  const marks = report.loops.flatMap(({ loads, remedies }) =>
    loads.flatMap((load) => mark(load, remedies)),
  );
  return { marks, files: files.contents };
}

/** The files on disk, which are what the compiler's columns count in. */
class SourceFiles {
  readonly contents = new Map<string, string>();
  private readonly lines = new Map<string, string[]>();

  constructor(private readonly folder: string) {}

  /** A compiler gives only a start. The name there, with any `*` before it, stands for the rest. */
  expression({ directory, file, line, column }: Frame): vscode.Location | undefined {
    const whole = path.resolve(this.folder, directory, file);
    const bytes = this.line(whole, line);
    if (bytes === undefined) return undefined;
    const start = column > 0 ? column - 1 : Math.max(bytes.search(/\S/), 0);
    const pattern = column > 0 ? /^(\**[\w\x80-\xff]+|[-+*/%&|^<>=]+|.)/ : /^.*\S/;
    const length = pattern.exec(bytes.slice(start))?.[0].length ?? 0;
    return new vscode.Location(vscode.Uri.file(whole), range(bytes, line, start, length));
  }

  edit(edits: Edit[]): vscode.WorkspaceEdit | undefined {
    const result = new vscode.WorkspaceEdit();
    for (const { file, line, column, length, text } of edits) {
      const whole = path.resolve(this.folder, file);
      const bytes = this.line(whole, line);
      if (bytes === undefined) return undefined;
      result.replace(vscode.Uri.file(whole), range(bytes, line, column - 1, length), text);
    }
    return result;
  }

  private line(file: string, number: number): string | undefined {
    if (!this.lines.has(file)) {
      const uri = vscode.Uri.file(file).toString();
      const open = vscode.workspace.textDocuments.find((it) => it.uri.toString() === uri);
      const bytes = readBytes(file);
      this.contents.set(uri, bytes);
      // The compiler has not seen unsaved edits, so its places may be wrong in such a file.
      this.lines.set(file, bytes === "" || open?.isDirty ? [] : bytes.split("\n"));
    }
    return this.lines.get(file)?.[number - 1];
  }
}

/** One byte in each character. Empty for a file that is not here, such as one of Rust's library. */
export function readBytes(file: string): string {
  return fs.existsSync(file) ? fs.readFileSync(file, "latin1") : "";
}

function range(bytes: string, line: number, start: number, length: number): vscode.Range {
  // The decoder drops a byte-order mark, as the editor does.
  const column = (end: number) =>
    new TextDecoder().decode(Buffer.from(bytes.slice(0, end), "latin1")).length;
  return new vscode.Range(line - 1, column(start), line - 1, column(start + length));
}
