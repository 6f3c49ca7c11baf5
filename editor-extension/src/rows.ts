// A view that lists rows, each of which may hold others. It is hidden until it has one.

import * as vscode from "vscode";

export interface Row {
  /** A row that gains children under the same id stays closed. */
  id?: string;
  label: string;
  description?: string;
  tooltip?: string | vscode.MarkdownString;
  iconPath?: vscode.ThemeIcon;
  command?: vscode.Command;
  children?: Row[];
  isCollapsed?: boolean;
}

export class Rows implements vscode.TreeDataProvider<Row> {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  readonly view: vscode.TreeView<Row>;
  private roots: Row[] = [];
  private readonly parents = new WeakMap<Row, Row>();

  /** `id` is also the context key on which the view shows. */
  constructor(private readonly id: string) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  async set(roots: Row[]): Promise<void> {
    const adopt = (parent: Row) => {
      for (const child of parent.children ?? []) {
        this.parents.set(child, parent);
        adopt(child);
      }
    };
    roots.forEach(adopt);
    this.roots = roots;
    this.changes.fire(undefined);
    await vscode.commands.executeCommand("setContext", this.id, roots.length > 0);
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.roots;
  }

  getParent(row: Row): Row | undefined {
    return this.parents.get(row);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    const state = row.isCollapsed ? Collapsed : Expanded;
    return Object.assign(new vscode.TreeItem(row.label, row.children?.length ? state : None), row);
  }

  dispose(): void {
    this.view.dispose();
    this.changes.dispose();
  }
}
