// Selecting, moving and reading in the page that `memssa graph` writes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { eventually } from "../vscode/harness/workbench.mjs";
import { draw, isInSight, open, page, picture, view, visit } from "./browser.mjs";
import { BRIGHTEN, HOSTILE, LOOP, chain } from "./picture.mjs";

test("selecting an access draws its memory edges and explains it", async () => {
  await open(LOOP, "html");
  await picture.seeLinks({});
  await picture.row("%x = load").click();
  await picture.seeLinks({
    "4 = MemoryPhi({entry,1},{body,3})": "defining · clobber",
    "store i32 1, ptr @a": "writes",
    "store i32 %y, ptr @a": "writes, earlier iteration",
  });
  assert.match(
    await page.locator("aside").innerText(),
    /1 writer in this loop[^]*1 writer outside the loop/,
  );
  await page.locator("#relations a", { hasText: "store i32 %y, ptr @a" }).click();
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

test("the other views keep the selection", async () => {
  await open(LOOP, "html");
  await picture.row("%z = load").click();
  assert.equal(await picture.row("%y = add").count(), 0);
  await page.getByRole("button", { name: "Instructions" }).click();
  await picture.row("%y = add").waitFor();
  await page.getByRole("button", { name: "Def-use" }).click();
  await picture.seeSelected("%z = load");
  assert.equal(await page.locator(".heading").count(), 0);
});

test("search, drag, zoom and fit move the viewport", async () => {
  await open(chain(60), "html");
  const row = picture.row("store i32 57,");
  assert.ok(!(await isInSight(row)));
  await page.keyboard.press("/");
  await page.keyboard.type("I32 57,");
  assert.equal(await page.locator("#matches li").count(), 1);
  assert.ok(await isInSight(row));
  await page.keyboard.press("Enter");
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

test("a view that is over a page's budget lists its rows", async () => {
  const large = chain(3).replace("b1:", `; ${"x".repeat(1 << 20)}\nb1:`);
  await visit(draw(LOOP + large, "html"), "html", "#function=chain&view=instructions");
  assert.match(await page.locator("#notice").innerText(), /--function/);
  await picture.row("ret void").waitFor();
  await picture.row("%x = load").click();
  assert.equal(await view(), "Instructions");
  await picture.seeLinks({ "store i32 2, ptr %p": "defining · clobber" });
  assert.match(await page.locator("#explanation").innerText(), /no room for its writers.*--focus/);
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
  const long = LOOP.replaceAll("body", "very.".repeat(30)).replaceAll("%x", `%${"x".repeat(90)}`);
  for (const input of [BRIGHTEN, long.slice(0, long.indexOf("define void"))]) {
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

test("rows beside a selection can be read, in both themes", async () => {
  await open(BRIGHTEN, "html", "--focus", "35");
  const leastContrast = (svg) => {
    const luminance = (colour) => {
      const [red, green, blue] = colour
        .match(/\d+/g)
        .map((it) => ((it / 255 + 0.055) / 1.055) ** 2.4);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const ground = luminance(getComputedStyle(svg.querySelector(".box")).fill);
    const contrasts = [...svg.querySelectorAll(".row text")].map((text) => {
      const { fill, fillOpacity } = getComputedStyle(text);
      return fillOpacity < 1 ? 0 : Math.max(luminance(fill) / ground, ground / luminance(fill));
    });
    return Math.min(...contrasts);
  };
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page
      .locator(colorScheme === "dark" ? "html[data-dark]" : "html:not([data-dark])")
      .waitFor();
    // WCAG's least for small text.
    assert.ok((await page.locator(".dimmed").evaluate(leastContrast)) >= 4.5, colorScheme);
  }
});

test("no node hides a curve of the Def-use view", async () => {
  const hidden = (svg) => {
    const boxes = [...svg.querySelectorAll(".box")].map((it) => it.getBBox());
    const isHidden = ({ x, y }) =>
      boxes.some((it) => it.x + 1 < x && x < it.x + it.width && it.y < y && y < it.y + it.height);
    const curves = [...svg.querySelectorAll(".link path")].filter((path) =>
      Array.from({ length: 100 }, (_, it) => (path.getTotalLength() * it) / 100)
        .map((length) => path.getPointAtLength(length))
        .some(isHidden),
    );
    return curves.map((path) => path.parentElement.textContent);
  };
  for (const [input, ...lines] of [
    [LOOP, 9, 11],
    [BRIGHTEN, 35, 39],
  ]) {
    for (const line of lines) {
      await open(input, "svg", "--view=accesses", `--focus=${line}`);
      assert.ok((await page.locator(".link").count()) > 2);
      assert.deepEqual(await page.locator(".scene").evaluate(hidden), [], `line ${line}`);
    }
  }
});

test("tags stay on a narrow page", async () => {
  for (const [width, expected] of [
    [620, "Blocks"],
    [380, "Slice"],
  ]) {
    await page.setViewportSize({ width, height: 900 });
    await open(BRIGHTEN, "html");
    await picture.find("35");
    await picture.seeSelected("%4 = load");
    assert.equal(await view(), expected);
    const tags = await page.locator(".tag rect").all();
    assert.equal(tags.length, 3);
    for (const tag of tags) assert.ok(await isInSight(tag));
  }
});

test("a focus on a line without an access says so", async () => {
  await open(LOOP, "html", "--focus", "10");
  assert.match(await page.locator("#notice").innerText(), /Line 10 has no memory access/);
  await page.locator(".node.cursor", { hasText: "%x = load" }).waitFor();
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

    const flags = ["--focus", "4", "--view", "slice"];
    for (const [content, format] of [
      [execFileSync("dot", ["-Tsvg"], { input: draw(input, "dot", ...flags) }), "svg"],
      [draw(input, "svg", ...flags), "svg"],
      [draw(input, "html", ...flags), "html"],
    ]) {
      await visit(content, format);
      assert.ok((await page.locator("text").allTextContents()).includes(`loop "${name}"`));
      assert.equal(await page.locator("img").count(), 0);
    }
  }
});
