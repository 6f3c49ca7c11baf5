// Runs the *.test.mjs files of this folder, or those named, in one process: they share one launch
// of VS Code, which takes longer than most tests.
//
//     CODE_SERVER=/path/to/code-server npm test -- hints
//
// MEMSSA names the server to package (otherwise target/debug/memssa), and CHROMIUM the browser.

import fs from "node:fs";
import { run } from "./harness/index.mjs";

const SUFFIX = ".test.mjs";
const all = fs.readdirSync(new URL(".", import.meta.url)).filter((file) => file.endsWith(SUFFIX));
const named = process.argv.slice(2).map((name) => name + SUFFIX);

for (const file of named.length > 0 ? named : all) await import(`./${file}`);
run();
