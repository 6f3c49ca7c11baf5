// The page's export, and the files of SVG and DOT.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";

import { draw, open, page, visit } from "./browser.mjs";
import { BRIGHTEN, LOOP } from "./picture.mjs";

async function exportPicture() {
  const started = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export" }).click();
  const download = await started;
  return { name: download.suggestedFilename(), svg: fs.readFileSync(await download.path()) };
}

/** The texts that lie over another, or outside the picture. */
function misplaced(svg) {
  const all = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].filter((it) => it.textContent.trim());
  const boxes = texts.map((it) => it.getBoundingClientRect());
  const meet = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
  const isOutside = (it) =>
    it.left < all.left || it.right > all.right || it.top < all.top || it.bottom > all.bottom;
  const isWrong = (box) =>
    isOutside(box) || boxes.some((other) => other !== box && meet(box, other));
  return texts.filter((_, index) => isWrong(boxes[index])).map((it) => it.textContent);
}

test("the page, its export and an SVG file draw a selection alike", async () => {
  const shapes = () =>
    page.locator(".links *, .tags *, .selected, .linked").evaluateAll((elements) => {
      const attributes = (it) => [...it.attributes].map(({ name, value }) => `${name}=${value}`);
      return elements.map((it) => [it.textContent, ...attributes(it).sort()]);
    });
  for (const view of ["blocks", "accesses"]) {
    const flags = ["--focus", "11", "--view", view];
    await open(LOOP, "html", ...flags);
    const expected = await shapes();
    assert.ok(expected.length > 10);
    for (const svg of [(await exportPicture()).svg, draw(LOOP, "svg", ...flags)]) {
      await visit(svg, "svg");
      assert.deepEqual(await shapes(), expected);
      const box = page.locator(".box").first();
      assert.equal(await box.evaluate((it) => getComputedStyle(it).fill), "rgb(255, 255, 255)");
    }
  }
});

test("an export has the whole legend, and a name that says what it shows", async () => {
  for (const view of ["blocks", "slice"]) {
    await open(BRIGHTEN, "html", "--focus", "35", "--view", view);
    const legend = await page.locator("footer text").allTextContents();
    assert.ok(legend.includes("writer"));
    const { name, svg } = await exportPicture();
    assert.equal(name, `brighten-${view}-35.svg`);
    await visit(svg, "svg");
    assert.deepEqual(await page.locator(".key").allTextContents(), legend);
    assert.deepEqual(await page.locator(":root").evaluate(misplaced), []);
  }
});

test("a slice in a file has the rows and tags of the page's", async () => {
  const parts = () =>
    page.locator(".row, .frame, .tag").evaluateAll((elements) => {
      const words = (it) =>
        it.matches(".row") ? it.dataset.access : it.firstChild.textContent || it.textContent;
      return elements.map((it) => `${[...it.classList].join(" ")} ${words(it)}`).sort();
    });
  await open(BRIGHTEN, "html", "--focus", "35", "--view", "slice");
  const expected = await parts();
  await open(BRIGHTEN, "svg", "--focus", "35", "--view", "slice");
  assert.deepEqual(await parts(), expected);
  assert.deepEqual(await page.locator(":root").evaluate(misplaced), []);
});

test("Graphviz marks the selection, and prints no text over another", async () => {
  for (const view of ["blocks", "accesses", "slice"]) {
    const input = draw(BRIGHTEN, "dot", "--focus", "35", "--view", view);
    await visit(execFileSync("dot", ["-Tsvg"], { input }), "svg");
    assert.deepEqual(await page.locator(":root").evaluate(misplaced), [], view);
    await page.locator("text", { hasText: "may write, earlier iteration" }).waitFor();
    const marked = await page.locator("text", { hasText: "= load" }).evaluateAll((texts) => {
      const mark = document.querySelector(".node polygon:not([fill=none])").getBoundingClientRect();
      const isMarked = ({ x, y, height }) =>
        x > mark.left &&
        x < mark.right &&
        y + height / 2 > mark.top &&
        y + height / 2 < mark.bottom;
      return texts.filter((it) => isMarked(it.getBoundingClientRect())).map((it) => it.textContent);
    });
    assert.equal(marked.length, 1);
    assert.match(marked[0], /%4 = load/);
  }
});
