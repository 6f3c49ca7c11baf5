// The graph's panel.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { BRIGHTEN, HOSTILE, LOOP, Picture, chain } from "../graph/picture.mjs";
import { eventually, test } from "./harness/index.mjs";

/** Declares a test that fails if the page writes an error to the console. */
function graphTest(name, body) {
  test(name, async (vscode) => {
    const errors = [];
    // VS Code's own files complain of much. The page is written into a frame, so it has no file.
    const note = (text, origin) => {
      if (!/\.(js|wasm)\b/.test(origin)) errors.push(text);
    };
    const listen = (it) => it.type() === "error" && note(it.text(), it.location().url);
    const fail = (error) => note(error.message, error.stack);
    vscode.page.on("console", listen).on("pageerror", fail);
    try {
      await body(vscode, new Picture(vscode.webview), errors);
    } finally {
      vscode.page.off("console", listen).off("pageerror", fail);
    }
    assert.deepEqual(errors, []);
  });
}

/** After a click in the panel. VS Code learns of a webview's focus and keys a little later. */
async function focusEditor(vscode) {
  await vscode.activeTab("MemorySSA");
  await vscode.page.keyboard.press("Control+1");
  await vscode.page.locator(".editor-instance > .monaco-editor.focused").waitFor();
}

graphTest("the cursor and the graph follow each other", async (vscode, picture) => {
  await vscode.open("follow.ll", LOOP);
  await vscode.editor.getByRole("button", { name: "MemorySSA graph" }).first().click();
  await picture.row("%x = load").waitFor();

  await vscode.goToMark(LOOP, "$0  %z = load");
  await picture.seeSelected("%z = load");
  await picture.seeLinks({ "store i32 %y, ptr @b": "defining · clobber · writes" });
  await vscode.goToMark(LOOP, "$0store i8 0");
  await picture.seeSelected("store i8 0");
  await vscode.goToMark(LOOP, "$0%y = add");
  await picture.root.locator(".node.cursor", { hasText: "%x = load" }).waitFor();

  await picture.row("store i32 %y, ptr @b").click();
  await picture.seeSelected("store i32 %y, ptr @b");
  await vscode.page.keyboard.press("ArrowUp");
  await picture.seeSelected("store i32 %y, ptr @a");
  await focusEditor(vscode);
  await vscode.seeCursorAtMark(LOOP, "$0store i32 %y, ptr @a");
});

graphTest(
  "an edit updates the graph, and keeps selection and viewport",
  async (vscode, picture) => {
    await vscode.open("edit.ll", LOOP);
    await vscode.goToMark(LOOP, "$0%z = load");
    await vscode.page.getByRole("button", { name: "Show Graph" }).click();
    await picture.seeSelected("%z = load");
    await picture.root.getByRole("button", { name: "Zoom out" }).click();
    await focusEditor(vscode);
    await vscode.goToMark(LOOP, "%y = add i32 %x, 1$0");
    await picture.root.locator(".node.cursor", { hasText: "%x = load" }).waitFor();
    const place = await picture.place(picture.row("%z = load"));

    await vscode.page.keyboard.type("\nstore i32 7, ptr @b");
    await picture.row("store i32 7, ptr @b").waitFor();
    await picture.seeSelected(/%z = load.*MemoryUse\(4\)/);
    assert.deepEqual(await picture.place(picture.row("%z = load")), place);
  },
);

/** Opens the panel on the first load of `LOOP`. */
async function openOnLoad(vscode, picture, name) {
  await vscode.open(name, LOOP);
  await vscode.goToMark(LOOP, "$0%x = load");
  await vscode.command("memssa: Show Graph");
  await picture.seeSelected("%x = load");
  await seeFile(picture, name);
}

async function seeFile(picture, name) {
  await eventually(async () =>
    assert.equal(await picture.root.locator("#file").textContent(), name),
  );
}

async function seeEmpty(picture, words, file) {
  await picture.root.locator("#empty", { hasText: words }).waitFor();
  assert.equal(await picture.root.locator(".row, aside a").count(), 0);
  await seeFile(picture, file);
}

graphTest("the panel shows no other file than the one that it names", async (vscode, picture) => {
  await openOnLoad(vscode, picture, "first.ll");
  const second =
    "; No function is here.\n\ndefine void @second(ptr %q) {\n  store i8 2, ptr %q\n  ret void\n}\n";
  await vscode.open("second.ll", "@g = global i8 0\n" + second);
  await seeEmpty(picture, "Put the cursor in a function", "second.ll");
  await vscode.goTo(5, 3);
  await picture.seeSelected("store i8 2");

  await vscode.page.keyboard.press("Control+A");
  await vscode.page.keyboard.press("Delete");
  await seeEmpty(picture, "Put the cursor in a function", "second.ll");
});

graphTest("the panel follows a revert, an undo and a close", async (vscode, picture) => {
  // One key is one step of undo.
  const edit = async () => {
    await vscode.goToMark(LOOP, "store i32 1$0, ptr @a");
    await vscode.page.keyboard.type("7");
    await picture.row("store i32 17").waitFor();
  };
  const seeUnedited = () => picture.row("store i32 1, ptr @a").waitFor();
  await openOnLoad(vscode, picture, "undo.ll");
  await edit();
  await vscode.command("File: Revert File");
  await seeUnedited();

  await edit();
  await vscode.goToMark(LOOP, "$0store i8 0");
  await picture.seeSelected("store i8 0");
  await vscode.page.keyboard.press("Control+Z");
  await seeUnedited();

  await edit();
  await vscode.command("View: Revert and Close Editor");
  await seeEmpty(picture, "Open a file of LLVM IR", "");
});

graphTest("the panel and a view of bitcode come back after a reload", async (vscode, picture) => {
  await vscode.choose("reload.bc", execFileSync("llvm-as-22", ["-o", "-"], { input: LOOP }));
  await vscode.editor.getByRole("button", { name: "MemorySSA graph" }).first().click();
  await picture.root.getByRole("button", { name: "Instructions" }).click();
  await picture.row("%y = add").waitFor();
  await focusEditor(vscode);
  await vscode.reload();
  await vscode.seeLine(/%x = load.* MemoryUse/);
  await picture.row("%y = add").waitFor();
  await seeFile(picture, "reload.bc.ll");
  await picture.row("%z = load").click();
  await picture.seeSelected("%z = load");
});

graphTest("on a small screen the text has room, and keeps its place", async (vscode, picture) => {
  const size = vscode.page.viewportSize();
  const side = picture.root.locator("aside");
  await vscode.page.setViewportSize({ width: 1280, height: 800 });
  try {
    await vscode.command("View: Show Explorer");
    await vscode.open("small.ll", BRIGHTEN);
    await vscode.goToMark(BRIGHTEN, "$0%4 = load");
    await vscode.command("memssa: Show Graph");
    await picture.seeSelected("%4 = load");
    await vscode.screenshot("small-panel");
    const [answer, room] = [
      await side.locator("#explanation").boundingBox(),
      await side.boundingBox(),
    ];
    assert.ok(answer.height < room.height, "the whole answer is in sight");
    assert.doesNotMatch(await side.innerText(), /LLVM 22 agrees\./);
    assert.equal(await side.locator("#explanation a", { hasText: "brighten.c" }).count(), 0);

    // An access above gives the selected one another index.
    await vscode.page.setViewportSize({ width: 1280, height: 500 });
    await side.locator("summary").first().click();
    await side.evaluate((it) => (it.scrollTop = 40));
    await focusEditor(vscode);
    await vscode.page.keyboard.insertText("%w = load i8, ptr %b\n");
    await picture.seeSelected(/%4 = load.*36|36.*%4 = load/s);
    assert.equal(await side.evaluate((it) => it.scrollTop), 40);
    assert.equal(await side.locator("details").first().getAttribute("open"), null);
  } finally {
    await vscode.page.setViewportSize(size);
  }
});

graphTest("quick key presses in the panel all count", async (vscode, picture) => {
  const text = chain(9);
  await vscode.open("keys.ll", text);
  await vscode.goToMark(text, "$0%x = load");
  await vscode.command("memssa: Show Graph");
  await picture.seeSelected("%x = load");
  // In one task, so that no answer can come between them.
  await picture.root.locator("#canvas").evaluate((canvas) => {
    for (const key of ["ArrowUp", "ArrowUp", "ArrowUp", "4", "ArrowUp", "ArrowUp", "ArrowDown"]) {
      canvas.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }
  });
  await picture.root.locator(".slice .row.selected", { hasText: "store i32 5," }).waitFor();
  await vscode.seeCursorAtMark(text, "$0store i32 5,");
});

graphTest("the panel shows names as text, takes the theme and exports", async (vscode, picture) => {
  const text = LOOP.replaceAll("body", `"${HOSTILE}"`);
  await vscode.open("names.ll", text);
  await vscode.goToMark(text, "$0%x = load");
  await vscode.command("memssa: Show Graph");
  await picture.root.locator(".heading", { hasText: HOSTILE }).waitFor();
  await picture.root.locator("aside", { hasText: HOSTILE }).waitFor();
  assert.equal(await picture.root.locator("img").count(), 0);

  await picture.root.locator("html[data-dark]").waitFor();
  await vscode.configure({ "workbench.colorTheme": "Default High Contrast Light" });
  await picture.root.locator("html[data-contrast]:not([data-dark])").waitFor();

  await picture.root.getByRole("button", { name: "Export" }).click();
  const input = vscode.page.locator(".quick-input-box input");
  await eventually(async () => assert.match(await input.inputValue(), /count-blocks-9\.svg$/));
  await input.press("Enter");
  await eventually(() => {
    const svg = fs.readFileSync(path.join(vscode.folder, "count-blocks-9.svg"), "utf8");
    assert.match(svg, /class="row use[^"]* selected/);
  });
});

graphTest(
  "the panel runs no other script, and its errors are noticed",
  async (vscode, picture, errors) => {
    await vscode.open("policy.ll", LOOP);
    await vscode.editor.getByRole("button", { name: "MemorySSA graph" }).last().click();
    await picture.row("store i8 0").waitFor();
    const hasRun = await picture.root.locator("body").evaluate((body) => {
      const script = body.ownerDocument.createElement("script");
      script.textContent = "window.hasRun = true";
      body.append(script);
      window.dispatchEvent(new MessageEvent("message", { data: { type: "graph" } }));
      return window.hasRun;
    });
    assert.equal(hasRun, undefined);
    await eventually(() => assert.match(errors.join("\n"), /Content Security Policy[^]*undefined/));
    errors.length = 0;
  },
);

graphTest("an edit outside the function updates the text", async (vscode, picture) => {
  const text = `declare void @g(ptr) nounwind
define i32 @f(ptr %p, ptr %q) {
  call void @g(ptr %q)
  %v = load i32, ptr %p
  ret i32 %v
}
`;
  await vscode.open("outside.ll", text);
  await vscode.goToMark(text, "$0%v = load");
  await vscode.page.getByRole("button", { name: "Show Graph" }).click();
  await picture.seeSelected("%v = load");
  const reason = picture.root.locator("#relations .reason");
  await reason.filter({ hasNotText: "%q" }).waitFor();

  await vscode.goToMark(text, "nounwind$0");
  await vscode.page.keyboard.insertText(" memory(argmem: write)");
  await reason.filter({ hasText: "%q" }).waitFor();
  await vscode.page.keyboard.insertText("\n");
  await picture.root.locator("#relations .aside", { hasText: /^4$/ }).waitFor();
});
