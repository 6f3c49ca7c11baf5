// The hover of an access, and where its links lead.

import assert from "node:assert/strict";

import { eventually, read, test } from "./harness/index.mjs";

const BRIGHTEN = read("docs/examples/brighten.ll");
const CALLEE = read("tests/fixtures/explain/inside-the-callee.ll");

const store = (_, it) =>
  `  %out${it} = getelementptr i32, ptr %out, i64 ${it}\n  store i32 %gain, ptr %out${it}\n`;
const TEN_WRITERS = `define void @fill(ptr %settings, ptr %out, i1 %again) {
entry:
  br label %loop
loop:
  %gain = load i32, ptr %settings
${Array.from({ length: 10 }, store).join("")}  br i1 %again, label %loop, label %exit
exit:
  ret void
}
`;

/** Whether all of an element's lines are inside the hover, which nothing has scrolled. */
async function isInSight(hover, locator) {
  const [box, sight] = [await locator.boundingBox(), await hover.boundingBox()];
  return box.y >= sight.y && box.y + box.height <= sight.y + sight.height;
}

test("a hover starts with the access and its clobber, which is a link", async (vscode) => {
  await vscode.open("hover.ll", BRIGHTEN);
  await vscode.goToMark(BRIGHTEN, "%4 = lo$0ad");
  await vscode.hover(/^\s*MemoryUse\(1\)[^.]*1 = MemoryDef\(3\)/);
  await vscode.followHoverLink(/1 = MemoryDef\(3\)/);
  await vscode.seeCursorAtMark(BRIGHTEN, "$0store i32 %inc");
});

test("with ten writers, clobber and remedy need no scrolling, and a link lists all", async (vscode) => {
  const screen = vscode.page.viewportSize();
  await vscode.page.setViewportSize({ width: 1280, height: 800 });
  try {
    await vscode.open("ten (100%).ll", TEN_WRITERS);
    await vscode.seeLine(/%gain = load.* MemoryUse/);
    await vscode.goToMark(TEN_WRITERS, "%gain = lo$0ad");
    await eventually(async () => {
      const hover = await vscode.hover(/MemoryPhi/);
      assert.ok((await hover.boundingBox()).height <= 260);
      assert.ok(await isInSight(hover, hover.locator("a", { hasText: "MemoryPhi" }).first()));
      assert.ok(await isInSight(hover, hover.locator("p", { hasText: "Remedy" })));
    });
    await vscode.screenshot("ten-writers");

    await vscode.followHoverLink(/9 more/);
    const rows = vscode.page.locator(".reference-zone-widget .monaco-list-row");
    await eventually(async () => {
      assert.equal(await rows.filter({ hasText: "store i32 %gain" }).count(), 10);
    });
  } finally {
    await vscode.page.setViewportSize(screen);
  }
});

test("a call's link leads to the store inside, and follows an edit there", async (vscode) => {
  await vscode.open("callee.ll", CALLEE);
  await vscode.seeLine(/%count = load.* MemoryUse/);
  await vscode.goToMark(CALLEE, "%count = lo$0ad");
  await vscode.followHoverLink(/line 7\b/);
  await vscode.seeCursorAtMark(CALLEE, "$0store i64 %new");

  await vscode.page.keyboard.type(";");
  await vscode.goToMark(CALLEE, "%count = lo$0ad");
  await vscode.hover(/no writer/);
});
