// The universal package with no `memssa` program, in the extension host "workspace" (Node) or "web".
// It runs the *.test.mjs files that are named, or else all that need neither a compiler nor a disk.
//
//     node tests/vscode/universal.mjs web hints

import { run, test } from "./harness/index.mjs";

const PORTABLE = ["hints", "hover", "motion", "completion", "commands"];
const REFUSALS = { workspace: /needs the memssa program/, web: /which a browser lacks/ };

const [wasmIn, ...named] = process.argv.slice(2);
for (const name of named.length > 0 ? named : PORTABLE) await import(`./${name}.test.mjs`);

// The words also show that the extension runs in the host that was asked for.
test("a command that needs a compiler says so", async (vscode) => {
  await vscode.open("refused.c", "int f(void) { return 0; }\n");
  await vscode.command("memssa: Explain Loops");
  await vscode.notification(REFUSALS[wasmIn]);
});

run({ wasmIn });
