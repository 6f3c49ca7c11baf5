// From a compiler's lines and bytes to places in the editor, in whatever encoding it reads a file.

import * as path from "node:path";
import * as vscode from "vscode";

import { type Inputs, readBytes, realPath } from "./inputs";
import type { Edit, Frame } from "./report";

/** In characters. The mouse misses a shorter mark. */
const SHORTEST_MARK = 4;
const NAME = String.raw`[\p{L}\p{N}_$]+`;
const INDICES = String.raw`(?:\[[^[\]]*\]|\(\))*`;
/** Such as `*p`, `b->data[i]` or `self.rows.len()`. */
const EXPRESSION = new RegExp(
  String.raw`\**${NAME}${INDICES}(?:(?:->|\.|::)${NAME}${INDICES})*`,
  "gu",
);
const LAST_WORD = new RegExp(String.raw`(${EXPRESSION.source}|\S)\s*$`, "u");

/** A change to one line, which must still be `expected`. */
export interface CheckedEdit {
  location: vscode.Location;
  text: string;
  expected: string;
}

interface File {
  document: vscode.TextDocument;
  /** One byte in each character. */
  lines: string[];
}

export class Places {
  private readonly files = new Map<string, Promise<File | undefined>>();

  /** Each file that is read joins `inputs`. */
  constructor(
    private readonly folder: string,
    private readonly inputs: Inputs,
  ) {}

  /** A compiler gives only one column of an expression. */
  async expression(frame: Frame): Promise<vscode.Location | undefined> {
    const { line, column } = frame;
    const found = await this.split(this.pathOf(frame), line, Math.max(column - 1, 0), 0);
    if (!found) return undefined;
    const { uri, text, start } = found;
    const [from, to] =
      column > 0 ? extent(text, start) : [Math.max(text.search(/\S/), 0), text.trimEnd().length];
    return new vscode.Location(uri, new vscode.Range(line - 1, from, line - 1, to));
  }

  async point(frame: Frame): Promise<vscode.Location | undefined> {
    const found = await this.split(
      this.pathOf(frame),
      frame.line,
      Math.max(frame.column - 1, 0),
      0,
    );
    return (
      found && new vscode.Location(found.uri, new vscode.Position(frame.line - 1, found.start))
    );
  }

  async edit({ file, line, column, length, text }: Edit): Promise<CheckedEdit | undefined> {
    const found = await this.split(path.resolve(this.folder, file), line, column - 1, length);
    if (!found) return undefined;
    const range = new vscode.Range(line - 1, found.start, line - 1, found.end);
    return { location: new vscode.Location(found.uri, range), text, expected: found.text };
  }

  pathOf({ directory, file }: Frame): string {
    return path.resolve(this.folder, directory, file);
  }

  /** A line as the compiler read it, and where some of its bytes are among its characters. */
  private async split(file: string, line: number, offset: number, length: number) {
    if (!this.files.has(file)) this.files.set(file, this.read(file));
    const found = await this.files.get(file);
    const bytes = found?.lines[line - 1];
    if (!found || bytes === undefined) return undefined;
    const { uri, encoding } = found.document;
    const decode = (from: number, to?: number) =>
      vscode.workspace.decode(Buffer.from(bytes.slice(from, to), "latin1"), { encoding });
    const parts = [decode(0, offset), decode(offset, offset + length), decode(offset + length)];
    const [before = "", within = "", after = ""] = await Promise.all(parts);
    const start = before.length;
    return { uri, text: before + within + after, start, end: start + within.length };
  }

  private async read(file: string): Promise<File | undefined> {
    this.inputs.add(file);
    const real = realPath(file);
    const open = vscode.workspace.textDocuments.find(
      ({ uri }) => uri.scheme === "file" && realPath(uri.fsPath) === real,
    );
    const document =
      open ?? (await vscode.workspace.openTextDocument(file).then(undefined, () => undefined));
    return document && { document, lines: readBytes(file).toString("latin1").split(/\r?\n/) };
  }
}

/** Makes all the edits, or none if a line is not the one that was compiled. */
export async function applyEdits(edits: CheckedEdit[]): Promise<void> {
  const documents = await Promise.all(
    edits.map(({ location }) => Promise.resolve(vscode.workspace.openTextDocument(location.uri))),
  );
  const all = new vscode.WorkspaceEdit();
  edits.forEach(({ location: { uri, range }, text, expected }, index) => {
    const { line } = range.start;
    if (documents[index]?.getText(new vscode.Range(line, 0, line, Infinity)) !== expected) {
      const place = `Line ${line + 1} of ${path.basename(uri.fsPath)}`;
      throw new Error(`${place} is not the line that was compiled, so nothing was changed.`);
    }
    all.replace(uri, range, text);
  });
  if (!(await vscode.workspace.applyEdit(all))) throw new Error("The file could not be changed.");
}

/** The expression at `column`, or else the operator. A short one takes in the words beside it. */
function extent(line: string, column: number): [number, number] {
  const whole = [...line.matchAll(EXPRESSION)].find((it) => column < it.index + it[0].length);
  const operator = /^[-+*/%&|^<>=]+|^./.exec(line.slice(column))?.[0] ?? "";
  let [start, end] = [column, column + operator.length];
  if (whole && whole.index <= column) {
    [start, end] = [whole.index, whole.index + whole[0].length];
    // An index is an expression of its own.
    const open = line.lastIndexOf("[", column - 1);
    const close = line.indexOf("]", open);
    if (start < open && column < close) {
      const inner = extent(line.slice(open + 1, close), column - open - 1);
      [start, end] = [open + 1 + inner[0], open + 1 + inner[1]];
    }
  }
  while (end - start < SHORTEST_MARK) {
    const left = LAST_WORD.exec(line.slice(0, start));
    const right = /^\s*(\w+|\S)/.exec(line.slice(end));
    if (left) start = left.index;
    else if (right) end += right[0].length;
    else break;
  }
  return [start, end];
}
