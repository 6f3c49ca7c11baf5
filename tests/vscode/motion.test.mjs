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

test("the preview of a hoist has the labels that it renumbers", async (vscode) => {
  const text = `define i32 @f(i1 %c) {
  br label %1
1:
  store i32 0, ptr @b
  %2 = load i32, ptr @a
  br i1 %c, label %1, label %3
3:
  ret i32 %2
}
@a = global i32 0
@b = global i32 0
`;
  await vscode.open("renumbered.ll", text);
  await vscode.goToMark(text, "%2 = lo$0ad");
  await vscode.hover(/\{%1,1\}\).*to.*\{%2,1\}\)/);
});

test("a move that is not legal is shown disabled, with its blocker", async (vscode) => {
  await vscode.open("refused.ll", SCALE);
  await vscode.goToMark(SCALE, "%k = lo$0ad");
  await vscode.hover(/line 16/);
  const row = await refactoring(vscode, /Hoist .*%k/);
  await vscode.screenshot("hoist-refused");
  assert.match(await row.getAttribute("class"), /option-disabled/);
  assert.match(await row.innerText(), /Line 16 may write its memory/);
});
