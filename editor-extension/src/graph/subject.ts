// The document that the panel shows, and the places in it that move with its edits.

import * as vscode from "vscode";

import { IR_DOCUMENTS, baseName } from "../documents";
import type { GraphResult } from "./protocol";

export class Subject {
  /** The offsets of the function on show and of the selected access. */
  private shown?: number;
  private selected?: number;
  /** Where the last edit or click in the graph left the cursor. */
  private settled?: number;
  /** Names the text and the function on show. An edit clears it. */
  stamp?: string;

  constructor(public editor: vscode.TextEditor) {}

  get document(): vscode.TextDocument {
    return this.editor.document;
  }

  get name(): string {
    return baseName(this.document.uri);
  }

  /** VS Code keeps a document for minutes after its last tab is closed. */
  get isOpen(): boolean {
    const uri = this.document.uri.toString();
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const hasTab = tabs.some(
      ({ input }) =>
        (input instanceof vscode.TabInputText && input.uri.toString() === uri) ||
        (input instanceof vscode.TabInputTextDiff && input.modified.toString() === uri),
    );
    const isVisible = vscode.window.visibleTextEditors.includes(this.editor);
    return (hasTab || isVisible) && !this.document.isClosed && holdsIr(this.editor);
  }

  /** The place of the selected access, if there is one. */
  selection(): vscode.Position[] {
    return this.selected === undefined ? [] : [this.document.positionAt(this.selected)];
  }

  /** A place in the function on show, if there is one. */
  anchor(): vscode.Position[] {
    const offset = this.selected ?? this.shown;
    return offset === undefined ? [] : [this.document.positionAt(offset)];
  }

  /** Notes what the page is about to show, and returns its stamp. */
  show({ line, selected }: GraphResult): string {
    const { document } = this;
    this.shown = document.offsetAt(document.lineAt(line).range.end);
    this.selected = selected
      ? document.offsetAt(new vscode.Position(selected.line, selected.character))
      : undefined;
    return (this.stamp = `${document.uri.toString()} ${document.version} ${line}`);
  }

  showNothing(): void {
    this.shown = this.selected = this.stamp = undefined;
  }

  edit(changes: readonly vscode.TextDocumentContentChangeEvent[]): void {
    this.stamp = undefined;
    for (const change of changes) {
      this.shown = shift(this.shown, change);
      this.selected = shift(this.selected, change);
      this.settled = change.rangeOffset + change.text.length;
    }
  }

  /** Whether the user has moved the cursor. Typing and clicks in the graph move it too. */
  hasCursorMoved(): boolean {
    if (this.document.offsetAt(this.editor.selection.active) === this.settled) return false;
    this.settled = undefined;
    return true;
  }

  /** The focus stays in the graph, so that its keys go on working. */
  async moveCursor(position: vscode.Position): Promise<void> {
    const { document, viewColumn = vscode.ViewColumn.One } = this.editor;
    const selection = new vscode.Selection(position, position);
    this.settled = document.offsetAt(position);
    if (!vscode.window.visibleTextEditors.includes(this.editor)) {
      const options = { viewColumn, selection, preserveFocus: true };
      this.editor = await vscode.window.showTextDocument(document, options);
    }
    this.editor.selection = selection;
    this.editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }
}

export function holdsIr(editor: vscode.TextEditor): boolean {
  return vscode.languages.match(IR_DOCUMENTS, editor.document) > 0;
}

/** Where an offset is after a change, unless the change removed it. */
function shift(
  offset: number | undefined,
  { rangeOffset, rangeLength, text }: vscode.TextDocumentContentChangeEvent,
): number | undefined {
  if (offset === undefined) return undefined;
  if (offset >= rangeOffset + rangeLength) return offset + text.length - rangeLength;
  return offset <= rangeOffset ? offset : undefined;
}
