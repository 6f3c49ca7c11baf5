// The main job, on clang's output.

import assert from "node:assert/strict";

import { eventually, read, test } from "./harness/index.mjs";

const BRIGHTEN = read("docs/examples/brighten.ll");

test("hints show LLVM's annotations, and follow the typing", async (vscode) => {
  await vscode.open("typing.ll", BRIGHTEN);
  await vscode.seeLine(/%0 = load i64.* MemoryUse\(liveOnEntry\)/);
  await vscode.seeLine(
    /for\.body:.* 3 = MemoryPhi\(\{for\.body\.lr\.ph,liveOnEntry\},\{for\.body,2\}\)/,
  );

  await vscode.goToMark(BRIGHTEN, "ptr %b, i64 8$0");
  await vscode.page.keyboard.type("\nstore i64 7, ptr %len");
  await vscode.seeLine(/store i64 7, ptr %len +1 = MemoryDef\(liveOnEntry\)/);
  await vscode.seeLine(/%0 = load i64.* MemoryUse\(1\)/);
  await vscode.seeLine(/for\.body:.* 4 = MemoryPhi\(\{for\.body\.lr\.ph,1\},\{for\.body,3\}\)/);
});

test("F12 and a hint's number lead to the defining access", async (vscode) => {
  await vscode.open("definition.ll", BRIGHTEN);
  await vscode.seeLine(/%7 = load i64.* MemoryUse\(2\)/);
  await vscode.goToMark(BRIGHTEN, "%4 = lo$0ad");
  await vscode.page.keyboard.press("F12");
  await vscode.seeCursorAtMark(BRIGHTEN, "$0store i32 %inc");

  await vscode.follow(vscode.line("%7 = load").getByText("2", { exact: true }));
  await vscode.seeCursorAtMark(BRIGHTEN, "$0store i8 %conv4");
  await vscode.follow(vscode.line("%1 = load").getByText("3", { exact: true }));
  await vscode.seeCursorAtMark(BRIGHTEN, "$0for.body:");
});

test("the grammar tells the kinds of token apart", async (vscode) => {
  const line = '@g = global [2 x i8] c"a;" ; note';
  await vscode.open("colours.ll", `${line}\n`);
  await eventually(async () => {
    const tokens = ["@g", "global", 'c"a;"', "; note"].map((text) => {
      return vscode.line("@g").getByText(text, { exact: true }).getAttribute("class");
    });
    assert.equal(new Set(await Promise.all(tokens)).size, tokens.length);
  });
});
