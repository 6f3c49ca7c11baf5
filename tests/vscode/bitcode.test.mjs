// Bitcode, as LLVM's assembler makes it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { eventually, read, test } from "./harness/index.mjs";

const BRIGHTEN = read("docs/examples/brighten.ll");

const assemble = (input) => execFileSync("llvm-as-22", ["-o", "-"], { input });

test("bitcode opens read-only with hints, and follows its file", async (vscode) => {
  await vscode.choose("module é.bc", assemble(BRIGHTEN));
  await vscode.activeTab("module é.bc.ll");
  await vscode.seeLine(/%0 = load i64.* MemoryUse\(liveOnEntry\)/);
  await eventually(async () => assert.equal(await vscode.page.locator(".tab").count(), 1));
  await vscode.page.keyboard.type("x");
  await vscode.page.getByText("Cannot edit in read-only editor").first().waitFor();

  // Nothing shows when VS Code has begun to watch the file.
  await eventually(async () => {
    vscode.write("module é.bc", assemble(BRIGHTEN.replace("@brighten", "@lighten")));
    await vscode.editor.getByText("@lighten").waitFor({ timeout: 3000 });
  });
});

test("an llvm-dis that is not there is named in a message", async (vscode) => {
  vscode.configure({ "memssa.llvmDis.path": "absent-llvm-dis" });
  // Nothing shows when VS Code has noticed the setting.
  let attempt = 0;
  await eventually(async () => {
    await vscode.command("View: Close All Editor Groups");
    await vscode.choose(`unread-${attempt++}.bc`, assemble(BRIGHTEN));
    const toast = vscode.page.locator(".notification-toast", { hasText: "absent-llvm-dis" });
    await toast.first().waitFor({ timeout: 3000 });
  });
});
