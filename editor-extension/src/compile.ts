// Runs a command of `memssa` that runs the user's compiler.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { text } from "node:stream/consumers";
import * as vscode from "vscode";

import type { Server } from "./server";

const SOURCES = ["c", "cpp", "rust"].map((language) => ({ language, scheme: "file" }));

export function activeSourceEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !vscode.languages.match(SOURCES, editor.document)) {
    throw new Error("Put the cursor in a saved C, C++ or Rust file first.");
  }
  return editor;
}

export async function askForTrust(title: string): Promise<void> {
  const message = `${title} runs this project's compiler and build scripts, so it needs a trusted workspace.`;
  if (await vscode.window.showWarningMessage(message, "Manage Workspace Trust")) {
    await vscode.commands.executeCommand("workbench.trust.manage");
  }
}

/** A notification turns `[text](command:...)` into a link, and a compiler quotes the user's file. */
export function plain(message: string): string {
  return message.replaceAll("](", "]\u200b(");
}

/** Returns the JSON that the command prints. `call` ends in the flag with which it writes `ir`. */
export async function compile(
  server: Server,
  source: vscode.Uri,
  call: string[],
  ir: string,
  signal: AbortSignal,
): Promise<unknown> {
  const flags = vscode.workspace
    .getConfiguration("memssa", source)
    .get<string[]>("loops.flags", []);
  const folder = path.dirname(source.fsPath);
  const program = await server.program();
  // A cancelled run may leave half its IR, so that is written aside.
  const scratch = await fs.mkdtemp(path.join(path.dirname(ir), "run-"));
  const saved = path.join(scratch, path.basename(ir));
  const words = [...call, saved, "--format", "json"];
  try {
    signal.throwIfAborted();
    const child = spawn(program, flags.length > 0 ? [...words, "--", ...flags] : words, {
      cwd: folder,
      stdio: ["ignore", "pipe", "pipe"],
      detached: HAS_PROCESS_GROUPS,
    });
    signal.addEventListener("abort", () => {
      stop(child);
    });
    const [report, messages] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    signal.throwIfAborted();
    server.log.info(messages);
    if (child.exitCode !== 0)
      throw new Error(firstErrors(messages.replaceAll(folder + path.sep, "")));
    await fs.rename(saved, ir);
    return JSON.parse(report);
  } finally {
    await fs.rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** On SIGTERM it ends its compilers and removes its working files. */
function stop(child: ChildProcess): void {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  if (HAS_PROCESS_GROUPS) process.kill(-child.pid, "SIGTERM");
  else child.kill();
}

/** Our own error says what to do, and the compiler's first one where. */
function firstErrors(messages: string): string {
  const lines = messages.trim().split("\n");
  const errors = lines.filter((line) => /\berror(\[\w+\])?:/.test(line));
  return (errors.length > 0 ? errors : lines).slice(0, 2).join(" ");
}
