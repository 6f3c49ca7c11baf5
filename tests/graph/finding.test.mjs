// The list of functions, the search and the address.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { eventually } from "../vscode/harness/workbench.mjs";
import { draw, isInSight, open, page, picture, view, visit } from "./browser.mjs";
import { BRIGHTEN, LOOP, chain } from "./picture.mjs";

const PUSH_BACK = "_ZNSt6vectorIiSaIiEE9push_backEOi";
const STUCK = LOOP.replace("i1 %c)", "i1 %c, ptr %p)").replace("%y, ptr @a", "%y, ptr %p");
const MODULE = `define void @${PUSH_BACK}(ptr %v) {\n  store i8 9, ptr %v\n  ret void\n}\n${STUCK}`;

async function chooseFunction(query) {
  await page.keyboard.press("g");
  await page.keyboard.type(query);
  await page.keyboard.press("Enter");
}

const address = () => new URL(page.url()).hash;

test("functions are found by their short names, and the list gives the keys back", async () => {
  await open(MODULE, "html");
  await page.getByLabel("Function").click();
  assert.deepEqual(await page.locator("#functions li").allTextContents(), [
    "@count (line 8)1 stuck load",
    "vector::push_back (line 1)",
    "@clear (line 23)",
  ]);
  await page.keyboard.type("CLE");
  await page.getByRole("option").click();
  await picture.row("store i8 0").waitFor();
  await page.keyboard.press("ArrowDown");
  await picture.seeSelected("liveOnEntry");

  await chooseFunction("push");
  await picture.row("store i8 9").waitFor();
  await page.keyboard.press("3");
  assert.equal(await view(), "Def-use");
});

test("search finds a value, a block, a line of IR and a line of the source", async () => {
  await open(BRIGHTEN, "html");
  for (const [query, first] of [
    ["%inc", "%inc = add"],
    ["conv4", "%conv4 = "],
    ["for.body", "for.body:"],
    ["39", "store i8 %conv4"],
    ["brighten.c:4", "brighten.c:4"],
    ["nowhere", "No match"],
  ]) {
    await page.getByLabel("Search").fill(query);
    assert.ok((await page.locator("#matches li").first().textContent()).includes(first), query);
  }
  await picture.find("%inc");
  assert.equal(await view(), "Instructions");
  assert.ok(await isInSight(page.locator(".row.cursor", { hasText: "%inc = add" })));
});

test("search finds what is folded, or outside the neighbourhood", async () => {
  const quiet = chain(120).replaceAll(/store i32 (\d+), ptr %p/g, "%v$1 = add i32 $1, 1");
  await open(quiet, "html");
  assert.match(await page.locator("#notice").innerText(), /folded/);
  await picture.find("b77");
  assert.ok(await isInSight(page.locator(".node.cursor", { hasText: "%v77" })));

  await open(chain(1200), "html");
  await picture.find("store i32 900,");
  await picture.seeSelected("store i32 900,");
  await picture.find("br label %b700");
  assert.ok(await isInSight(page.locator(".row.cursor", { hasText: "2101" })));
});

test("the address holds function, view and selection", async () => {
  const html = draw(MODULE, "html");
  await visit(html, "html");
  await chooseFunction("count");
  await picture.row("%z = load").click();
  await page.keyboard.press("2");
  const link = "#function=count&view=instructions&line=19";
  assert.equal(address(), link);
  const seeLinked = async () => {
    await picture.seeSelected("%z = load");
    assert.equal(await view(), "Instructions");
    assert.equal(await page.getByLabel("Function").inputValue(), "@count (line 8)");
  };
  await page.reload();
  await seeLinked();
  await page.goto("about:blank");
  await page.goBack();
  await seeLinked();

  await page.goBack();
  await eventually(async () => assert.equal(await view(), "Blocks"));
  await picture.seeSelected("%z = load");
  await page.goBack();
  await picture.seeLinks({});
  await page.goBack();
  await picture.row("store i8 9").waitFor();

  await visit(html, "html", link);
  await seeLinked();
  await visit(html, "html", "#function=gone");
  assert.match(await page.locator("#notice").innerText(), /no function gone/);
});

test("a link leads to the store inside a callee, if the page has that function", async () => {
  const text = fs.readFileSync(
    new URL("../fixtures/explain/inside-the-callee.ll", import.meta.url),
  );
  const link = page.locator("#explanation a", { hasText: /line 7$/ });
  await visit(draw(text, "html"), "html", "#function=run&line=25");
  await link.click();
  await picture.seeSelected("store i64 %new");
  await page.goBack();
  await picture.seeSelected("%count = load");

  await open(text, "html", "--focus", "25");
  await link.click();
  await page.locator("#notice", { hasText: "Line 7 is in a function that this page" }).waitFor();
});
