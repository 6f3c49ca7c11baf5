// target/playground, from a static server under a sub-path. A test fails if the page asks another
// host for anything, or throws.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, test } from "node:test";
import zlib from "node:zlib";

import { launchBrowser, repository } from "../vscode/harness/launch.mjs";
import { eventually } from "../vscode/harness/workbench.mjs";

const SITE = path.join(repository, "target", "playground");
const FILES = fs.readdirSync(SITE);
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

const server = http.createServer(({ url }, response) => {
  const name = FILES.find((it) => url === `/some/folder/${it === "index.html" ? "" : it}`);
  if (!name) return response.writeHead(404).end();
  response.writeHead(200, {
    "content-type": TYPES[path.extname(name)] ?? "application/octet-stream",
  });
  response.end(fs.readFileSync(path.join(SITE, name)));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const HOME = `http://127.0.0.1:${server.address().port}/some/folder/`;
const browser = await launchBrowser();
after(async () => {
  await browser.close();
  server.close();
});

/** A visitor with nothing stored. */
async function visit(context, address = HOME, options = {}) {
  const visitor = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  visitor.setDefaultTimeout(60_000);
  const faults = [];
  visitor.on("request", (it) => it.url().startsWith(HOME) || faults.push(`it loads ${it.url()}`));
  visitor.on("weberror", (it) => faults.push(it.error().message));
  context.after(async () => {
    await visitor.close();
    assert.deepEqual(faults, []);
  });
  const page = await visitor.newPage();
  await page.goto(address);
  return page;
}

const line = (page, hasText) => page.locator(".cm-line", { hasText }).first();
const graph = (page) => page.frameLocator("#graph");
const see = (locator, pattern) =>
  eventually(async () => assert.match(await locator.innerText(), pattern));
const seeStatus = (page, pattern) => see(page.locator("#status"), pattern);
const link = (text, fields = "") =>
  `${HOME}#${fields}ir=${zlib.deflateSync(text).toString("base64url")}`;
const screenshot = (page, name) =>
  page.screenshot({ path: path.join(repository, `target/screenshots/playground-${name}.png`) });

/** Puts the cursor where a word of a line starts. */
async function click(page, text, word) {
  await line(page, text)
    .getByText(word, { exact: true })
    .first()
    .click({ position: { x: 1, y: 5 } });
}

async function choose(page, label, pattern) {
  await page.locator("#texts").selectOption({ label });
  await line(page, pattern).waitFor();
}

test("the site is at most 3 MB compressed", (context) => {
  const size = FILES.reduce(
    (sum, it) => sum + zlib.gzipSync(fs.readFileSync(path.join(SITE, it))).length,
    0,
  );
  context.diagnostic(`${size} bytes`);
  assert.ok(size <= 3e6);
});

test("hints, hover and graph follow an edit, and a link opens at the same access", async (context) => {
  const page = await visit(context);
  await see(line(page, "%x = load"), /MemoryUse\(4\)/);
  await see(graph(page).locator("#explanation"), /4 = MemoryPhi/);
  await line(page, "%x = load").getByText("load").hover();
  await see(page.locator(".cm-tooltip-hover"), /4 = MemoryPhi/);
  await screenshot(page, "hover");
  await page.mouse.move(0, 0);

  await line(page, "define")
    .getByText("ptr")
    .last()
    .click({ position: { x: 1, y: 5 } });
  for (let step = 0; step < "ptr".length; step++) await page.keyboard.press("ArrowRight");
  await page.keyboard.type(" noalias");
  await see(line(page, "%x = load"), /MemoryUse\(1\)/);
  await click(page, "%x = load", "load");
  await page.keyboard.press("Control+i");
  await see(page.locator(".cm-tooltip-hover"), /1 = MemoryDef/);
  await see(graph(page).locator("#explanation"), /1 = MemoryDef/);
  await page.keyboard.press("F12");
  await see(page.locator(".cm-activeLine"), /store i32 1/);

  await graph(page).locator("#canvas").getByText("%y").first().click();
  await see(page.locator(".cm-activeLine"), /%y = load/);
  await page.locator("#share").click();
  await seeStatus(page, /holds the whole text/);
  const other = await visit(context, await page.evaluate(() => location.href), {
    colorScheme: "dark",
  });
  await see(line(other, "%x = load"), /MemoryUse\(1\)/);
  await see(other.locator(".cm-activeLine"), /%y = load/);
  await see(graph(other).locator("#explanation"), /3 = MemoryDef/);
  await screenshot(other, "shared");
});

test("each example shows its point, and a move is made by keyboard", async (context) => {
  const page = await visit(context);
  await choose(page, "A stuck load", /%4 = load.*MemoryUse\(1\)/);
  await see(graph(page).locator("#explanation"), /b->bias.*reloaded/s);
  await screenshot(page, "stuck");
  await choose(page, "A pass log", /%factor = load.*MemoryUse/);
  await choose(page, "A corrupt dump", /store i32 7/);
  await page.locator(".cm-lintRange-error").waitFor();
  await choose(page, "A dead store", /store i32 1.*MemoryDef/);
  await see(graph(page).locator("#explanation"), /dead/);
  await page.locator(".cm-content").focus();
  await page.keyboard.press("Control+.");
  await see(page.locator("#menu button:focus"), /dead/i);
  await screenshot(page, "moves");
  await page.keyboard.press("Enter");
  await see(line(page, "store i32 2"), /2 = MemoryDef/);
});

test("what was typed survives a reload, an example, a link and another tab", async (context) => {
  const page = await visit(context);
  const type = async (tab, text, name) => {
    await line(tab, "ret i32").click();
    await tab.keyboard.insertText(text);
    await see(tab.locator("#texts option:checked"), name);
  };
  await type(page, " ; first\nstore i8 0, ptr %missing", /^clobber.ll$/);
  await page.locator(".cm-lintRange-error").first().waitFor();
  await page.reload();
  await line(page, "; first").waitFor();

  const tab = await page.context().newPage();
  await tab.goto(await page.evaluate(() => location.href));
  await type(tab, " ; second", /^clobber.ll$/);
  await tab.reload();
  await line(tab, "; second").waitFor();
  // A rescued text is shown first, and has its address once it is stored.
  await tab.waitForFunction(() => location.hash.includes("draft="));
  await tab.close();
  await type(page, " ; third", /clobber \(2\).ll/);

  await choose(page, "A dead store", "@opaque");
  await page.goto(link("; from a link\n"));
  await line(page, "from a link").waitFor();
  await choose(page, "clobber.ll", "; second");
  await choose(page, "clobber (2).ll", "; third");
});

test("a file is opened or dropped, and deep IR fits the stack", async (context) => {
  const page = await visit(context);
  await line(page, "MemoryUse").waitFor();
  const nested = `${"[1 x ".repeat(120)}i8${"]".repeat(120)}`;
  const steps = Array.from(
    { length: 3000 },
    (_, n) => `%p${n + 1} = select i1 %c, ptr %p${n}, ptr %q\n`,
  );
  const deep =
    `define void @f(ptr %p0, ptr %q, ptr noalias %r, i1 %c) {\nbr label %chain\n` +
    `use:\nstore ${nested} zeroinitializer, ptr %r\n%v = load i8, ptr %p3000\nret void\n` +
    `chain:\n${steps.join("")}br label %use\n}\n`;
  await page
    .locator("#file")
    .setInputFiles({ name: "deep.ll", mimeType: "text/plain", buffer: Buffer.from(deep) });
  await see(line(page, "%v = load"), /MemoryUse/);

  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(
      new File(["\ufeffdefine void @g(ptr %p) {\r\nstore i8 9, ptr %p\r\nret void\r\n}"], "g.ll"),
    );
    document
      .querySelector(".cm-content")
      .dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  });
  await see(line(page, "store i8 9"), /1 = MemoryDef/);
  await see(page.locator("#texts"), /deep.ll\s*g.ll/);
});

test("a link's text stays text, and a huge or damaged one is refused", async (context) => {
  const name = '%"<img src=x>[a](https://example.invalid)"';
  const text = `define i8 @f(ptr ${name}) {\nstore i8 0, ptr ${name}\n%v = load i8, ptr ${name}\nret i8 %v\n}\n`;
  const page = await visit(context, link(text, "at=2.1&"));
  await see(graph(page).locator("#canvas"), /<img/);
  await page.keyboard.press("Control+i");
  await see(page.locator(".cm-tooltip-hover"), /MemoryDef/);
  for (const where of [page.locator(".cm-tooltip-hover"), graph(page)]) {
    assert.equal(await where.locator("img, a[href^=http]").count(), 0);
  }
  await page.goto(link(" ".repeat(33 << 20)));
  await seeStatus(page, /larger than the playground's limit/);
  await page.goto(link(text).slice(0, -9));
  await seeStatus(page, /damaged/);
  await line(page, "<img").waitFor();
});
