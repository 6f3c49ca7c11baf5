// Takes the manual's screenshots of VS Code and of the graph. It needs what main.mjs needs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { eventually, read } from "./harness/index.mjs";
import { launch, repository } from "./harness/launch.mjs";

const BRIGHTEN = read("docs/examples/brighten.ll");
const SOURCE = read("docs/examples/brighten.c");

const { workbench: vscode, close } = await launch({ deviceScaleFactor: 2 });
const save = async (name, selector) => {
  const clip = await vscode.page.locator(selector).boundingBox();
  await vscode.page.screenshot({ path: path.join(repository, "docs/images", name), clip });
};

/** A lens or a hint that arrives late closes the hover. */
const saveHover = (name, pattern, part = ".part.editor") =>
  eventually(async () => {
    const hover = await vscode.hover(pattern);
    await save(name, part);
    assert.ok(await hover.isVisible());
  });

try {
  await vscode.configure({ "editor.hover.above": false, "editor.stickyScroll.maxLineCount": 1 });
  await vscode.open("brighten.c", SOURCE);
  await vscode.command("memssa: Explain Loops");
  await vscode.editor.locator(".squiggly-info").first().waitFor();
  await vscode.page.setViewportSize({ width: 1280, height: 490 });
  await vscode.goToMark(SOURCE, "b->bi$0as");
  await vscode.page.mouse.move(0, 0);
  await saveHover("loops.png", /Remedy/, ".monaco-workbench");
  await vscode.command("View: Toggle Primary Side Bar Visibility");

  await vscode.page.setViewportSize({ width: 1200, height: 640 });
  await vscode.command("View: Close Editor");
  await vscode.open("brighten.ll", BRIGHTEN);
  await vscode.seeLine(/MemoryUse/);
  await vscode.goToMark(BRIGHTEN, "%4 = lo$0ad");
  await vscode.seeLine(/%4 = load.* MemoryUse/);
  await vscode.page.mouse.move(0, 0);
  await saveHover("hover.png", /Remedy/);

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
