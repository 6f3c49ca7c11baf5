// Packages the extension, installs it into a fresh code-server, and opens that in Chromium.

import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

import { Workbench } from "./workbench.mjs";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));
export const server = path.resolve(
  process.env.MEMSSA ?? path.join(repository, "target/debug/memssa"),
);

const CODE_SERVER_FLAGS = [
  ...["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry"],
  ...["--disable-update-check", "--disable-proxy"],
];
const CHROMIUM_FLAGS = [
  ...["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  ...["--disable-gpu", "--disable-quic", "--no-first-run"],
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "window.menuStyle": "custom",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.editor.enablePreview": false,
  "workbench.editorLargeFileConfirmation": 1024,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
};

/** The program that the environment variable names, or else the one on PATH. */
function program(variable, name) {
  const candidates = process.env.PATH.split(path.delimiter).map((it) => path.join(it, name));
  const found = process.env[variable] ?? candidates.find((it) => fs.existsSync(it));
  if (!found) throw new Error(`${name} is not on PATH, and ${variable} is not set`);
  return path.resolve(found);
}

async function address(codeServer) {
  for await (const line of readline.createInterface(codeServer.stdout)) {
    const match = /listening on (http:\S+)/.exec(line);
    if (match) return match[1];
  }
  throw new Error("code-server ended before it listened");
}

export function launchBrowser() {
  return chromium.launch({ executablePath: program("CHROMIUM", "chromium"), args: CHROMIUM_FLAGS });
}

const home = fs.mkdtempSync(path.join(os.tmpdir(), "memssa-vscode-"));
process.once("exit", () => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
const extensions = path.join(home, "extensions");

/** Packages and installs the extension, unless an earlier launch has. */
function install(command, folders, env, wasmIn) {
  const vsix = path.join(home, "memssa.vsix");
  if (fs.existsSync(vsix)) return;
  const packager = path.join(repository, "editor-extension/tools/package.mjs");
  const contents = wasmIn ? ["--universal"] : ["--server", server];
  execFileSync(process.execPath, [packager, ...contents, "--out", vsix]);
  execFileSync(command, [...folders, "--install-extension", vsix], { env });
}

/**
 * With `wasmIn`, the package is the universal one, in the extension host "workspace" or "web".
 * The options not named here are those of Playwright's `newPage`.
 */
export async function launch({ isTrusted = true, wasmIn, ...pageOptions } = {}) {
  const own = fs.mkdtempSync(path.join(home, "window-"));
  const [folder, data] = ["examples", "data"].map((it) => path.join(own, it));
  for (const it of [folder, path.join(data, "User"), path.join(data, "Machine")]) {
    fs.mkdirSync(it, { recursive: true });
  }
  const settings = { ...SETTINGS, "remote.extensionKind": wasmIn && { "memssa.memssa": [wasmIn] } };
  fs.writeFileSync(path.join(data, "User", "settings.json"), JSON.stringify(settings));
  const settingsFile = path.join(data, "Machine", "settings.json");
  fs.writeFileSync(settingsFile, "{}");

  const command = program("CODE_SERVER", "code-server");
  const folders = ["--user-data-dir", data, "--extensions-dir", extensions];
  const searchPath = process.env.PATH.split(path.delimiter).filter(
    (it) => !fs.existsSync(path.join(it, "memssa")),
  );
  const env = {
    ...process.env,
    // conda-forge's code-server needs the Node that stands beside it.
    PATH: [path.dirname(command), ...searchPath].join(path.delimiter),
    EXTENSIONS_GALLERY: "{}",
    XDG_CONFIG_HOME: own,
    XDG_DATA_HOME: own,
    // VS Code is killed at the end, so it cannot remove its temporary files itself.
    TMPDIR: home,
  };
  install(command, folders, env, wasmIn);

  // Its launcher does not `exec`, so it gets a process group by which to end it.
  const options = { env, detached: true, stdio: ["ignore", "pipe", "inherit"] };
  const trust = isTrusted ? ["--disable-workspace-trust"] : [];
  const codeServer = spawn(command, [...folders, ...CODE_SERVER_FLAGS, ...trust], options);
  const stop = () => process.kill(-codeServer.pid, "SIGKILL");
  process.once("SIGINT", () => process.exit(1)).once("SIGTERM", () => process.exit(1));
  process.prependOnceListener("exit", stop);
  const url = await address(codeServer);
  codeServer.stdout.resume().unref();
  codeServer.unref();

  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({
      viewport: { width: 1400, height: 1000 },
      permissions: ["clipboard-read", "clipboard-write"],
      ...pageOptions,
    });
    const screenshots = path.join(repository, "target", "screenshots");
    const workbench = new Workbench({ page, folder, server, settingsFile, screenshots });
    await workbench.load(`${url}?folder=${encodeURIComponent(folder)}`);
    const close = async () => {
      await browser.close();
      process.off("exit", stop);
      stop();
    };
    return { workbench, close };
  } catch (error) {
    await browser.close();
    throw error;
  }
}
