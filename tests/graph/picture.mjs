// The graph's page, in a browser's tab or in a webview, driven as a user drives it.

import assert from "node:assert/strict";
import fs from "node:fs";

import { eventually } from "../vscode/harness/workbench.mjs";

export const HOSTILE = "</script><img src=x onerror=alert(1)>";

export const LOOP = `@a = global i32 0
@b = global i32 0

define i32 @count(i1 %c) {
entry:
  store i32 1, ptr @a
  br label %body
body:
  %x = load i32, ptr @a
  %y = add i32 %x, 1
  store i32 %y, ptr @a
  store i32 %y, ptr @b
  br i1 %c, label %body, label %exit
exit:
  %z = load i32, ptr @b
  ret i32 %z
}

define void @clear(ptr %p) {
  store i8 0, ptr %p
  ret void
}
`;

export const BRIGHTEN = fs.readFileSync(
  new URL("../../docs/examples/brighten.ll", import.meta.url),
  "utf8",
);

/** A chain of blocks, each with a store of its number, and then a load. */
export function chain(blocks, stored = "%p") {
  const block = (_, it) => `b${it}:\nstore i32 ${it}, ptr ${stored}\nbr label %b${it + 1}\n`;
  const body = Array.from({ length: blocks }, block).join("");
  const end = `b${blocks}:\n%x = load i32, ptr %p\nret void`;
  return `define void @chain(ptr %p, ptr %q) {\n${body}${end}\n}\n`;
}

export class Picture {
  /** `root` is a page or a frame. */
  constructor(root) {
    this.root = root;
  }

  row(text) {
    return this.root.locator(".row", { hasText: text });
  }

  /** Takes the best match of a search. */
  async find(query) {
    await this.root.getByLabel("Search").fill(query);
    await this.root.getByLabel("Search").press("Enter");
  }

  async seeSelected(text) {
    await this.root.locator(".row.selected", { hasText: text }).waitFor();
  }

  /**
   * Waits until the memory edges are these: for each, the first text of the row at which its curve
   * ends, and its tag.
   */
  async seeLinks(expected) {
    const read = (svg) =>
      [...svg.querySelectorAll(".link")].map((link) => {
        const path = link.querySelector("path");
        const rowAt = (length) => {
          const { x, y } = path.getPointAtLength(length);
          return [...svg.querySelectorAll(".row")].find((row) => {
            const { e: left, f: top } = row.transform.baseVal[0].matrix;
            return left === Math.round(x) && top < y && y < top + 20;
          });
        };
        if (!rowAt(0).matches(".selected")) return ["astray", link.textContent];
        return [rowAt(path.getTotalLength()).querySelector("text").textContent, link.textContent];
      });
    await eventually(async () => {
      const links = await this.root.locator(".scene").evaluate(read);
      assert.deepEqual(Object.fromEntries(links), expected);
    });
  }

  /** Where an element is on the screen, in whole pixels. */
  async place(locator) {
    const box = await locator.locator("rect").first().boundingBox();
    return [box.x, box.y, box.height].map(Math.round);
  }
}
