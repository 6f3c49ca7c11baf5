// Files in which VS Code draws no hints, or which it hides from extensions.

import { read, test } from "./harness/index.mjs";

test("a function of a file over 50 MB opens with hints", async (vscode) => {
  const padding = `; ${"padding ".repeat(128)}\n`.repeat(52 * 1024);
  const other = "define void @_ZN3Foo3barEv() {\n  ret void\n}\n";
  await vscode.open(
    "large.ll",
    other + padding + read("docs/examples/brighten.ll").replace(/^.*\n/, ""),
  );
  const message = await vscode.notification(/over 50 MB.*large\.ll/);
  await message.getByRole("button", { name: "Open a Function" }).click();
  await vscode.pick("@brighten");
  await vscode.activeTab("@brighten in large.ll");
  await vscode.seeLine(/%4 = load i32.* MemoryUse\(1\)/);
  // This answer needs the TBAA nodes, which stand at the far end of the file.
  await vscode.seeLine(/%7 = load i64.* MemoryUse\(2\)/);
  await vscode.follow(vscode.line("%7 = load").getByText("2", { exact: true }));
  await vscode.seeCursor(36);

  await vscode.command("memssa: Open a Function of a Large File");
  await vscode.pick("Foo::bar()");
  await vscode.seeLine(/define void @_ZN3Foo3barEv/);
});

test("a file of over 300,000 lines gets an offer, and then its hints", async (vscode) => {
  await vscode.open("long.ll", read("docs/examples/brighten.ll") + ";\n".repeat(300_000));
  const message = await vscode.notification(/long\.ll is so large/);
  await message.getByRole("button", { name: "Open a Function" }).waitFor();
  await vscode.seeNoLine(/MemoryUse/);
  await message.getByRole("button", { name: "Show Hints" }).click();
  await vscode.seeLine(/%0 = load i64.* MemoryUse\(liveOnEntry\)/);
});

test("a function is read again from a file that has changed", async (vscode) => {
  const store = (value) => `define void @f(ptr %p) {\n  store i8 ${value}, ptr %p\n  ret void\n}\n`;
  await vscode.open("changing.ll", store(1));
  for (const value of [1, 2]) {
    vscode.write("changing.ll", store(value));
    await vscode.command("memssa: Open a Function of a Large File");
    await vscode.pick("@f");
    await vscode.activeTab("@f in changing.ll");
    await vscode.seeLine(new RegExp(`store i8 ${value}.* MemoryDef`));
  }
});
