// Marks as squiggles, hovers and quick fixes. VS Code merges each with other extensions' own.

import * as vscode from "vscode";

import { placeName, withoutBackticks } from "../documents";
import { distinct, type Fix, type Mark } from "./marks";

/** Any file may be included, whatever its language. */
const FILES = { scheme: "file" };

export class Display implements vscode.HoverProvider, vscode.CodeActionProvider {
  private readonly diagnostics = vscode.languages.createDiagnosticCollection("memssa loops");
  private marks: Mark[] = [];
  private providers?: vscode.Disposable;

  show(marks: Mark[]): void {
    this.marks = marks;
    this.diagnostics.clear();
    this.diagnostics.set(marks.map((mark) => [mark.location.uri, [diagnostic(mark)]]));
    // Registered late, so that a user who never asks has no file's hover wait for us.
    this.providers ??= vscode.Disposable.from(
      vscode.languages.registerHoverProvider(FILES, this),
      vscode.languages.registerCodeActionsProvider(FILES, this, {
        providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
      }),
    );
  }

  hasMarksIn(file: vscode.Uri): boolean {
    return this.diagnostics.has(file);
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
    const marks = this.marksAt(uri, range);
    const fixes = distinct(marks.flatMap((it) => it.fixes)).map(fixCommand);
    return [...fixes, ...marks.slice(0, 1).flatMap(commands)].map((command) =>
      Object.assign(new vscode.CodeAction(command.title, vscode.CodeActionKind.QuickFix), {
        command,
      }),
    );
  }

  private marksAt(uri: vscode.Uri, range: vscode.Range): Mark[] {
    return this.marks.filter(
      ({ location }) =>
        location.uri.toString() === uri.toString() && location.range.intersection(range),
    );
  }
}

function diagnostic({ kind, location, name }: Mark): vscode.Diagnostic {
  const message = name === null ? `Stuck ${kind}` : `Stuck ${kind}: ${name}`;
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
    ...(history
      ? [{ title: "Show History", command: "memssa.showLoadHistory", arguments: history }]
      : []),
  ];
}

function hoverText(mark: Mark): vscode.MarkdownString {
  const { answer, writers } = mark;
  const text = new vscode.MarkdownString();
  const links = [
    ...writers.map(({ title, location }) => ({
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

/** A command, since the text is checked only when the user has chosen. */
function fixCommand({ title, edits }: Fix): vscode.Command {
  const places = new Set(edits.map((it) => placeName(it.location)));
  return {
    title: `${withoutBackticks(title)} (${[...places].join(", ")})`,
    command: "memssa.applyRemedy",
    arguments: [edits],
  };
}

function placeArguments({ uri, range: { start } }: vscode.Location): unknown[] {
  return [uri.toString(), { line: start.line, character: start.character }];
}

/** VS Code decodes a link's arguments twice, so a URI's own `%` travels as an escape of JSON. */
function encode(commandArguments: unknown[]): string {
  const json = JSON.stringify(commandArguments).replaceAll("%", "\\u0025");
  return encodeURIComponent(json).replaceAll("(", "%28").replaceAll(")", "%29");
}
