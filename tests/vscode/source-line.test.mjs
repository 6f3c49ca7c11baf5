// Go to Source Line, and the ways in which a source can be hard to find.

import assert from "node:assert/strict";

import { read, test } from "./harness/index.mjs";

const BRIGHTEN = read("docs/examples/brighten.ll");
const SOURCE = read("docs/examples/brighten.c");

/** The example, as if its source had been this file. */
const compiledFrom = (directory, file) =>
  BRIGHTEN.replace('"brighten.c", directory: "."', `"${file}", directory: "${directory}"`);

async function goToSourceLine(vscode, mark = "$0  %4 = load") {
  await vscode.goToMark(BRIGHTEN, mark);
  await vscode.seeLine(/MemoryUse/);
  await vscode.command("memssa: Go to Source Line");
}

test("Go to Source Line opens the line that a load comes from", async (vscode) => {
  vscode.write("beside.c", SOURCE);
  await vscode.open("beside.ll", compiledFrom(".", "beside.c"));
  await goToSourceLine(vscode);
  await vscode.activeTab("beside.c");
  await vscode.seeCursorAtMark(SOURCE, "b->$0bias");
});

test("the example has links in its hover, and a source", async (vscode) => {
  await vscode.command("memssa: Open the Example");
  await vscode.activeTab("Untitled");
  await vscode.goToMark(BRIGHTEN, "%4 = lo$0ad");
  // A link into the IR does not bear the name of the source.
  const hover = await vscode.hover(/brighten\.c:3 \[IR\]/);
  assert.equal(await hover.locator("a", { hasText: "brighten.c" }).count(), 0);
  await vscode.followHoverLink(/1 = MemoryDef/);
  await vscode.seeCursorAtMark(BRIGHTEN, "$0store i32 %inc");
  await goToSourceLine(vscode);
  await vscode.activeTab("brighten.c");
  await vscode.seeCursorAtMark(SOURCE, "b->$0bias");
});

test("a source whose folder is gone is found in the workspace", async (vscode) => {
  vscode.write("other/moved.c", "// Another file of that name.\n");
  vscode.write("project/image/moved.c", SOURCE);
  await vscode.open("moved.ll", compiledFrom("/gone/build", "../image/moved.c"));
  await goToSourceLine(vscode);
  await vscode.activeTab("moved.c");
  await vscode.seeCursorAtMark(SOURCE, "b->$0bias");
});

test("a line without a source gets the true reason", async (vscode) => {
  await vscode.open("lost.ll", compiledFrom("/gone", "lost.c"));
  await goToSourceLine(vscode);
  await vscode.editor.getByText(/line 5 of lost\.c.*nor in the workspace/).waitFor();
  await goToSourceLine(vscode, "$0  %len = getelementptr");
  await vscode.editor.getByText("This instruction has no debug location.").waitFor();

  await vscode.open("bare.ll", "define void @f() {\n  fence seq_cst\n  ret void\n}\n");
  await vscode.seeLine(/MemoryDef/);
  await vscode.goTo(2, 3);
  await vscode.command("memssa: Go to Source Line");
  await vscode.editor.getByText("Compile with -g.").waitFor();
});
