// What the user sees when the server is missing, crashes or is restarted.

import assert from "node:assert/strict";
import fs from "node:fs";

import { eventually, test } from "./harness/index.mjs";

const STORE = "define void @f(ptr %p) {\n  store i8 0, ptr %p\n  ret void\n}\n";

test("a missing server is named, with the remedy", async (vscode) => {
  await vscode.open("missing.ll", STORE);
  await vscode.seeLine(/MemoryDef/);
  await vscode.configure({ "memssa.server.path": `${vscode.folder}/no-such-server` });
  await vscode.notification(/no-such-server" was not found\. Correct the setting/);
  await vscode.seeNoLine(/MemoryDef/);
  await vscode.configure({});
  await vscode.seeLine(/MemoryDef/);
});

test("a crashed server is restarted, until it has crashed too often", async (vscode) => {
  const starts = vscode.write("starts", "");
  const script = `#!/bin/sh\n[ "$1" = lsp ] && echo $$ >> '${starts}'\nexec '${vscode.server}' "$@"\n`;
  const wrapper = vscode.write("wrapper", script);
  fs.chmodSync(wrapper, 0o755);
  const started = (count) =>
    eventually(() => {
      const ids = fs.readFileSync(starts, "utf8").split("\n").filter(Boolean);
      assert.equal(ids.length, count);
      return Number(ids.at(-1));
    });
  /** Adds a store, and sees it counted. */
  const seeAnswer = async (number) => {
    await vscode.goTo(2, 1);
    await vscode.page.keyboard.insertText("store i8 1, ptr %p\n");
    await vscode.seeLine(new RegExp(`${number} = MemoryDef`));
  };

  await vscode.open("crash.ll", STORE);
  await vscode.configure({ "memssa.server.path": wrapper });
  for (const count of [1, 2, 3]) {
    const id = await started(count);
    await seeAnswer(count + 1);
    process.kill(id, "SIGKILL");
  }
  await vscode.notification(/crashed 3 times/);
  await vscode.command("memssa: Restart Server");
  await started(4);
  await seeAnswer(5);
});
