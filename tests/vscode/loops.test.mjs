// Explain Loops, from a C file and with the real compiler.

import assert from "node:assert/strict";
import fs from "node:fs";

import { Picture } from "../graph/picture.mjs";
import { eventually, read, test } from "./harness/index.mjs";
import { launch } from "./harness/launch.mjs";

const SOURCE = read("docs/examples/brighten.c");

const LIST = "Stuck Loads";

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

test("a stuck load in Shift JIS is marked and listed, and is gone after its fix", async (vscode) => {
  const source = SOURCE.replace("void brighten", "/* 画像の表 */ void brighten");
  const bytes = (text) =>
    Buffer.from(text.replace("画像の表", "\x89\xe6\x91\x9c\x82\xcc\x95\x5c"), "latin1");
  await vscode.configure({ "files.encoding": "shiftjis" });
  await vscode.open("fixed.c", bytes(source));
  await vscode.command("memssa: Explain Loops");
  await seeMarks(vscode, 3);
  await vscode.seeRows(LIST, /^fixed\.c3 stuck loads\n1\. fixed\.c:3brighten.*(\nb->.*){3}$/);

  await vscode.clickRow(LIST, /^b->bias/);
  await vscode.page.locator(".statusbar", { hasText: `(${"b->bias".length} selected)` }).waitFor();
  await vscode.page.keyboard.press("Control+1");
  await vscode.goToMark(source, "$0b->bias");
  await vscode.hover(/b->bias[^]*restrict/);
  await vscode.screenshot("stuck-load");
  await vscode.codeAction("Control+.", /restrict/);
  await vscode.page.keyboard.press("Enter");
  await vscode.seeLine(/画像の表 \*\/ void brighten\(struct buf \*restrict b/);
  await seeMarks(vscode, 0);

  await vscode.clickRow(LIST, "fixed.c has changed");
  await vscode.seeRows(LIST, /^fixed\.cno stuck load$/);
  await seeMarks(vscode, 0);
  const fixed = bytes(source.replace("struct buf *b", "struct buf *restrict b"));
  assert.deepEqual(fs.readFileSync(`${vscode.folder}/fixed.c`), fixed);
});

test("a fix is refused where the editor's line is not the compiler's", async (vscode) => {
  // A lone carriage return ends a line for the editor, so all lines below have other numbers.
  const edit = { file: "odd.c", line: 2, column: 5, length: 0, text: "restrict " };
  const source = { file: "odd.c", directory: "", line: 1, column: 1, function: "f" };
  const load = { name: "one", source, lines: [1], answer: "", writers: [] };
  const remedy = { title: "restrict", tested: "compiler", removes: [{ line: 1 }], edits: [edit] };
  const loops = [{ function: "f", line: 1, source, loads: [load], stores: [], remedies: [remedy] }];
  const report = vscode.write("odd.json", JSON.stringify({ loops, dependencies: [] }));
  await replaceLoops(vscode, "reporter", `touch "$4"; cat '${report}'`);
  await vscode.open("odd.c", "int one;\rint two;\nint three;\n");
  await vscode.command("memssa: Explain Loops");
  await seeMarks(vscode, 1);
  // `int` alone would be too short to hover on.
  await vscode.goTo(1, 7);
  await vscode.codeAction("Control+.", /restrict/);
  await vscode.page.keyboard.press("Enter");
  await vscode.notification(/Line 2 of odd\.c is not the line that was compiled/);
  await vscode.seeNoLine(/restrict/);
});

test("marks depend on a header that has none", async (vscode) => {
  const header = (qualifier) => `#define QUALIFIER ${qualifier}\n`;
  const source = `#include "qualifier.h"\n${SOURCE.replace("buf *b", "buf *QUALIFIER b")}`;
  vscode.write("qualifier.h", header(""));
  await vscode.open("includer.c", source);
  await vscode.command("memssa: Explain Loops");
  await seeMarks(vscode, 3);
  vscode.write("qualifier.h", header("restrict"));
  await seeMarks(vscode, 0);
  await vscode.seeRows(LIST, /qualifier\.h has changed/);

  // On disk the header gives an all-clear, and in the editor it does not.
  await vscode.open("qualifier.h", header("restrict"));
  await vscode.goToMark(header("restrict"), "$0restrict");
  await vscode.page.keyboard.type("//");
  await vscode.open("includer.c", source);
  await vscode.command("memssa: Explain Loops");
  const refusal = await vscode.notification(/unsaved changes in qualifier\.h/);
  await refusal.getByRole("button", { name: "Save and Explain" }).click();
  await seeMarks(vscode, 3);
  await vscode.seeRows(LIST, /b->bias/);

  // It is saved after the compiler has read it.
  const saved = vscode.write("saved.txt", header("restrict"));
  const save = `[ -e '${saved}' ] && mv '${saved}' qualifier.h; true`;
  await replaceLoops(vscode, "saver", `'${vscode.server}' "$@"; ${save}`);
  await vscode.open("includer.c", source);
  await vscode.command("memssa: Explain Loops");
  await vscode.notification(/no stuck load in the loops of includer\.c/);
});

test("copies of a header's loop are one mark, which has their fix", async (vscode) => {
  const header = SOURCE.replace("void brighten", "static inline void brighten");
  // Only the second can be given a `restrict` that helps.
  const source = `#include "shared.h"
extern struct buf *current;
void of_global(int *hist) { brighten(current, hist); }
void (*of_argument)(struct buf *, int *) = brighten;
`;
  vscode.write("shared.h", header);
  await vscode.open("merged.c", source);
  await vscode.command("memssa: Explain Loops");
  await vscode.seeRows(LIST, /^merged\.c3 stuck loads\n1\. shared\.h:3brighten.*(\nb->.*){3}$/);
  await vscode.view(LIST).getByLabel("3 stuck loads in shared.h").first().waitFor();
  await vscode.clickRow(LIST, /^b->bias/);
  await vscode.activeTab("shared.h");
  await vscode.page.keyboard.press("Control+1");
  await vscode.codeAction("Control+.", /restrict/);
});

test("the list follows the profile that a setting names", async (vscode) => {
  const loop = (name) =>
    `void ${name}(char *o, int *n) {\n  for (int i = 0; i < *n; i++) o[i] = 1;\n}\n`;
  vscode.write("run.out", "events: Ir\nfl=ranked.c\nfn=second\n5 75\nfn=main\n99 25\n");
  await vscode.configure({ "memssa.loops.profile": "run.out" });
  await vscode.open("ranked.c", loop("first") + loop("second"));
  await vscode.command("memssa: Explain Loops");
  await vscode.seeRows(
    LIST,
    /1\. ranked\.c:5second · 75\.0%[^]*2\. ranked\.c:2first · not in the profile/,
  );
  await vscode.configure({ "memssa.loops.profile": "" });
  await vscode.seeRows(LIST, /the profile has changed/);
});

test("a mark leads to its writer, its IR and its graph", async (vscode) => {
  // The columns of a compiler count bytes.
  let source = SOURCE.replace("b->data[i] +=", "/* größer */ b->data[i] +=");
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

  // A second run moves the load in the IR, whose tab is still open.
  source = `void first(int *p, int *q) { *p = *q; }\n${source}`;
  await vscode.open("led (100%).c", source);
  await vscode.seeLine(/void first/);
  await vscode.command("memssa: Explain Loops");
  await seeMarks(vscode, 3);
  await follow(/Show\sGraph/);
  await new Picture(vscode.webview).seeSelected("load i32, ptr %bias");
  assert.equal(await vscode.page.locator(".tab", { hasText: /^led.*\.ll/ }).count(), 1);
});

test("marks go with an edit and come back on save, and errors name settings", async (vscode) => {
  await vscode.configure({ "memssa.clang.path": "absent-clang" });
  await vscode.open("saved.c", SOURCE);
  await vscode.command("memssa: Explain Loops");
  await vscode.notification(/absent-clang.*the setting memssa\.clang\.path/);

  await vscode.configure({ "memssa.loops.onSave": true });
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
  const failure = await vscode.notification(/saved\.c:2.*mistake/);
  assert.match(await failure.innerText(), /in the setting memssa\.loops\.flags/);
  assert.doesNotMatch(await failure.innerText(), /`--`/);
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
