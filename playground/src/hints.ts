// Inlay hints, which CodeMirror's client lacks.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, WidgetType } from "@codemirror/view";
import type * as lsp from "vscode-languageserver-protocol";

import { URI, ask, toOffset, toPosition } from "./client";
import { complain } from "./page";

/** A burst of keystrokes is answered once. */
const DELAY_MS = 50;

class Hint extends WidgetType {
  constructor(private readonly parts: lsp.InlayHintLabelPart[]) {
    super();
  }

  toDOM(): HTMLElement {
    const hint = Object.assign(document.createElement("span"), { className: "hint" });
    for (const { value, location } of this.parts) {
      if (!location) {
        hint.append(value);
        continue;
      }
      const { line, character } = location.range.start;
      const href = `${URI}#L${line + 1},${character + 1}`;
      hint.append(
        Object.assign(document.createElement("a"), { href, tabIndex: -1, textContent: value }),
      );
    }
    return hint;
  }
}

const replace = StateEffect.define<ReturnType<typeof Decoration.set>>();

const shown = StateField.define({
  create: () => Decoration.none,
  update: (old, { effects, changes }) =>
    effects.find((it) => it.is(replace))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

async function refresh(view: EditorView): Promise<void> {
  const range = {
    start: toPosition(view, view.viewport.from),
    end: toPosition(view, view.viewport.to),
  };
  const answer = await ask<lsp.InlayHint[]>(view, "textDocument/inlayHint", { range });
  if (answer === undefined) return;
  const widgets = (answer ?? []).map(({ label, position }) => {
    const widget = new Hint(typeof label === "string" ? [{ value: label }] : label);
    return Decoration.widget({ widget, side: 1 }).range(toOffset(view, position));
  });
  view.dispatch({ effects: replace.of(Decoration.set(widgets, true)) });
}

const refresher = ViewPlugin.define((view) => {
  let timer: number | undefined;
  const schedule = () => {
    clearTimeout(timer);
    timer = window.setTimeout(() => void refresh(view).catch(complain), DELAY_MS);
  };
  schedule();
  return {
    update({ docChanged, viewportChanged }) {
      if (docChanged || viewportChanged) schedule();
    },
  };
});

export const hints = [shown, refresher];
