// One tab of Chromium for all the tests. A test fails if the page logs or loads anything.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";

import { launchBrowser, server } from "../vscode/harness/launch.mjs";
import { Picture } from "./picture.mjs";

const SCREEN = { width: 1280, height: 800 };

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "memssa-graph-"));
const browser = await launchBrowser();
export const page = await browser.newPage({ viewport: SCREEN });
export const picture = new Picture(page);
const faults = [];
let visits = 0;
page.on("console", (message) => faults.push(message.text()));
page.on("pageerror", (error) => faults.push(error.message));
page.on("dialog", (dialog) => dialog.dismiss(faults.push("a script of the input ran")));
page.on("request", (it) => it.isNavigationRequest() || faults.push(`it loads ${it.url()}`));

afterEach(async () => {
  await page.setViewportSize(SCREEN);
  assert.deepEqual(faults.splice(0), []);
});
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

export function draw(input, format, ...flags) {
  return execFileSync(server, ["graph", "-", "--format", format, ...flags], {
    input,
    maxBuffer: 1 << 28,
    stdio: "pipe",
  });
}

export async function visit(content, format, address = "") {
  const file = path.join(folder, `graph${visits++}.${format}`);
  fs.writeFileSync(file, content);
  await page.goto(pathToFileURL(file).href + address);
  await page.locator(".node:visible").first().waitFor();
}

export const open = (input, format, ...flags) => visit(draw(input, format, ...flags), format);

/** The name of the view on show. */
export const view = () => page.locator("[data-view][aria-pressed=true]").innerText();

/** Whether an element is wholly on the canvas. */
export async function isInSight(locator) {
  const [box, sight] = [await locator.boundingBox(), await page.locator("#canvas").boundingBox()];
  const holds = (start, length) =>
    box[start] >= sight[start] && box[start] + box[length] <= sight[start] + sight[length];
  return box !== null && holds("x", "width") && holds("y", "height");
}
