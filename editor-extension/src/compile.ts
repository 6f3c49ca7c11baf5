// Runs a command of `memssa` that runs the user's compiler.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import { text } from "node:stream/consumers";
import * as vscode from "vscode";

import { plain } from "./documents";
import type { Server } from "./server";

const FLAGS_SETTING = "memssa.loops.flags";
const CLANG_SETTING = "memssa.clang.path";
const OPT_SETTING = "memssa.opt.path";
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

/** Shows why `compile` failed, with the way to the setting if its words name that. */
export async function showFailure(server: Server, error: unknown): Promise<void> {
  const message = plain(error instanceof Error ? error.message : String(error));
  const setting = [FLAGS_SETTING, CLANG_SETTING, OPT_SETTING].find((it) => message.includes(it));
  const choices = setting ? ["Open Settings", "Show Log"] : ["Show Log"];
  const choice = await vscode.window.showErrorMessage(message, ...choices);
  if (choice === "Show Log") server.log.show();
  else if (choice) await vscode.commands.executeCommand("workbench.action.openSettings", setting);
}

/**
 * Returns the JSON that the command prints, and its notes. `call` ends in the flag with which it
 * writes `ir`.
 */
export async function compile(
  server: Server,
  source: vscode.Uri,
  call: string[],
  ir: string,
  signal: AbortSignal,
): Promise<{ answer: unknown; notes: string[] }> {
  const settings = vscode.workspace.getConfiguration(undefined, source);
  const flags = call.includes("--passes") ? [] : settings.get<string[]>(FLAGS_SETTING, []);
  const opt = settings.get<string>(OPT_SETTING, "");
  const clang = settings.get<string>(CLANG_SETTING, "");
  const folder = path.dirname(source.fsPath);
  const program = await server.program();
  const words = [...call, ir, "--format", "json"];
  signal.throwIfAborted();
  const child = spawn(program, flags.length > 0 ? [...words, "--", ...flags] : words, {
    cwd: folder,
    env: { ...process.env, ...(clang && { MEMSSA_CLANG: clang }), ...(opt && { MEMSSA_OPT: opt }) },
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
  const lines = inEditorTerms(messages.replaceAll(folder + path.sep, ""))
    .trim()
    .split("\n");
  if (child.exitCode !== 0) throw new Error(firstErrors(lines));
  const notes = lines.flatMap((line) => /: note: (?!compiled with )(.*)/.exec(line)?.[1] ?? []);
  return { answer: JSON.parse(report), notes };
}

const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** `memssa` ends its compilers and removes its files. The group has any script that wraps it. */
function stop(child: ChildProcess): void {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  if (HAS_PROCESS_GROUPS) process.kill(-child.pid, "SIGTERM");
  else child.kill();
}

/** Our own error says what to do, and the compiler's first one where. */
function firstErrors(lines: string[]): string {
  const errors = lines.filter((line) => /\berror(\[\w+\])?:|^\S*opt[\w.-]*: /.test(line));
  return (errors.length > 0 ? errors : lines).slice(0, 2).join(" ");
}

/** The command line's flags and environment are settings here. */
function inEditorTerms(messages: string): string {
  return messages
    .replaceAll("after `--`", `in the setting ${FLAGS_SETTING}`)
    .replaceAll("follow `--`", `go in the setting ${FLAGS_SETTING}`)
    .replaceAll("Use -O2", `Use -O2 in the setting ${FLAGS_SETTING}`)
    .replaceAll("MEMSSA_CLANG", `the setting ${CLANG_SETTING}`);
}
