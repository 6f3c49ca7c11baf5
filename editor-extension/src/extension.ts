// The extension is thin: it starts the server, and shows what the server says.

import type * as vscode from "vscode";

import { registerBitcode } from "./bitcode";
import { command } from "./command";
import { openExample } from "./example";
import { registerGraph } from "./graph";
import { registerHistory } from "./history";
import { registerFunctionViews } from "./large-files/functions";
import { registerOffers } from "./large-files/offers";
import { registerLoops } from "./loops";
import { registerNavigation } from "./navigation";
import { recognizePastedIr } from "./pasted";
import { Server } from "./server";

let current: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (current = new Server(context));
  context.subscriptions.push(
    server,
    command("restartServer", () => server.restart()),
    command("openExample", () => openExample(context)),
    recognizePastedIr(context),
    ...registerNavigation(server),
    ...registerGraph(server),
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
