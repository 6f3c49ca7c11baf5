// WebAssembly prints the same bytes as the binary, for each file named.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";

import { buildWasm } from "../../server/web/build.mjs";
import { Instance } from "../../server/web/js/instance.mjs";

const module = new WebAssembly.Module(fs.readFileSync(buildWasm()));

for (const file of process.argv.slice(2)) {
  test(file, () => {
    const { stdout } = spawnSync(process.env.MEMSSA, ["print", file], { maxBuffer: Infinity });
    assert.ok(stdout.length > 0);
    assert.ok(stdout.equals(Buffer.from(new Instance(module).print(fs.readFileSync(file)))));
  });
}
