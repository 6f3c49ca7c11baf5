// The server as WebAssembly, in a worker of Node or of a browser.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { Supervisor } from "../../../server/web/js/supervisor.mjs";
import type { Spawn } from "../../../server/web/js/types";

export class WasmClient extends lsp.BaseLanguageClient {
  constructor(
    private readonly extension: vscode.Uri,
    private readonly spawn: Spawn,
    options: lsp.LanguageClientOptions,
  ) {
    super("memssa", "memssa", options);
  }

  protected async createMessageTransports(): Promise<lsp.MessageTransports> {
    const file = vscode.Uri.joinPath(this.extension, "dist", "memssa.wasm");
    const messages = new lsp.Emitter<lsp.Message>();
    const server = new Supervisor({
      wasm: await vscode.workspace.fs.readFile(file),
      spawn: this.spawn,
      onMessage: messages.fire.bind(messages),
    });
    const end = () => {
      server.dispose();
    };
    // The supervisor outlives its workers, so the connection never breaks.
    const never = new lsp.Emitter<never>().event;
    const events = { onError: never, onClose: never, dispose: end };
    const write = (message: lsp.Message) => {
      // The settings are a proxy, which a worker cannot be sent.
      server.send(JSON.parse(JSON.stringify(message)) as lsp.Message);
      return Promise.resolve();
    };
    return {
      reader: { ...events, onPartialMessage: never, listen: messages.event },
      writer: { ...events, write, end },
    };
  }
}
