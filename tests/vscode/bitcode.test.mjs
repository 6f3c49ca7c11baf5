// Bitcode, as LLVM's assembler makes it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { eventually, read, test } from "./harness/index.mjs";

const BRIGHTEN = read("docs/examples/brighten.ll");

const assemble = (input) => execFileSync("llvm-as-22", ["-o", "-"], { input });

test("bitcode opens read-only with hints, and follows its file", async (vscode) => {
  await vscode.choose("module é.bc", assemble(BRIGHTEN));
  await vscode.activeTab("module é.bc.ll");
  await vscode.seeLine(/%0 = load i64.* MemoryUse\(liveOnEntry\)/);
  await eventually(async () => assert.equal(await vscode.page.locator(".tab").count(), 1));
  await vscode.page.keyboard.type("x");
  await vscode.page.getByText("read-only view of another file").first().waitFor();

  // Nothing shows when VS Code has begun to watch the file.
  await eventually(async () => {
    vscode.write("module é.bc", assemble(BRIGHTEN.replace("@brighten", "@lighten")));
    await vscode.editor.getByText("@lighten").waitFor({ timeout: 3000 });
  });
});

test("a hover in a view of bitcode has links", async (vscode) => {
  await vscode.choose("100% é.bc", assemble(BRIGHTEN));
  await vscode.seeLine(/%4 = load.* MemoryUse/);
  await vscode.goToMark(BRIGHTEN, "%4 = lo$0ad");
  await vscode.followHoverLink(/1 = MemoryDef/);
  await vscode.seeCursorAtMark(BRIGHTEN, "$0store i32 %inc");
  await vscode.activeTab("100% é.bc.ll");
});

test("bitcode from git's history shows that revision", async (vscode) => {
  const git = (...words) => execFileSync("git", words, { cwd: vscode.folder });
  vscode.write("revised.bc", assemble(BRIGHTEN.replace("@brighten", "@committed")));
  git("init", "--quiet");
  git("add", "revised.bc");
  git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--quiet", "-m", "Add");
  try {
    vscode.write("revised.bc", assemble(BRIGHTEN));
    await vscode.configure({ "git.enabled": true });
    await vscode.page.keyboard.press("Control+Shift+G");
    const change = vscode.page.locator(".scm-view .monaco-list-row", { hasText: "revised.bc" });
    await change.click({ button: "right" });
    await vscode.page.getByRole("menuitem", { name: "Open File (HEAD)" }).click({ delay: 300 });
    await vscode.activeTab("revised.bc (git).ll");
    await vscode.seeLine(/define.*@committed[^]*MemoryUse/);
  } finally {
    await vscode.command("View: Toggle Primary Side Bar Visibility");
    fs.rmSync(path.join(vscode.folder, ".git"), { recursive: true });
  }
});

test("an llvm-dis that is not there is named, with its setting", async (vscode) => {
  await vscode.configure({ "memssa.llvmDis.path": "absent-llvm-dis" });
  await vscode.choose("unread.bc", assemble(BRIGHTEN));
  await vscode.notification(/memssa\.llvmDis\.path.*absent-llvm-dis/);
});
