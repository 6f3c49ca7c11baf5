// The editor: its keys, its look, and the links that lead into its text.

import { jumpToDefinition } from "@codemirror/lsp-client";
import { Compartment, EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView, activateHover, closeHoverTooltips, keymap } from "@codemirror/view";
import { basicSetup } from "codemirror";
import { nextDiagnostic } from "@codemirror/lint";

import { URI, client, toOffset } from "./client";
import { hints } from "./hints";
import { llvm } from "./language";
import { offerMoves } from "./moves";
import { complain, find, followTheme } from "./page";

/** In bytes of a file or a link, and in characters of the editor. */
export const SIZE_LIMIT = 32 << 20;
export const TOO_LARGE = `is larger than the playground's limit of ${SIZE_LIMIT >> 20} MiB.`;

export const view = new EditorView({ parent: find("#editor", HTMLElement) });

const darkness = new Compartment();
let dark: Extension = [];
followTheme((isDark) => {
  document.documentElement.toggleAttribute("data-dark", isDark);
  dark = EditorView.darkTheme.of(isDark);
  view.dispatch({ effects: darkness.reconfigure(dark) });
});

const keys = keymap.of([
  { key: "Mod-i", run: () => (activateHover(view, view.state.selection.main.head, 1), true) },
  { key: "Escape", run: () => (view.dispatch({ effects: closeHoverTooltips }), false) },
  { key: "Mod-Enter", run: jumpToDefinition },
  { key: "Mod-.", run: () => (void offerMoves(view).catch(complain), true) },
  { key: "F8", run: nextDiagnostic },
]);

const withinLimit = EditorState.changeFilter.of(({ changes }) => {
  if (changes.newLength <= SIZE_LIMIT) return true;
  complain(`That text ${TOO_LARGE}`);
  return false;
});

/** Starts afresh, so that Undo cannot carry one text into another. */
export function showText(text: string, listener: Extension): void {
  const extensions = [
    basicSetup,
    Prec.high(keys),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "LLVM IR" }),
    darkness.of(dark),
    withinLimit,
    llvm,
    client.plugin(URI, "llvm"),
    hints,
    listener,
  ];
  // The old state closes its document before the new one opens it.
  view.setState(EditorState.create());
  view.setState(EditorState.create({ doc: text, extensions }));
}

export function moveCursor(offset: number, y: "nearest" | "center" = "nearest"): void {
  view.dispatch({
    selection: { anchor: offset },
    effects: EditorView.scrollIntoView(offset, { y }),
  });
}

// Hints and hovers link to `#Lline,column`.
view.dom.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const [, line, column] = /#L(\d+),(\d+)$/.exec(link?.href ?? "") ?? [];
  if (!line) return;
  event.preventDefault();
  moveCursor(toOffset(view, { line: Number(line) - 1, character: Number(column) - 1 }));
  view.focus();
});
