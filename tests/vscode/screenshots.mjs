// Takes the manual's screenshots of VS Code and of the graph. It needs what main.mjs needs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { eventually, read } from "./harness/index.mjs";
import { launch, repository } from "./harness/launch.mjs";

const BRIGHTEN = read("docs/examples/brighten.ll");

const { workbench: vscode, close } = await launch({ deviceScaleFactor: 2 });
const save = async (name, selector) => {
  const clip = await vscode.page.locator(selector).boundingBox();
  await vscode.page.screenshot({ path: path.join(repository, "docs/images", name), clip });
};

try {
  await vscode.page.setViewportSize({ width: 1200, height: 798 });
  vscode.configure({ "editor.hover.above": false, "editor.stickyScroll.maxLineCount": 1 });
  vscode.write("brighten.c", read("docs/examples/brighten.c"));
  await vscode.open("brighten.ll", BRIGHTEN);
  await vscode.seeLine(/MemoryUse/);
  await vscode.goToMark(BRIGHTEN, "%4 = lo$0ad");
  await vscode.seeLine(/%4 = load.* MemoryUse/);
  // A lens or a hint that arrives late closes the hover.
  await eventually(async () => {
    const hover = await vscode.hover(/store i32 %inc/);
    // VS Code cuts a hover off at 250 pixels, until its edge is dragged.
    const { x, y, height } = await hover.boundingBox();
    await vscode.page.mouse.move(x + 200, y + height);
    await vscode.page.mouse.down();
    await vscode.page.mouse.move(x + 200, y + height + 80, { steps: 4 });
    await vscode.page.mouse.up();
    await vscode.page.mouse.move(x + 600, y + 12);
    await save("hover.png", ".part.editor");
    assert.ok(await hover.isVisible());
  });

  const graph = ["graph", "brighten.ll", "--focus", "35", "-o", "brighten.html"];
  execFileSync(vscode.server, graph, { cwd: vscode.folder });
  await vscode.page.setViewportSize({ width: 1280, height: 760 });
  await vscode.page.emulateMedia({ colorScheme: "dark" });
  await vscode.page.goto(pathToFileURL(path.join(vscode.folder, "brighten.html")).href);
  await vscode.page.locator(".row.selected").waitFor();
  await save("graph.png", "body");
} finally {
  await close();
}
