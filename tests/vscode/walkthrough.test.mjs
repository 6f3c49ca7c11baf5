// What a new user sees first.

import assert from "node:assert/strict";

import { eventually, read, test } from "./harness/index.mjs";

const [WALKTHROUGH] = JSON.parse(read("editor-extension/package.json")).contributes.walkthroughs;

test("the walkthrough shows its screenshots, and opens the example", async (vscode) => {
  await vscode.command("Welcome: Open Walkthrough...");
  await vscode.pick(WALKTHROUGH.title);
  for (const { title, media } of WALKTHROUGH.steps.toReversed()) {
    await vscode.page.locator(".getting-started-step", { hasText: title }).locator("h3").click();
    const image = vscode.page.getByAltText(media.altText);
    await eventually(async () => assert.ok((await image.evaluate((it) => it.naturalWidth)) > 0));
  }
  await vscode.screenshot("walkthrough");
  await vscode.page.getByRole("button", { name: "Open the Example" }).click();
  await vscode.seeLine(/%4 = load i32.* MemoryUse\(1\)/);
});
