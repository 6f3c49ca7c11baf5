// Code motion, from the hover to the undo.

import assert from "node:assert/strict";

import { read, test } from "./harness/index.mjs";

const SCALE = read("docs/examples/scale.ll");
const IN_LOOP = /^loop:.*\n(.*\n)*.*%factor = load/m;

const refactoring = (vscode, title) => vscode.codeAction("Control+Shift+R", title);

test("a hoist changes the text and the hints, and one undo takes it back", async (vscode) => {
  await vscode.open("hoist.ll", SCALE);
  await vscode.seeLine(/^loop: +2 = MemoryPhi\(\{entry,liveOnEntry\},\{loop,1\}\)/m);
  await vscode.goToMark(SCALE, "%factor = lo$0ad");
  await vscode.hover(/Can be hoisted/);

  const row = await refactoring(vscode, /Hoist .*%factor/);
  assert.doesNotMatch(await row.innerText(), /`/);

  await vscode.page.keyboard.press("Enter");
  await vscode.seeLine(
    /^loop\.preheader:.*\n.*%field = .*\n.*%factor = load.* MemoryUse\(liveOnEntry\)/m,
  );
  await vscode.seeLine(/^loop: +2 = MemoryPhi\(\{loop\.preheader,liveOnEntry\},\{loop,1\}\)/m);
  await vscode.seeNoLine(IN_LOOP);

  await vscode.page.keyboard.press("Control+Z");
  await vscode.seeLine(IN_LOOP);
  await vscode.seeLine(/^loop: +2 = MemoryPhi\(\{entry,liveOnEntry\},\{loop,1\}\)/m);
  await vscode.seeNoLine(/preheader/);
});

test("a move that is not legal is shown disabled, with its blocker", async (vscode) => {
  await vscode.open("refused.ll", SCALE);
  await vscode.goToMark(SCALE, "%k = lo$0ad");
  await vscode.hover(/Cannot be hoisted: line 16 may write its memory/);
  const row = await refactoring(vscode, /Hoist .*%k/);
  await vscode.screenshot("hoist-refused");
  assert.match(await row.getAttribute("class"), /option-disabled/);
  assert.match(await row.innerText(), /Line 16 may write its memory/);
});
