// The entry for a browser, as on vscode.dev. The bundler refuses whatever here would need Node.

import * as vscode from "vscode";

import { browserThread } from "../../server/web/js/browser-thread.mjs";
import { registerSteps } from "./history/steps";
import { WasmClient } from "./launch/wasm";
import { registerPortable } from "./portable";
import { Server } from "./server";

const NEEDS_DESKTOP =
  "This needs a compiler or a disk, which a browser lacks. Use VS Code on a desktop, or a remote window.";

interface Manifest {
  contributes: { commands: { command: string }[] };
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const worker = vscode.Uri.joinPath(context.extensionUri, "dist", "browser-worker.js");
  const server = new Server({
    program: () => Promise.reject(new Error(NEEDS_DESKTOP)),
    async start(options) {
      // A worker cannot be loaded from every scheme that an extension may lie under.
      const script = new TextDecoder().decode(await vscode.workspace.fs.readFile(worker));
      const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
      const client = new WasmClient(context.extensionUri, browserThread(url), options);
      await client.start();
      return client;
    },
  });
  context.subscriptions.push(...registerPortable(context, server), ...registerSteps(server));

  const registered = await vscode.commands.getCommands();
  const { commands } = (context.extension.packageJSON as Manifest).contributes;
  const refuse = () => void vscode.window.showErrorMessage(NEEDS_DESKTOP);
  for (const { command } of commands.filter((it) => !registered.includes(it.command))) {
    context.subscriptions.push(vscode.commands.registerCommand(command, refuse));
  }
  context.subscriptions.push(
    vscode.window.registerCustomEditorProvider("memssa.bitcode", {
      openCustomDocument: () => Promise.reject(new Error(NEEDS_DESKTOP)),
      resolveCustomEditor: () => undefined,
    }),
  );
}
