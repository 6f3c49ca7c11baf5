// A dump of a MemorySSA that a pass has corrupted.

import { read, test } from "./harness/index.mjs";

const DUMP = read("docs/examples/dump.ll");

test("a corrupt dump's diagnostic leads to the skipped store", async (vscode) => {
  await vscode.open("dump.ll", DUMP);
  await vscode.editor.locator(".squiggly-error").waitFor();
  await vscode.seeNoLine(/align \d+ .*Memory/);

  await vscode.page.keyboard.press("F8");
  await vscode.seeCursorAtMark(DUMP, "%result = $0load");
  const problem = vscode.editor.locator(".marker-widget");
  await problem.getByText(/MemoryUse\(1\)\sskips\sthe\sstore\son\sline\s16/).waitFor();
  await vscode.screenshot("dump");
  await problem.locator("a.filename").click();
  await vscode.seeCursor(16);

  await vscode.goToMark(DUMP, "MemoryUse($01)");
  await vscode.page.keyboard.press("F12");
  await vscode.seeCursorAtMark(DUMP, "$0store i32 0");
});
