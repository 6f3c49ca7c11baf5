// What test files import.

import fs from "node:fs";
import path from "node:path";
import { after, afterEach, before, describe, it } from "node:test";

import { launch, repository } from "./launch.mjs";

export { eventually } from "./workbench.mjs";

const tests = [];

/** Declares a test. Its body gets a `Workbench` with no editor open and default settings. */
export function test(name, body) {
  tests.push({ name, body });
}

/** The text of a file of the repository. */
export function read(file) {
  return fs.readFileSync(path.join(repository, file), "utf8");
}

/** Runs the declared tests. One that fails leaves a screenshot in target/screenshots. */
export function run(options) {
  describe("VS Code", () => {
    let vscode;
    before(async () => (vscode = await launch(options)));
    afterEach(() => vscode?.workbench.reset());
    after(() => vscode?.close());
    for (const { name, body } of tests) {
      it(name, async () => {
        try {
          await body(vscode.workbench);
        } catch (error) {
          await vscode.workbench.screenshot(name.replaceAll(/\W+/g, "-"));
          throw error;
        }
      });
    }
  });
}
