// The host of a page in VS Code: the extension answers, through messages.

/* global acquireVsCodeApi */
/** @import { Message } from "./types" */
import { connectControls } from "./controls.js";
import { find, setTheme } from "./dom.js";
import { Viewer } from "./viewer.js";

const vscode = acquireVsCodeApi();
/** The last ticket that was sent, and the last that was answered. */
let [asked, answered] = [0, 0];
/** @type {string | undefined} */
let stamp;
/** @type {(() => void)[]} */
const waitingKeys = [];

const page = new Viewer((request) => {
  if (request.type !== "export") asked += 1;
  vscode.postMessage({ ...request, ticket: asked, stamp });
});

function runKeys() {
  while (answered >= asked && waitingKeys.length > 0) waitingKeys.shift()?.();
}

/** @param {Message} message */
function receive(message) {
  find("#busy", HTMLElement).hidden = message.type !== "busy";
  if (message.type === "busy") return;
  find("#file", HTMLElement).textContent = message.file;
  if (message.type === "graph") page.show(message.graph, message.manner);
  else page.clear(message.text);
  vscode.setState(message.memento);
  [answered, stamp] = [message.ticket, message.type === "graph" ? message.stamp : undefined];
  runKeys();
}

function followTheme() {
  const kind = document.body.dataset.vscodeThemeKind ?? "vscode-light";
  setTheme(!kind.endsWith("light"), kind.includes("high-contrast"));
}
new MutationObserver(followTheme).observe(document.body, { attributes: true });
followTheme();

connectControls(page, (action) => {
  waitingKeys.push(action);
  runKeys();
});
window.addEventListener("message", (/** @type {MessageEvent<Message>} */ { data }) =>
  receive(data),
);
vscode.postMessage({ type: "ready", ticket: asked });
