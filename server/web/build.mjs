// Builds the server as WebAssembly. Run by itself, it prints where the file is.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
/** The stack cannot grow, so it starts as large as a native thread's. */
const STACK_SIZE = 16 << 20;

/**
 * Runs a building command of Cargo, whose settings may move the target folder.
 *
 * @param {string} command
 * @param {string[]} words
 * @returns {{ executable: string | null, filenames: string[] }} What it built last.
 */
export function cargo(command, words) {
  const flags = ["--locked", "--message-format=json-render-diagnostics"];
  const messages = execFileSync("cargo", [command, ...flags, ...words], {
    cwd: fileURLToPath(new URL("../..", import.meta.url)),
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const lines = messages.trim().split("\n");
  return lines.map((line) => JSON.parse(line)).findLast((it) => it.reason === "compiler-artifact");
}

/** @returns {string} The path of the module. `MEMSSA_WASM` names one that is built already. */
export function buildWasm() {
  if (process.env.MEMSSA_WASM) return process.env.MEMSSA_WASM;
  const question = ["--print", "target-libdir", "--target", TARGET];
  if (!fs.existsSync(execFileSync("rustc", question, { encoding: "utf8" }).trim())) {
    throw new Error(`Rust lacks the target ${TARGET}. Run: rustup target add ${TARGET}`);
  }
  const { filenames } = cargo("rustc", [
    ...["--package", "memssa-web", "--profile", "web", "--target", TARGET],
    ...["--crate-type", "cdylib", "--", `-Clink-arg=-zstack-size=${STACK_SIZE}`],
  ]);
  return String(filenames.find((file) => file.endsWith(".wasm")));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(buildWasm());
