// Builds the server, packs it with the extension into a .vsix, and installs that if asked to.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

import { buildWasm, cargo } from "../../server/web/build.mjs";

const USAGE = `Options:
  --install      install the .vsix
  --editor NAME  the editor's command; otherwise the first of code, code-insiders, codium
                 and code-server on PATH
  --server FILE  bundle this server instead of building one
  --universal    bundle the WebAssembly server, which runs on every machine and in a browser
  --out FILE     where to write the .vsix; otherwise memssa.vsix in the repository`;
const EDITORS = ["code", "code-insiders", "codium", "code-server"];

const extension = fileURLToPath(new URL("..", import.meta.url));
const repository = path.join(extension, "..");
const dist = path.join(extension, "dist");
const isWindows = process.platform === "win32";

function buildServer() {
  return cargo("build", ["--release", "--package", "memssa"]).executable;
}

/** On this page VS Code shows images from the web alone. The walkthrough has the screenshots. */
function page() {
  const text = fs.readFileSync(path.join(extension, "README.md"), "utf8");
  return text.replace(/^!\[.*\r?\n/gm, "");
}

async function bundle() {
  const common = {
    absWorkingDir: repository,
    outdir: dist,
    entryNames: "[name]",
    bundle: true,
    minify: true,
    external: ["vscode"],
  };
  await build({
    ...common,
    entryPoints: ["editor-extension/src/extension.ts", "server/web/js/node-worker.mjs"],
    platform: "node",
    target: "node20",
  });
  await build({
    ...common,
    entryPoints: ["editor-extension/src/web.ts", "server/web/js/browser-worker.mjs"],
    format: "cjs",
    alias: {
      "vscode-languageclient/node": "vscode-languageclient/browser",
      "node:path": "path-browserify",
    },
  });
}

/** Without a native `server`, the package is universal. */
async function pack(server, vsix) {
  fs.rmSync(dist, { recursive: true, force: true });
  await bundle();
  if (server) fs.copyFileSync(server, path.join(dist, isWindows ? "memssa.exe" : "memssa"));
  else fs.copyFileSync(buildWasm(), path.join(dist, "memssa.wasm"));
  fs.copyFileSync(path.join(repository, "LICENSE"), path.join(dist, "LICENSE.txt"));
  for (const file of ["images", "examples/brighten.ll", "examples/brighten.c"]) {
    fs.cpSync(path.join(repository, "docs", file), path.join(dist, file), { recursive: true });
  }
  fs.writeFileSync(path.join(dist, "README.md"), page());
  await createVSIX({
    cwd: extension,
    packagePath: vsix,
    target: server && `${process.platform}-${process.arch}`,
    readmePath: "dist/README.md",
    rewriteRelativeLinks: false,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
}

function isOnPath(command) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders.some((folder) => fs.existsSync(path.join(folder, command)));
}

function install(vsix, editor = EDITORS.find(isOnPath)) {
  if (editor === undefined) {
    throw new Error(
      `none of ${EDITORS.join(", ")} is on PATH. Name your editor with --editor, ` +
        `or run "Extensions: Install from VSIX" in it and choose ${vsix}`,
    );
  }
  // On Windows an editor's command is a batch file, which only a shell can run.
  const quote = (word) => (isWindows ? `"${word}"` : word);
  execFileSync(quote(editor), ["--install-extension", quote(vsix), "--force"], {
    stdio: "inherit",
    shell: isWindows,
  });
}

try {
  const { values } = parseArgs({
    options: {
      install: { type: "boolean" },
      editor: { type: "string" },
      server: { type: "string" },
      universal: { type: "boolean" },
      out: { type: "string", default: path.join(repository, "memssa.vsix") },
      help: { type: "boolean" },
    },
  });
  if (values.help) {
    console.log(USAGE);
  } else {
    const vsix = path.resolve(values.out);
    await pack(values.universal ? undefined : (values.server ?? buildServer()), vsix);
    if (values.install) install(vsix, values.editor);
  }
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
