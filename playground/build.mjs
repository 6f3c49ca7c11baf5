// Writes the playground to target/playground, as plain files for any static host.

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

import { buildWasm } from "../server/web/build.mjs";
import { Instance } from "../server/web/js/instance.mjs";

/** The page's script and styles are its own, and never change. */
const NONCE = "playground";

const repository = fileURLToPath(new URL("..", import.meta.url));
const site = path.join(repository, "target", "playground");

/**
 * The page of VS Code's panel, with a script that stands in for VS Code.
 *
 * @param {Buffer<ArrayBuffer>} wasm
 */
function graphPage(wasm) {
  const server = new Instance(new WebAssembly.Module(wasm));
  /** @type {(method: string, params: object) => unknown} */
  const ask = (method, params) =>
    server.run({ message: { jsonrpc: "2.0", id: 0, method, params } }).messages[0]?.result;
  ask("initialize", {});
  const page = String(ask("memssa/graphPage", { nonce: NONCE }));
  return page.replace("<body>", `<body><script nonce="${NONCE}" src="frame.js"></script>`);
}

try {
  const wasm = fs.readFileSync(buildWasm());
  fs.rmSync(site, { recursive: true, force: true });
  await build({
    absWorkingDir: repository,
    entryPoints: {
      main: "playground/src/main.ts",
      frame: "playground/src/frame.ts",
      worker: "server/web/js/browser-worker.mjs",
      style: "playground/style.css",
      index: "playground/index.html",
      icon: "editor-extension/icon.svg",
    },
    loader: { ".ll": "text", ".log": "text", ".html": "copy", ".svg": "copy" },
    outdir: site,
    bundle: true,
    minify: true,
  });
  fs.writeFileSync(path.join(site, "memssa.wasm"), wasm);
  fs.writeFileSync(path.join(site, "graph.html"), graphPage(wasm));
  fs.copyFileSync(path.join(repository, "LICENSE"), path.join(site, "LICENSE.txt"));
  console.log(`The playground is in ${site}`);
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
