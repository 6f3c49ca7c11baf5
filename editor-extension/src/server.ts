// The language server's life: started when first needed, and restarted when it ends unasked.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { IR_DOCUMENTS } from "./documents";
import { MIDDLEWARE } from "./middleware";

export const PATH_SETTING = "memssa.server.path";
/** A server that ends this often within the window would only end again. */
const CRASH_LIMIT = 3;
const CRASH_WINDOW_MS = 3 * 60 * 1000;

/** What differs between a desktop and a browser. The message of a failure is for the user. */
export interface Launcher {
  /** The `memssa` program, which is the command line too. */
  program(): Promise<string>;
  start(options: lsp.LanguageClientOptions): Promise<lsp.BaseLanguageClient>;
}

export class Server {
  readonly log = vscode.window.createOutputChannel("memssa", { log: true });
  private readonly subscriptions: vscode.Disposable;
  /** Settles to `undefined` if the server did not start, which the user has then been told. */
  private client?: Promise<lsp.BaseLanguageClient | undefined>;

  constructor(private readonly launcher: Launcher) {
    const startFor = (document: vscode.TextDocument) => {
      if (vscode.languages.match(IR_DOCUMENTS, document)) this.client ??= this.start();
    };
    vscode.workspace.textDocuments.forEach(startFor);
    this.subscriptions = vscode.Disposable.from(
      this.log,
      vscode.workspace.onDidOpenTextDocument(startFor),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (!this.client || !change.affectsConfiguration(PATH_SETTING)) return;
        // The client first tells the old server of the change, and complains if that has gone.
        setTimeout(() => void this.restart());
      }),
    );
  }

  /** The client of the running server. */
  async running(): Promise<lsp.BaseLanguageClient> {
    const client = await (this.client ??= this.start());
    if (!client?.needsStop()) {
      throw new Error('The memssa server is not running. Run "memssa: Restart Server".');
    }
    return client;
  }

  async request<Params, Result>(
    type: lsp.RequestType<Params, Result, void>,
    params: lsp.RequestParam<Params>,
  ): Promise<Result> {
    return (await this.running()).sendRequest(type, params);
  }

  async program(): Promise<string> {
    return this.launcher.program();
  }

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop in good order: ${String(error)}`);
    });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async start(): Promise<lsp.BaseLanguageClient | undefined> {
    try {
      return await this.launcher.start(this.options());
    } catch (error) {
      const { message, cause } = error instanceof Error ? error : new Error(String(error));
      this.log.error(message, cause);
      void this.report(message);
      return undefined;
    }
  }

  private options(): lsp.LanguageClientOptions {
    let crashes: number[] = [];
    return {
      documentSelector: IR_DOCUMENTS,
      outputChannel: this.log,
      middleware: MIDDLEWARE,
      markdown: { isTrusted: { enabledCommands: ["memssa.goTo", "memssa.showWriters"] } },
      initializationOptions: () => ({
        clientCommands: true,
        commandLinks: true,
        writersLink: true,
        demangledOutline: true,
        memssa: vscode.workspace.getConfiguration().get("memssa"),
      }),
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => {
          crashes = [...crashes.filter((time) => Date.now() - time < CRASH_WINDOW_MS), Date.now()];
          if (crashes.length < CRASH_LIMIT) {
            return { action: lsp.CloseAction.Restart, handled: true };
          }
          void this.report(
            `The memssa server crashed ${CRASH_LIMIT} times. The log may say why. ` +
              "Close the file that you last opened or edited, then restart the server.",
          );
          return { action: lsp.CloseAction.DoNotRestart, handled: true };
        },
      },
    };
  }

  private async report(message: string): Promise<void> {
    const actions = ["Restart Server", "Open Settings", "Show Log"] as const;
    const choice = await vscode.window.showErrorMessage(message, ...actions);
    if (choice === "Restart Server") {
      await this.restart();
    } else if (choice === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
    } else if (choice === "Show Log") {
      this.log.show();
    }
  }
}
