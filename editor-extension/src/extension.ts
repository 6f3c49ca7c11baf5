// The extension is thin: it starts the server, and shows what the server says.

import type * as vscode from "vscode";

import { registerBitcode } from "./bitcode";
import { registerHistory } from "./history";
import { registerFunctionViews } from "./large-files/functions";
import { registerOffers } from "./large-files/offers";
import { DesktopLauncher } from "./launch/desktop";
import { registerLoops } from "./loops";
import { registerPortable } from "./portable";
import { Server } from "./server";

let current: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (current = new Server(new DesktopLauncher(context)));
  context.subscriptions.push(
    ...registerPortable(context, server),
    ...registerFunctionViews(server),
    ...registerOffers(),
    ...registerBitcode(server),
    ...registerLoops(server),
    ...registerHistory(server),
  );
}

export async function deactivate(): Promise<void> {
  await current?.stop();
}
