// Marks as squiggles, hovers and quick fixes. VS Code merges each with other extensions' own.

import * as vscode from "vscode";

import { type Findings, type Mark, readBytes } from "./marks";

/** Any file may be included, whatever its language. */
const FILES = { scheme: "file" };
const MOST_WRITERS = 2;

export class Display implements vscode.HoverProvider, vscode.CodeActionProvider {
  private readonly diagnostics = vscode.languages.createDiagnosticCollection("memssa loops");
  /** By the URI of the source that was compiled, the latest last. */
  private readonly findings = new Map<string, Findings>();
  private marks: Mark[] = [];
  private providers?: vscode.Disposable;

  show(source: vscode.Uri, findings: Findings): void {
    this.findings.delete(source.toString());
    this.findings.set(source.toString(), findings);
    this.publish();
  }

  /** Takes away all that was found with the old text of `file`. */
  forget(file: vscode.Uri): void {
    for (const [source, { files }] of this.findings) {
      if (!files.has(file.toString())) continue;
      this.findings.delete(source);
      this.publish();
    }
  }

  /** VS Code tells of no change to a file while it is closed. */
  forgetIfChanged(file: vscode.Uri): void {
    const known = [...this.findings.values()].flatMap(
      ({ files }) => files.get(file.toString()) ?? [],
    );
    if (known.some((bytes) => bytes !== readBytes(file.fsPath))) this.forget(file);
  }

  dispose(): void {
    this.diagnostics.dispose();
    this.providers?.dispose();
  }

  provideHover({ uri }: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined {
    const marks = this.marksAt(uri, new vscode.Range(position, position));
    return marks[0] && new vscode.Hover(marks.map(hoverText), marks[0].location.range);
  }

  provideCodeActions({ uri }: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    const actions = this.marksAt(uri, range).flatMap(codeActions);
    return [...new Map(actions.map((action) => [action.title, action])).values()];
  }

  private marksAt(uri: vscode.Uri, range: vscode.Range): Mark[] {
    return this.marks.filter(
      ({ location }) =>
        location.uri.toString() === uri.toString() && location.range.intersection(range),
    );
  }

  private publish(): void {
    // Two sources may include the same loop, and one source may inline it twice.
    const key = ({ location, name }: Mark) =>
      JSON.stringify([location.uri.toString(), location.range, name]);
    const all = [...this.findings.values()].flatMap((it) => it.marks.toReversed());
    this.marks = [...new Map(all.map((mark) => [key(mark), mark])).values()].reverse();
    this.diagnostics.clear();
    this.diagnostics.set(this.marks.map((mark) => [mark.location.uri, [diagnostic(mark)]]));
    // Registered late, so that a user who never asks has no file's hover wait for us.
    this.providers ??= vscode.Disposable.from(
      vscode.languages.registerHoverProvider(FILES, this),
      vscode.languages.registerCodeActionsProvider(FILES, this, {
        providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
      }),
    );
  }
}

function diagnostic({ location, name }: Mark): vscode.Diagnostic {
  const message = name === null ? "Stuck load" : `Stuck load: ${name}`;
  const result = new vscode.Diagnostic(
    location.range,
    message,
    vscode.DiagnosticSeverity.Information,
  );
  result.source = "memssa";
  return result;
}

function commands({ ir, history }: Mark): vscode.Command[] {
  return [
    { title: "Show IR", command: "memssa.showLoadInIr", arguments: placeArguments(ir) },
    { title: "Show Graph", command: "memssa.showLoadInGraph", arguments: placeArguments(ir) },
    { title: "Show History", command: "memssa.showLoadHistory", arguments: history },
  ];
}

function hoverText(mark: Mark): vscode.MarkdownString {
  const { answer, writers } = mark;
  const text = new vscode.MarkdownString();
  const links = [
    ...writers.slice(0, MOST_WRITERS).map(({ title, location }) => ({
      title: `Go to ${withoutBackticks(title)}`,
      command: "memssa.goTo",
      arguments: placeArguments(location),
    })),
    ...commands(mark),
  ];
  links.forEach(({ title, command, arguments: given = [] }, index) => {
    text.appendMarkdown(index > 0 ? " · [" : "[").appendText(title);
    text.appendMarkdown(`](command:${command}?${encode(given)})`);
  });
  text.isTrusted = { enabledCommands: links.map((it) => it.command) };
  return text.appendMarkdown(`\n\n${answer}`);
}

function codeActions(mark: Mark): vscode.CodeAction[] {
  const kind = vscode.CodeActionKind.QuickFix;
  const edits = mark.fixes.map(({ title, edit }) =>
    Object.assign(new vscode.CodeAction(withoutBackticks(title), kind), { edit }),
  );
  const shows = commands(mark).map((command) =>
    Object.assign(new vscode.CodeAction(command.title, kind), { command }),
  );
  return [...edits, ...shows];
}

function placeArguments({ uri, range: { start } }: vscode.Location): unknown[] {
  return [uri.toString(), { line: start.line, character: start.character }];
}

/** VS Code decodes a link's arguments twice, so a URI's own `%` travels as an escape of JSON. */
function encode(commandArguments: unknown[]): string {
  const json = JSON.stringify(commandArguments).replaceAll("%", "\\u0025");
  return encodeURIComponent(json).replaceAll("(", "%28").replaceAll(")", "%29");
}

/** A menu or a link would show them as they are. */
function withoutBackticks(title: string): string {
  return title.replaceAll("`", "");
}
