// What `memssa graph` writes, in Chromium and Graphviz.
//
//     node --test tests/graph
//
// MEMSSA names the program (otherwise target/debug/memssa), and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";

import { launchBrowser, server } from "../vscode/harness/launch.mjs";
import { eventually } from "../vscode/harness/workbench.mjs";
import { HOSTILE, LOOP, Picture } from "./picture.mjs";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "memssa-graph-"));
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1300, height: 800 } });
const picture = new Picture(page);
const faults = [];
page.on("console", (message) => faults.push(message.text()));
page.on("pageerror", (error) => faults.push(error.message));
page.on("dialog", (dialog) => dialog.dismiss(faults.push("a script of the input ran")));
page.on("request", (it) => it.isNavigationRequest() || faults.push(`it loads ${it.url()}`));

afterEach(() => assert.deepEqual(faults.splice(0), []));
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

function draw(input, format, ...flags) {
  return execFileSync(server, ["graph", "-", "--format", format, ...flags], { input });
}

async function visit(content, format) {
  const file = path.join(folder, `graph.${format}`);
  fs.writeFileSync(file, content);
  await page.goto(pathToFileURL(file).href);
  await page.locator(".node:visible").first().waitFor();
}

const open = (input, format, ...flags) => visit(draw(input, format, ...flags), format);

/** A chain of blocks, each with a store of its number. */
function chain(blocks) {
  const block = (_, it) => `b${it}:\nstore i32 ${it}, ptr %p\nbr label %b${it + 1}\n`;
  const body = Array.from({ length: blocks }, block).join("");
  return `define void @chain(ptr %p) {\n${body}b${blocks}:\nret void\n}\n`;
}

async function isInSight(locator) {
  const [box, sight] = [await locator.boundingBox(), await page.locator("#canvas").boundingBox()];
  return box !== null && box.y >= sight.y && box.y + box.height <= sight.y + sight.height;
}

test("selecting an access draws its memory edges and explains it", async () => {
  await open(LOOP, "html");
  await picture.seeLinks({});
  await picture.row("%x = load").click();
  await picture.seeLinks({
    "4 = MemoryPhi({entry,1},{body,3})": "defining · clobber",
    "store i32 1, ptr @a": "writes",
    "store i32 %y, ptr @a": "writes, earlier iteration",
  });
  assert.match(await page.locator("aside").innerText(), /2 writers/);
  await page.locator("aside a", { hasText: "2 = MemoryDef" }).first().click();
  await picture.seeSelected("store i32 %y, ptr @a");
  await picture.seeLinks({
    "4 = MemoryPhi({entry,1},{body,3})": "defining · clobber",
    "store i32 1, ptr @a": "writes",
    "store i32 %y, ptr @a": "writes, earlier iteration",
    "%x = load i32, ptr @a": "reads, later iteration",
  });

  await picture.row("4 = MemoryPhi").click();
  await picture.seeLinks({
    "store i32 1, ptr @a": "from entry",
    "store i32 %y, ptr @b": "from body",
  });
  await page.locator("#canvas").click({ position: { x: 5, y: 5 } });
  await picture.seeLinks({});
  assert.equal(await page.locator(".dimmed").count(), 0);
});

test("the arrow keys walk the def chain, and back the way they came", async () => {
  await open(LOOP, "html", "--focus", "9");
  for (const [key, row] of [
    ["ArrowUp", "4 = MemoryPhi"],
    ["ArrowUp", "1 = MemoryDef"],
    ["ArrowRight", "3 = MemoryDef"],
    ["ArrowDown", "4 = MemoryPhi"],
    ["ArrowDown", "%x = load"],
  ]) {
    await page.keyboard.press(key);
    await picture.seeSelected(row);
  }
  await page.keyboard.press("Escape");
  await picture.seeLinks({});
});

test("the other views keep the selection, and the page offers each function", async () => {
  await open(LOOP, "html");
  await picture.row("%z = load").click();
  assert.equal(await picture.row("%y = add").count(), 0);
  await page.getByRole("button", { name: "Instructions" }).click();
  await picture.row("%y = add").waitFor();
  await page.getByRole("button", { name: "Def-use" }).click();
  await picture.seeSelected("%z = load");
  assert.equal(await page.locator(".heading").count(), 0);
  await page.getByLabel("Function").selectOption("@clear (line 19)");
  await picture.row("store i8 0").waitFor();
});

test("search, drag, zoom and fit move the viewport", async () => {
  await open(chain(60), "html");
  const row = picture.row("store i32 57,");
  assert.ok(!(await isInSight(row)));
  await page.keyboard.press("/");
  await page.keyboard.type("I32 57,");
  assert.equal(await page.locator("#matches").innerText(), "1 of 1");
  assert.ok(await isInSight(row));
  await page.keyboard.press("Escape");
  await picture.seeSelected("store i32 57,");

  const [x, y, height] = await picture.place(row);
  await page.mouse.move(x + 40, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + 70, y - 95, { steps: 2 });
  await page.mouse.up();
  assert.deepEqual(await picture.place(row), [x + 30, y - 100, height]);
  await page.getByRole("button", { name: "Zoom in" }).click();
  assert.ok((await picture.place(row))[2] > height);
  await page.getByRole("button", { name: "Fit" }).click();
  assert.ok((await isInSight(row)) && (await isInSight(picture.row("store i32 0,"))));
});

test("a neighbourhood says what it hides", async () => {
  await open(chain(1200), "html", "--focus", "1803");
  await picture.seeSelected("store i32 600,");
  assert.ok(await isInSight(picture.row("store i32 600,")));
  assert.match(await page.locator("#notice").innerText(), /150 of 1201 blocks/);
});

test("the page, its export and an SVG file draw a selection alike", async () => {
  const shapes = () =>
    page.locator(".links *, .tags *, .selected, .linked").evaluateAll((elements) => {
      const attributes = (it) => [...it.attributes].map(({ name, value }) => `${name}=${value}`);
      return elements.map((it) => [it.textContent, ...attributes(it).sort()]);
    });
  await open(LOOP, "html", "--focus", "11");
  const expected = await shapes();
  assert.ok(expected.length > 10);
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export" }).click();
  const exported = fs.readFileSync(await (await download).path());
  for (const svg of [exported, draw(LOOP, "svg", "--focus", "11")]) {
    await visit(svg, "svg");
    assert.deepEqual(await shapes(), expected);
    const fill = await page
      .locator(".box")
      .first()
      .evaluate((it) => getComputedStyle(it).fill);
    assert.equal(fill, "rgb(255, 255, 255)");
  }
});

test("the theme follows the system", async () => {
  await open(LOOP, "html");
  for (const [colorScheme, contrast, fill] of [
    ["dark", "no-preference", "rgb(35, 38, 45)"],
    ["dark", "more", "rgb(0, 0, 0)"],
    ["light", "no-preference", "rgb(255, 255, 255)"],
  ]) {
    await page.emulateMedia({ colorScheme, contrast });
    await eventually(async () => {
      assert.equal(
        await page
          .locator(".box")
          .first()
          .evaluate((it) => getComputedStyle(it).fill),
        fill,
      );
    });
  }
});

test("no text leaves its box or meets another", async () => {
  const example = fs.readFileSync(new URL("../../docs/examples/brighten.ll", import.meta.url));
  const long = LOOP.replaceAll("body", "very.".repeat(30)).replaceAll("%x", `%${"x".repeat(90)}`);
  for (const input of [example, long.slice(0, long.indexOf("define void"))]) {
    for (const view of ["blocks", "instructions", "accesses"]) {
      await open(input, "svg", "--view", view);
      const spilt = await page.locator(".node text, .label text").evaluateAll((texts) =>
        texts.flatMap((text) => {
          const next = text.nextElementSibling;
          const box = text.parentElement.querySelector("rect").getBoundingClientRect();
          const end = next?.matches("text") ? next.getBoundingClientRect().left : box.right;
          const { left, right } = text.getBoundingClientRect();
          return left < box.left || right > end ? [text.textContent] : [];
        }),
      );
      assert.deepEqual(spilt, []);
    }
  }
});

test("names from the file stay text in every format", async () => {
  for (const name of [HOSTILE, "]]>&amp;{|}\\5CN\\22\\0A<!-- script -->"]) {
    const input = `define void @"${name}"(ptr %"${name} ", i1 %c) {
      entry:
        br label %"${name}"
      "${name}":
        store i8 0, ptr %"${name} "
        br i1 %c, label %"${name}", label %end
      end:
        ret void
      }`;
    const graphviz = execFileSync("dot", ["-Tsvg"], { input: draw(input, "dot", "--focus", "4") });
    for (const [content, format] of [
      [graphviz, "svg"],
      [draw(input, "svg", "--focus", "4"), "svg"],
      [draw(input, "html", "--focus", "4"), "html"],
    ]) {
      await visit(content, format);
      const texts = await page.locator("text").allTextContents();
      assert.ok(texts.includes(`"${name}"`), texts.join("\n"));
      assert.equal(await page.locator("img").count(), 0);
    }
    assert.equal(await page.locator("h1").innerText(), `@"${name}"`);
    assert.ok((await page.locator("aside").innerText()).includes(name));
  }
});
