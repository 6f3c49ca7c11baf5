// Loop loads in the largest functions of real programs, on a screen of 1280 by 800.
//
//     node tests/graph/corpus.mjs FILE.ll...
//
// MEMSSA_LOADS says how many are drawn at random, over all files. With MEMSSA_SCREENSHOTS=1, each
// leaves a light and a dark screenshot in target/screenshots.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { repository, server } from "../vscode/harness/launch.mjs";
import { page, picture, visit } from "./browser.mjs";

const files = process.argv.slice(2);
const LOADS = Math.ceil(Number(process.env.MEMSSA_LOADS ?? 20) / files.length);
const FUNCTIONS = 3;
/** In pixels: three quarters of the real size. */
const LEAST_ROW_HEIGHT = 14.9;

let seed = Number(process.env.MEMSSA_SEED ?? 1);
const random = (below) => (seed = (seed * 48271) % 0x7fffffff) % below;
const memssa = (...flags) => execFileSync(server, flags, { maxBuffer: 1 << 28, stdio: "pipe" });

/** Each function's first line, its blocks, and the lines of the loads that lie on a cycle. */
function functionsOf(file) {
  const functions = [];
  let blocks;
  for (const [index, text] of fs.readFileSync(file, "utf8").split("\n").entries()) {
    if (text.startsWith("define ")) functions.push({ line: index + 1, blocks: (blocks = []) });
    const label = /^("[^"]*"|[\w.$-]+):/.exec(text)?.[1];
    if (label || text.startsWith("define ")) blocks?.push({ label, targets: [], loads: [] });
    const targets = [...text.matchAll(/label %("[^"]*"|[\w.$-]+)/g)].map((it) => it[1]);
    blocks?.at(-1).targets.push(...targets);
    if (text.includes(" = load ")) blocks.at(-1).loads.push(index + 1);
  }
  return functions;
}

function loopLoads(blocks) {
  const byLabel = new Map(blocks.map((block) => [block.label, block]));
  const isOnCycle = (block) => {
    const reached = new Set(block.targets);
    for (const label of reached) byLabel.get(label).targets.forEach((it) => reached.add(it));
    return reached.has(block.label);
  };
  return blocks.filter(isOnCycle).flatMap((block) => block.loads);
}

/** The causes that have no row on the screen, and the height of a row. */
function look() {
  const sight = document.querySelector("#canvas").getBoundingClientRect();
  const box = (selector) =>
    document.querySelector(`.row${selector} > rect`)?.getBoundingClientRect();
  const isSeen = (it) =>
    it?.height > 0 &&
    it.top >= sight.top &&
    it.bottom <= sight.bottom &&
    it.left >= sight.left &&
    it.right <= sight.right;
  const isOnScreen = (cause) =>
    isSeen(box(`[data-group="${cause.querySelector("summary").dataset.group}"]`)) ||
    [...cause.querySelectorAll("a")].every((it) =>
      isSeen(box(`[data-access="${it.dataset.access}"]`)),
    );
  const causes = [...document.querySelectorAll("#relations .of-writer")];
  return {
    missing: causes.filter((it) => !isOnScreen(it)).map((it) => it.firstChild.textContent),
    height: isSeen(box(".selected")) ? box(".selected").height : 0,
  };
}

async function check(file, line) {
  await picture.find(`${line}`);
  await page.locator(".row.selected").waitFor();
  for (const colorScheme of process.env.MEMSSA_SCREENSHOTS ? ["dark", "light"] : []) {
    await page.emulateMedia({ colorScheme });
    const name = `${path.basename(file, ".ll")}-${line}-${colorScheme}.png`;
    await page.screenshot({ path: path.join(repository, "target/screenshots", name) });
  }
  const { missing, height } = await page.evaluate(look);
  assert.deepEqual(missing, [], `line ${line}`);
  assert.ok(height >= LEAST_ROW_HEIGHT, `line ${line}: rows of ${height} pixels`);

  const { writers } = JSON.parse(memssa("why", `${file}:${line}`, "--format", "json"));
  const links = page.locator("#relations .of-writer a");
  const listed = (await links.locator("span:first-child").allTextContents()).map(Number);
  const sorted = (lines) => lines.toSorted((first, second) => first - second);
  assert.deepEqual(sorted(listed), sorted(writers.map((it) => it.line)), `line ${line}`);
  if (listed.length === 0) return;
  const index = random(listed.length);
  const link = links.nth(index);
  if (await link.isHidden()) await link.locator("..").locator("summary").click();
  await link.click();
  assert.match(page.url(), new RegExp(`line=${listed[index]}$`));
}

for (const file of files) {
  test(`${path.basename(file)}: each cause is on screen, and each writer two clicks away`, async () => {
    const functions = functionsOf(file).sort((a, b) => b.blocks.length - a.blocks.length);
    const largest = functions
      .slice(0, 10 * FUNCTIONS)
      .map(({ line, blocks }) => ({ line, loads: loopLoads(blocks) }));
    const chosen = largest.filter((it) => it.loads.length > 0).slice(0, FUNCTIONS);
    for (const [index, { line, loads }] of chosen.entries()) {
      await visit(memssa("graph", file, `--focus=${line}`), "html");
      for (let count = index; count < LOADS && loads.length > 0; count += chosen.length) {
        await check(file, ...loads.splice(random(loads.length), 1));
      }
    }
    assert.equal(chosen.length, FUNCTIONS);
  });
}
