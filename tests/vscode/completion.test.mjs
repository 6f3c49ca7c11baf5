// Writing IR by hand, with VS Code's default of suggesting as one types.

import { test } from "./harness/index.mjs";

const TEXT = `@counter = global i32 0
define void @f(i32 %number, ptr %pointer) {
entry:

finish:
  ret void
}
`;

test("opcodes, values, globals, labels and attributes are completed", async (vscode) => {
  const selected = vscode.page.locator(".suggest-widget.visible .monaco-list-row.focused");
  /** Types, and accepts the suggestion that is then selected. */
  const complete = async (typed, suggestion) => {
    await vscode.page.keyboard.type(typed);
    await selected.filter({ hasText: suggestion }).waitFor();
    await vscode.page.keyboard.press("Tab");
  };
  await vscode.configure({ "editor.quickSuggestions": { other: "on" } });
  await vscode.open("completion.ll", TEXT);
  await vscode.editor.getByText("MemorySSA graph").waitFor();
  await vscode.goTo(4, 1);
  await complete("sto", "store");
  await complete(" i32 %", "%number");
  await complete(", ptr @", "@counter");
  await complete("\nbr label %", "%finish");
  await vscode.seeLine(/store i32 %number, ptr @counter +1 = MemoryDef.*\n *br label %finish/);

  await vscode.goToMark(TEXT, "ptr$0 %pointer");
  await complete(" noal", "noalias");
  await vscode.seeLine(/ptr noalias %pointer/);

  // Enter ends a line, also one whose label is still to be written.
  await vscode.goToMark(TEXT, "entry:$0");
  await vscode.page.keyboard.type("\nbr label %fin");
  await selected.filter({ hasText: "%finish" }).waitFor();
  await vscode.page.keyboard.type("\nfin:");
  await vscode.seeLine(/br label %fin\n *fin:/);
});
