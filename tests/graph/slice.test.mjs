// The Slice view, and the list of writers beside it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { eventually } from "../vscode/harness/workbench.mjs";
import { isInSight, open, page, picture, view } from "./browser.mjs";
import { BRIGHTEN, chain } from "./picture.mjs";

/** Its load, on line 183, has 60 writers. */
const MANY = chain(60, "%q");

test("a selection that would not fit is shown as a slice, until the user wants otherwise", async () => {
  await open(MANY, "html");
  assert.equal(await view(), "Blocks");
  await picture.find("%x");
  await picture.seeSelected("%x = load");
  assert.equal(await view(), "Slice");
  await page.keyboard.press("Escape");
  assert.equal(await view(), "Blocks");

  await picture.find("%x");
  await page.keyboard.press("1");
  await page.keyboard.press("ArrowUp");
  await picture.seeSelected("store i32 59,");
  assert.equal(await view(), "Blocks");

  await open(MANY, "html", "--focus", "183", "--view", "blocks");
  assert.equal(await view(), "Blocks");
  assert.match(await page.locator("#notice").innerText(), /Slice view has 40 more memory edges/);
});

test("rows of a slice have their line and source, inside their loop", async () => {
  await open(BRIGHTEN, "html", "--focus", "35", "--view", "slice");
  const texts = await page.locator(".row.selected text").allTextContents();
  assert.deepEqual(texts.slice(0, 2), ["%4 = load i32, ptr %bias", "35"]);
  assert.match(texts[2], /brighten\.c:5$/);
  assert.equal(await page.locator(".frame").textContent(), "loop for.body · 5 other accesses");
  await picture.seeLinks({
    liveOnEntry: "initial memory",
    "store i32 %inc, ptr %arrayidx1": "defining · clobber · may write",
    "store i8 %conv4, ptr %arrayidx": "may write, earlier iteration",
  });

  await page.keyboard.press("Escape");
  await picture.row("stuck in a loop").waitFor();
  await picture.row("%7 = load").click();
  await picture.seeSelected("%7 = load");
});

test("writers of one cause fold into a row that opens", async () => {
  await open(MANY, "html", "--focus", "183");
  const group = page.locator(".row.group");
  assert.ok(await isInSight(group));
  await page.locator(".tag text", { hasText: "60 writers" }).waitFor();
  assert.equal(await picture.row("store i32 3,").count(), 0);
  const place = await picture.place(group);
  await group.click();
  assert.equal(await page.locator(".row.member").count(), 60);
  assert.deepEqual(await picture.place(group), place);
  await picture.row("store i32 3,").click();
  await picture.seeSelected("store i32 3,");
});

test("pointing at a listed writer lights it, and following it can be undone", async () => {
  await open(BRIGHTEN, "html", "--focus", "35");
  const writer = page.locator("#relations a", { hasText: "store i8 %conv4" });
  await writer.hover();
  assert.match(await page.locator(".row.lit").textContent(), /store i8 %conv4/);
  await writer.click();
  await picture.seeSelected("store i8 %conv4");
  await page.getByRole("button", { name: "Back to line 35" }).click();
  await picture.seeSelected("%4 = load");
  assert.ok(await page.locator("#back").isHidden());

  await open(MANY, "html", "--focus", "183");
  await page.locator("#relations summary").click();
  assert.equal(await page.locator("#relations a:visible").count(), 60);
  await page.locator("#relations a", { hasText: "store i32 3," }).hover();
  await eventually(async () => assert.equal(await page.locator(".row.group.lit").count(), 1));
});
