// What `memssa graph` writes, in Chromium and Graphviz. Runs the *.test.mjs files of this folder, or
// those named, in one process, so that they share one browser.
//
//     node tests/graph/main.mjs page slice
//
// MEMSSA names the program (otherwise target/debug/memssa), and CHROMIUM the browser.

import fs from "node:fs";

const SUFFIX = ".test.mjs";
const all = fs.readdirSync(new URL(".", import.meta.url)).filter((file) => file.endsWith(SUFFIX));
const named = process.argv.slice(2).map((name) => name + SUFFIX);

await Promise.all((named.length > 0 ? named : all).map((file) => import(`./${file}`)));
