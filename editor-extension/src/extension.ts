// The extension is thin: it starts the server, and shows what the server says.

import type * as vscode from "vscode";

import { registerBitcode } from "./bitcode";
import { command } from "./command";
import { openExample } from "./example";
import { registerGraph } from "./graph";
import { registerHistoryList } from "./history/list";
import { registerSteps } from "./history/steps";
import { registerFunctionViews } from "./large-files/functions";
import { registerOffers } from "./large-files/offers";
import { registerLoops } from "./loops";
import { registerNavigation } from "./navigation";
import { Server } from "./server";

let current: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (current = new Server(context));
  context.subscriptions.push(
    server,
    command("restartServer", () => server.restart()),
    command("openExample", () => openExample(context)),
    ...registerNavigation(server),
    ...registerGraph(server),
    ...registerFunctionViews(server),
    ...registerOffers(),
    ...registerBitcode(server),
    ...registerLoops(server),
    ...registerHistoryList(server),
    ...registerSteps(server),
  );
}

export async function deactivate(): Promise<void> {
  await current?.stop();
}
