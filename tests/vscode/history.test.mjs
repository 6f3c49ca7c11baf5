// A load's way through the passes: in a log, and from a mark in the source.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";

import { Picture } from "../graph/picture.mjs";
import { eventually, read, test } from "./harness/index.mjs";

const LOG = read("docs/examples/scale.log");
/** The lines of `%data = load` at the start, and after LICM. A dump between them leaves it alone. */
const [FIRST, HOISTED] = [12, 71];

test("the commands step through a log, and the graph keeps its selection", async (vscode) => {
  await vscode.open("steps.log.ll", LOG);
  await vscode.seeLine(/%data = load.* MemoryUse/);
  await vscode.goTo(FIRST, 3);
  await vscode.command("memssa: Go to Next Change");
  await vscode.seeCursor(HOISTED);
  await vscode.page.locator(".statusbar", { hasText: "LICMPass: hoisted out of" }).waitFor();
  await vscode.hover(/Last change, LICMPass: hoisted out of the loop/);
  await vscode.screenshot("last-change");
  await vscode.page.getByRole("button", { name: "Go to Next Change" }).click();
  await vscode.notification(/No later dump/);

  await vscode.command("memssa: Show Graph");
  const picture = new Picture(vscode.webview);
  const seeInBlock = async (label) => {
    await picture.root
      .locator(".node", { hasText: "%data = load" })
      .filter({ hasText: label })
      .waitFor();
    await picture.seeSelected("%data = load");
  };
  await seeInBlock("loop.preheader");
  await vscode.page.locator(".tab", { hasText: "MemorySSA" }).click();
  const button = (name) =>
    vscode.page.locator(".editor-group-container.active").getByRole("button", { name });
  await vscode.activeTab("MemorySSA");
  await button("Go to Previous Change").click();
  await seeInBlock("store i32 %new");
  await vscode.screenshot("graph-steps");
  await button("Go to Next Change").click();
  await seeInBlock("loop.preheader");
});

test("Show History runs opt on a file of IR", async (vscode) => {
  await vscode.open("dead.ll", read("tests/fixtures/history/blames-surviving-store.ll"));
  await vscode.seeLine(/store i32 1.* MemoryDef/);
  await vscode.goTo(3, 3);
  await vscode.command("memssa: Show History");
  await vscode.page.getByText("The pipeline that opt should run").waitFor();
  await vscode.page.keyboard.type("dse");
  await vscode.page.keyboard.press("Enter");
  await vscode.seeRows("Load History", /removed/);
  await vscode.clickRow("Load History", "DSEPass");
  await vscode.activeTab("dead.ll.DSEPass.ll");
  await vscode.screenshot("history-of-ir");
});

test("a mark's history stays open, and leads to single dumps", async (vscode) => {
  const list = "Load History";
  const source = read("docs/examples/brighten.c");
  await vscode.open("history.c", source);
  await vscode.command("memssa: Explain Loops");
  await eventually(async () =>
    assert.equal(await vscode.editor.locator(".squiggly-info").count(), 3),
  );
  await vscode.goToMark(source, "b->l$0en");
  await vscode.followHoverLink(/Show\sHistory/);
  await vscode.seeRows(list, /blocked by the store/);
  await vscode.clickRow(list, "LoopRotatePass");
  await vscode.activeTab("history.c.LoopRotatePass.ll");
  await vscode.seeLine(/load i64, ptr %len.* MemoryUse/);
  await vscode.screenshot("history-list");
  await vscode.page.getByRole("button", { name: "Go to Previous Change" }).click();
  await vscode.page.locator(".tab", { hasText: "LoopRotatePass" }).waitFor({ state: "detached" });
  await vscode
    .view(list)
    .locator(".monaco-list-row.selected", { hasNotText: "LoopRotatePass" })
    .waitFor();
  assert.equal(await vscode.page.locator(".tabs-container .tab").count(), 2);

  await vscode.clickRow(list, "LoopRotatePass");
  await vscode.activeTab("history.c.LoopRotatePass.ll");
  await vscode.command("memssa: Open the Whole Log of Passes");
  await vscode.activeTab("history.c.passes.ll");
  await vscode.page.keyboard.press("Control+1");
  await vscode.hover(/b->len[^]*Last change, LoopRotatePass: copied/);
});

test("a step follows a load into its caller, and says where it ends", async (vscode) => {
  const source = vscode.write(
    "inlined.c",
    "static int get(int *p) { return *p; }\nint set(int *p, int *q) { *p = 7; return *q = get(p); }\n",
  );
  execFileSync(vscode.server, ["history", `${source}:1:33`, "--keep-log", `${source}.ll`], {
    stdio: "pipe",
  });
  const log = fs.readFileSync(`${source}.ll`, "utf8");
  const lines = log.split("\n");
  const inlining = lines.findIndex((it) => /After InlinerPass on \(set\) \*/.test(it));
  const isLoad = (it) => it.includes("= load i32, ptr %p,");
  const original = lines.findLastIndex((it, at) => at < inlining && isLoad(it)) + 1;
  const copy = lines.findIndex((it, at) => at > inlining && isLoad(it)) + 1;
  const step = (direction) => vscode.command(`memssa: Go to ${direction} Change`);
  await vscode.open("inlined.c.ll", log);
  await vscode.goTo(original, 3);
  await vscode.seeLine(/load i32, ptr %p,.* MemoryUse/);
  await step("Next");
  await vscode.seeCursor(copy);
  await step("Next");
  await vscode.notification(/The access ends here.*replaced/);
  await step("Previous");
  await vscode.seeCursor(copy);
  await step("Previous");
  await vscode.seeCursor(original);
});

test("a stale check is marked, and its fix renews it", async (vscode) => {
  const text = read("docs/examples/test.ll").replace("  %v =", "; CHECK: MemoryUse(2)\n  %v =");
  await vscode.open("stale.ll", text);
  await vscode.editor.locator(".squiggly-warning").waitFor();
  await vscode.goToMark(text, "CHECK: $0MemoryUse");
  await vscode.codeAction("Control+.", /Update the MemorySSA checks/);
  await vscode.page.keyboard.press("Enter");
  await vscode.seeLine(/CHECK: MemoryUse\(liveOnEntry\)/);
  await eventually(async () =>
    assert.equal(await vscode.editor.locator(".squiggly-warning").count(), 0),
  );
});
