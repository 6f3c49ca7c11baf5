// Takes the manual's screenshots of VS Code. It needs what main.mjs needs.

import path from "node:path";

import { read } from "./harness/index.mjs";
import { launch, repository } from "./harness/launch.mjs";

const BRIGHTEN = read("docs/examples/brighten.ll");

const { workbench: vscode, close } = await launch({ deviceScaleFactor: 2 });
const save = async (name) => {
  const clip = await vscode.page.locator(".part.editor").boundingBox();
  await vscode.page.screenshot({ path: path.join(repository, "docs/images", name), clip });
};

try {
  await vscode.page.setViewportSize({ width: 1100, height: 720 });
  vscode.write("brighten.c", read("docs/examples/brighten.c"));
  await vscode.open("brighten.ll", BRIGHTEN);
  await vscode.goToMark(BRIGHTEN, "%4 = lo$0ad");
  await vscode.seeLine(/%4 = load.* MemoryUse/);
  await vscode.hover(/store i32 %inc/);
  await save("hover.png");
} finally {
  await close();
}
