// Prints the seconds that a fresh instance takes to read and print a file.
//
//     node web.mjs memssa.wasm FILE.ll

import fs from "node:fs";

import { Instance } from "../../server/web/js/instance.mjs";

const [wasm, file] = process.argv.slice(2);
const module = new WebAssembly.Module(fs.readFileSync(wasm));
const print = () => new Instance(module).print(fs.readFileSync(file));

// The engine compiles a function when it first runs, and again once it is hot. A page pays that once.
print();
const start = performance.now();
print();
console.log((performance.now() - start) / 1000);
