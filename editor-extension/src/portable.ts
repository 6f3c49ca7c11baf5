// The features that need neither Node nor a disk, and so work in a browser too.

import * as vscode from "vscode";

import { command } from "./command";
import { openExample } from "./example";
import { registerGraph } from "./graph";
import { registerNavigation } from "./navigation";
import { recognizePastedIr } from "./pasted";
import type { Server } from "./server";

export function registerPortable(
  context: vscode.ExtensionContext,
  server: Server,
): vscode.Disposable[] {
  return [
    vscode.Disposable.from(server),
    command("restartServer", () => server.restart()),
    command("openExample", () => openExample(context)),
    recognizePastedIr(context),
    ...registerNavigation(server),
    ...registerGraph(server),
  ];
}
