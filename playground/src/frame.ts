// Runs in the graph's frame. It gives the page what VS Code gives its panel.

import { followTheme } from "./page";

window.acquireVsCodeApi = () => ({
  postMessage: (letter) => {
    parent.postMessage(letter, "*");
  },
  setState: () => undefined,
});

followTheme((isDark) => {
  document.body.dataset.vscodeThemeKind = isDark ? "vscode-dark" : "vscode-light";
});
