// The host of a page in VS Code: the extension answers, through messages.

/* global acquireVsCodeApi */
/** @import { Message } from "./types" */
import { connectControls } from "./controls.js";
import { setTheme } from "./dom.js";
import { Viewer } from "./viewer.js";

const vscode = acquireVsCodeApi();
const page = new Viewer((request) => vscode.postMessage(request));

function followTheme() {
  const kind = document.body.dataset.vscodeThemeKind ?? "vscode-light";
  setTheme(!kind.endsWith("light"), kind.includes("high-contrast"));
}
new MutationObserver(followTheme).observe(document.body, { attributes: true });
followTheme();

connectControls(page);
window.addEventListener("message", (/** @type {MessageEvent<Message>} */ { data }) => {
  if (data.type === "graph") page.show(data.graph, data.view, data);
  else page.notify(data.text);
});
vscode.postMessage({ type: "ready" });
