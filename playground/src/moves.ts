// The menu of moves and fixes at the cursor. A move that is refused says why.

import type { EditorView } from "@codemirror/view";
import type * as lsp from "vscode-languageserver-protocol";

import { URI, ask, toOffset, toPosition } from "./client";
import { find, say } from "./page";

const menu = find("#menu", HTMLDialogElement);

menu.addEventListener("keydown", ({ key }) => {
  const current = document.activeElement;
  const next = { ArrowDown: current?.nextElementSibling, ArrowUp: current?.previousElementSibling }[
    key
  ];
  if (next instanceof HTMLElement) next.focus();
});

export async function offerMoves(view: EditorView): Promise<void> {
  const cursor = toPosition(view, view.state.selection.main.head);
  const params = {
    range: { start: cursor, end: cursor },
    context: { diagnostics: [], only: ["quickfix", "refactor"] },
  };
  const actions = await ask<lsp.CodeAction[]>(view, "textDocument/codeAction", params);
  if (actions === undefined) return;
  if (!actions?.length) {
    say("Nothing here can be moved or fixed. Put the cursor on a load or a store.");
    return;
  }
  const possibleFirst = actions.toSorted((a, b) => Number(!a.edit) - Number(!b.edit));
  menu.replaceChildren(...possibleFirst.map((action) => item(view, action)));
  menu.showModal();
}

function item(view: EditorView, { title, edit }: lsp.CodeAction): HTMLElement {
  const button = Object.assign(document.createElement("button"), { textContent: title });
  const changes = edit?.changes?.[URI]?.map(({ range, newText }) => ({
    from: toOffset(view, range.start),
    to: toOffset(view, range.end),
    insert: newText,
  }));
  button.ariaDisabled = String(!changes);
  button.addEventListener("click", () => {
    if (!changes) return;
    menu.close();
    view.dispatch({ changes, scrollIntoView: true });
    view.focus();
  });
  return button;
}
