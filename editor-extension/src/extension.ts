// The extension is thin: it starts the server, and shows what the server says.

import * as vscode from "vscode";

import { registerNavigation } from "./navigation";
import { Server } from "./server";

let current: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (current = new Server(context));
  context.subscriptions.push(
    server,
    vscode.commands.registerCommand("memssa.restartServer", () => server.restart()),
    ...registerNavigation(),
  );
}

export async function deactivate(): Promise<void> {
  await current?.stop();
}
