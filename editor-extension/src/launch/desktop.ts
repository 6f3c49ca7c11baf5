// Under Node: the `memssa` program if there is one, and otherwise the WebAssembly server.

import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { nodeThread } from "../../../server/web/js/node-thread.mjs";
import { type Launcher, PATH_SETTING } from "../server";
import { WasmClient } from "./wasm";

const NAME = process.platform === "win32" ? "memssa.exe" : "memssa";
const PROBE_TIMEOUT_MS = 20 * 1000;

export class DesktopLauncher implements Launcher {
  constructor(private readonly context: vscode.ExtensionContext) {}

  async program(): Promise<string> {
    const found = await this.find();
    if (found) return found;
    throw new Error(
      `This runs a compiler, so it needs the memssa program, version ${this.version()}. ` +
        `Put that on PATH, or name it in the setting ${PATH_SETTING}.`,
    );
  }

  async start(options: lsp.LanguageClientOptions): Promise<lsp.BaseLanguageClient> {
    const command = await this.find();
    try {
      const client = await this.client(command, options);
      await client.start();
      return client;
    } catch (cause) {
      const remedy = chosenProgram()
        ? `Correct the setting ${PATH_SETTING}, or clear it to use the bundled server.`
        : `Build one with "cargo install" and name it in the setting ${PATH_SETTING}.`;
      const name = command ?? "memssa.wasm";
      throw new Error(`The memssa server "${name}" ${failure(cause)}. ${remedy}`, { cause });
    }
  }

  private async client(
    command: string | undefined,
    options: lsp.LanguageClientOptions,
  ): Promise<lsp.BaseLanguageClient> {
    if (command === undefined) {
      const spawn = nodeThread(this.context.asAbsolutePath("dist/node-worker.js"));
      return new WasmClient(this.context.extensionUri, spawn, options);
    }
    await probe(command);
    return new lsp.LanguageClient("memssa", { command, args: ["lsp"] }, options);
  }

  private async find(): Promise<string | undefined> {
    return chosenProgram() || (await this.bundled()) || this.installed();
  }

  private async bundled(): Promise<string | undefined> {
    const file = this.context.asAbsolutePath(`dist/${NAME}`);
    // Some ways of copying an extension lose the run bit. If this fails, so will the probe.
    await fs.promises.chmod(file, 0o755).catch(() => undefined);
    return fs.existsSync(file) ? file : undefined;
  }

  /** A relative folder on PATH would let a workspace choose the program. Another version may lack a method. */
  private async installed(): Promise<string | undefined> {
    const folders = (process.env.PATH ?? "")
      .split(path.delimiter)
      .filter((it) => path.isAbsolute(it));
    for (const file of folders.map((it) => path.join(it, NAME)).filter(fs.existsSync)) {
      if ((await probe(file).catch(() => undefined)) === this.version()) return file;
    }
    return undefined;
  }

  private version(): string {
    return (this.context.extension.packageJSON as { version: string }).version;
  }
}

function chosenProgram(): string {
  return vscode.workspace.getConfiguration().get<string>(PATH_SETTING, "");
}

/**
 * Returns the program's version. The client library would answer a missing or wrong program with
 * several obscure messages.
 */
async function probe(command: string): Promise<string> {
  const run = promisify(execFile)(command, ["--version"], { timeout: PROBE_TIMEOUT_MS });
  const { stdout } = await run;
  const [name, version] = stdout.split(/\s/);
  if (name !== "memssa" || !version) throw new Error(`${command} --version printed: ${stdout}`);
  return version;
}

function failure(error: unknown): string {
  const isMissing = error instanceof Error && "code" in error && error.code === "ENOENT";
  return isMissing ? "was not found" : "did not start";
}
