// Explain Loops, from a C file and with the real compiler.

import assert from "node:assert/strict";
import fs from "node:fs";

import { Picture } from "../graph/picture.mjs";
import { eventually, read, test } from "./harness/index.mjs";
import { launch } from "./harness/launch.mjs";

const SOURCE = read("docs/examples/brighten.c");

function seeMarks(vscode, count) {
  const marks = vscode.editor.locator(".squiggly-info");
  return eventually(async () => assert.equal(await marks.count(), count));
}

/** Puts a shell script in the place of `memssa loops`, and waits until VS Code has noticed. */
async function replaceLoops(vscode, name, script) {
  const started = `${vscode.folder}/${name}.started`;
  const wrapper = vscode.write(
    name,
    `#!/bin/sh\n[ "$1" = lsp ] && touch '${started}'\n` +
      `[ "$1" = loops ] && { ${script}; exit; }\nexec '${vscode.server}' "$@"\n`,
  );
  fs.chmodSync(wrapper, 0o755);
  await vscode.configure({ "memssa.server.path": wrapper, "memssa.loops.onSave": true });
  await vscode.open(`${name}.ll`, "define void @f() {\n  fence seq_cst\n  ret void\n}\n");
  await eventually(() => assert.ok(fs.existsSync(started)));
}

test("a stuck load is marked, and is gone after its quick fix", async (vscode) => {
  await vscode.open("fixed.c", SOURCE);
  await vscode.command("memssa: Explain Loops");
  await seeMarks(vscode, 3);

  await vscode.goToMark(SOURCE, "b->bi$0as");
  await vscode.hover(/b->bias[^]*restrict/);
  await vscode.screenshot("stuck-load");
  await vscode.codeAction("Control+.", /restrict/);
  await vscode.page.keyboard.press("Enter");
  await vscode.seeLine(/struct buf \* ?_*restrict b/);
  await seeMarks(vscode, 0);

  await vscode.command("memssa: Explain Loops");
  await vscode.notification(/no stuck load in the loops of fixed\.c/);
  await seeMarks(vscode, 0);
});

test("a mark leads to its writer, its IR and its graph", async (vscode) => {
  // The columns of a compiler count bytes.
  const source = SOURCE.replace("b->data[i] +=", "/* größer */ b->data[i] +=");
  const follow = async (link) => {
    await vscode.open("led (100%).c", source);
    await vscode.goToMark(source, "b->bi$0as");
    await vscode.followHoverLink(link);
  };
  await vscode.open("led (100%).c", source);
  await vscode.command("memssa: Explain Loops");
  await seeMarks(vscode, 3);

  await follow(/Go\sto\sthe\sstore\sto\sb->data/);
  await vscode.seeCursorAtMark(source, "b->data[i] $0+=");
  await follow(/Show\sIR/);
  await vscode.activeTab("led (100%).c.ll");
  await vscode.seeLine(/load i32, ptr %bias.* MemoryUse/);
  await follow(/Show\sGraph/);
  await new Picture(vscode.webview).seeSelected("load i32, ptr %bias");
});

test("marks go with an edit, and come back on save if that is set", async (vscode) => {
  await vscode.configure({ "memssa.loops.onSave": true });
  await vscode.open("saved.c", SOURCE);
  await vscode.command("memssa: Explain Loops");
  await seeMarks(vscode, 3);
  await vscode.goTo(1, 1);
  await vscode.page.keyboard.type("\n");
  await vscode.seeCursor(2, 1);
  await seeMarks(vscode, 0);
  await vscode.page.keyboard.press("Control+S");
  await seeMarks(vscode, 3);

  await vscode.page.keyboard.type("mistake ");
  await vscode.command("memssa: Explain Loops");
  await vscode.notification(/saved\.c:2.*mistake/);
});

test("cancelling ends the compiler", async (vscode) => {
  const compiler = `${vscode.folder}/compiler.pid`;
  await replaceLoops(vscode, "endless", `sleep 600 & echo $! > '${compiler}'; wait`);
  await vscode.open("cancelled.c", SOURCE);
  await vscode.command("memssa: Explain Loops");
  const id = await eventually(() => /^\d+$/m.exec(fs.readFileSync(compiler, "utf8"))[0]);
  const progress = await vscode.notification(/Compiling cancelled\.c/);
  await progress.getByRole("button", { name: "Cancel" }).click();
  // An orphan that has ended may wait to be reaped, but has no command line.
  const isRunning = () =>
    fs.existsSync(`/proc/${id}`) && fs.readFileSync(`/proc/${id}/cmdline`).length > 0;
  await eventually(() => assert.ok(!isRunning()));
});

test("nothing is compiled in an untrusted workspace", async () => {
  const { workbench: vscode, close } = await launch({ isTrusted: false });
  try {
    const runs = vscode.write("runs", "");
    await replaceLoops(vscode, "counter", `echo run >> '${runs}'`);
    await vscode.seeLine(/MemoryDef/);
    await vscode.open("untrusted.c", SOURCE);
    await vscode.command("memssa: Explain Loops");
    const refusal = await vscode.notification(/needs a trusted workspace/);
    assert.equal(fs.readFileSync(runs, "utf8"), "");

    // With trust, the same command does run it.
    await refusal.getByRole("button", { name: "Manage Workspace Trust" }).click();
    await vscode.page
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await vscode.page.getByText("You trust this folder").waitFor();
    await vscode.open("untrusted.c", SOURCE);
    await vscode.command("memssa: Explain Loops");
    await eventually(() => assert.equal(fs.readFileSync(runs, "utf8"), "run\n"));
  } finally {
    await close();
  }
});
