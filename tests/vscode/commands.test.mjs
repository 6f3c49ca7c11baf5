// The commands, the settings, and the features for names.

import assert from "node:assert/strict";

import { eventually, read, test } from "./harness/index.mjs";

const BRIGHTEN = read("docs/examples/brighten.ll");
const TWO_GLOBALS = `@a = global i32 0
@b = global i32 0
define void @f() {
  store i32 1, ptr @a
  store i32 2, ptr @b
  store i32 3, ptr @a
  ret void
}
`;

test("the context menu leads to the defining access and to the clobber", async (vscode) => {
  await vscode.open("menu.ll", TWO_GLOBALS);
  await vscode.seeLine(/3 = MemoryDef\(2\)/);
  await vscode.goToMark(TWO_GLOBALS, "store i32 $03");
  await vscode.contextMenu("Go to Defining Access");
  await vscode.seeCursorAtMark(TWO_GLOBALS, "$0store i32 2");

  await vscode.goToMark(TWO_GLOBALS, "$0  store i32 3");
  await vscode.contextMenu("Go to Clobber");
  await vscode.seeCursorAtMark(TWO_GLOBALS, "$0store i32 1");

  await vscode.goToMark(TWO_GLOBALS, "$0ret");
  await vscode.command("memssa: Go to Clobber");
  await vscode.editor.getByText("This line has no memory access.").waitFor();
});

test("Show Writers lists the writers of a load, and leads to one", async (vscode) => {
  await vscode.open("writers.ll", BRIGHTEN);
  await vscode.seeLine(/%4 = load.* MemoryUse/);
  await vscode.goToMark(BRIGHTEN, "$0  %4 = load");
  await vscode.contextMenu("Show Writers");
  const rows = vscode.page.locator(".reference-zone-widget .monaco-list-row");
  await eventually(async () => {
    const texts = await rows.allInnerTexts();
    assert.equal(texts.length, 3);
    [/@brighten/, /store i32 %inc/, /store i8 %conv4/].forEach((it, at) => {
      assert.match(texts[at], it);
    });
  });
  await rows.last().dblclick();
  await vscode.seeCursorAtMark(BRIGHTEN, "$0store i8 %conv4");

  await vscode.goToMark(BRIGHTEN, "$0ret void");
  await vscode.command("memssa: Show Writers");
  await vscode.editor.getByText("This line has no load, store or call").waitFor();
});

test("Go to Clobber on a phi's label lists the incoming accesses", async (vscode) => {
  await vscode.open("phi.ll", BRIGHTEN);
  await vscode.seeLine(/MemoryPhi/);
  await vscode.goToMark(BRIGHTEN, "for.$0body:");
  await vscode.command("memssa: Go to Clobber");
  const rows = vscode.page.locator(".reference-zone-widget .monaco-list-row");
  await eventually(async () => {
    assert.match((await rows.allInnerTexts()).join("\n"), /@brighten.*\n.*store i8 %conv4/);
  });
});

test("a function is copied with its annotations", async (vscode) => {
  await vscode.open("copy.ll", TWO_GLOBALS);
  await vscode.command("memssa: Copy Function with MemorySSA");
  await vscode.notification(/Put the cursor in a function/);

  await vscode.goToMark(TWO_GLOBALS, "$0ret");
  await vscode.command("memssa: Copy Function with MemorySSA");
  await eventually(async () => {
    const copied = await vscode.page.evaluate(() => navigator.clipboard.readText());
    assert.match(copied, /^define void @f\(\) \{\n; 1 = MemoryDef\(liveOnEntry\)\n {2}store i32 1/);
  });
});

test("settings apply at once", async (vscode) => {
  await vscode.open("settings.ll", TWO_GLOBALS);
  await vscode.seeLine(/3 = MemoryDef\(2\)/);
  await vscode.configure({ "memssa.hints.defClobbers": true });
  await vscode.seeLine(/3 = MemoryDef\(2\)->1/);
  await vscode.configure({ "memssa.hints.defs": false });
  await vscode.seeNoLine(/MemoryDef/);
  await vscode.configure({});
  await vscode.seeLine(/3 = MemoryDef\(2\)/);
});

test("the mouse on a hint shows the hover of its instruction", async (vscode) => {
  await vscode.open("tooltip.ll", BRIGHTEN);
  await vscode.seeLine(/%4 = load.* MemoryUse\(1\)/);
  const hover = vscode.page.locator(".monaco-hover", { hasText: "1 = MemoryDef(3)" });
  // Just after opening, the editor can show a hint's hover without its tooltip.
  await eventually(async () => {
    await vscode.page.mouse.move(0, 0);
    await vscode.page.keyboard.press("Escape");
    await vscode.line("%4 = load").getByText("MemoryUse(").hover();
    await hover.waitFor({ timeout: 3000 });
  });
});

test("the outline leads to a label, and F2 renames it", async (vscode) => {
  await vscode.open("rename.ll", BRIGHTEN);
  await vscode.seeLine(/MemoryPhi/);
  await vscode.command("Go to Symbol in Editor...");
  await vscode.pick("%for.body.lr.ph");
  await vscode.seeCursorAtMark(BRIGHTEN, "$0for.body.lr.ph:");
  await vscode.page.keyboard.press("F2");
  await vscode.page.locator(".rename-box input:visible").fill("pre header");
  await vscode.page.keyboard.press("Enter");
  await vscode.seeLine(/preds = %"pre header", %for\.body/);
  await vscode.seeLine(/MemoryPhi\(\{pre header,liveOnEntry\}/);
});

test("an untitled buffer gets hints", async (vscode) => {
  await vscode.command("File: New Untitled Text File");
  await vscode.activeTab("Untitled");
  await vscode.command("Change Language Mode");
  await vscode.page.keyboard.type("LLVM IR");
  await vscode.pick("LLVM IR");
  await vscode.page.keyboard.insertText(TWO_GLOBALS);
  await vscode.seeLine(/3 = MemoryDef\(2\)/);
});

test("pasted IR is known for IR, however it starts", async (vscode) => {
  const definition = TWO_GLOBALS.slice(TWO_GLOBALS.indexOf("define"));
  const starts = ["", "%pair = type { i8, i8 }\n", "\n; Why is this not hoisted?\n\n"];
  for (const text of [definition, ...starts.map((it) => it + TWO_GLOBALS)]) {
    await vscode.command("File: New Untitled Text File");
    await vscode.seeNoLine(/define/);
    await vscode.page.evaluate((it) => navigator.clipboard.writeText(it), text);
    await vscode.page.keyboard.press("Control+V");
    await vscode.seeLine(/3 = MemoryDef\(2\)/);
  }
});

test("Go to Symbol finds a function by the name that its author gave it", async (vscode) => {
  const text = `${TWO_GLOBALS}define void @_ZNK5Image5tallyEPi() {\n  ret void\n}\n`;
  await vscode.open("symbols.ll", text);
  await vscode.seeLine(/MemoryDef/);
  for (const command of ["Go to Symbol in Editor...", "Go to Symbol in Workspace..."]) {
    await vscode.goTo(1, 1);
    await vscode.command(command);
    await vscode.page.keyboard.type("Image::tally");
    await vscode.pick("Image::tally");
    await vscode.seeCursor(9);
  }
});
