// Runs `memssa loops`, which runs the user's compiler.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { text } from "node:stream/consumers";
import * as vscode from "vscode";

import type { Server } from "../server";
import type { Report } from "./report";

/** Writes the IR of `source` to the file `ir`, and reports on its loops. */
export async function compile(
  server: Server,
  source: vscode.Uri,
  ir: string,
  signal: AbortSignal,
): Promise<Report> {
  const flags = vscode.workspace
    .getConfiguration("memssa", source)
    .get<string[]>("loops.flags", []);
  const folder = path.dirname(source.fsPath);
  const program = await server.program();
  // A cancelled run cannot clean up after itself, so its temporary files go where we can.
  const scratch = await fs.mkdtemp(path.join(path.dirname(ir), "run-"));
  const saved = path.join(scratch, path.basename(ir));
  const words = ["loops", source.fsPath, "--format", "json", "--save-ir", saved];
  try {
    signal.throwIfAborted();
    const child = spawn(program, flags.length > 0 ? [...words, "--", ...flags] : words, {
      cwd: folder,
      env: { ...process.env, TMPDIR: scratch },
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
    return JSON.parse(report) as Report;
  } finally {
    await fs.rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** Ends the compilers too, which are in the child's process group. */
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
