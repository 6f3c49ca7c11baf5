// The playground: which text is on show. The address's fragment names it, so a reload returns to it.

import { EditorView } from "@codemirror/view";

import type { View } from "../../server/graph/src/page/types";
import { connect, toOffset, toPosition } from "./client";
import { Draft, deleteDraft, draftNames, readDraft, rescue } from "./drafts";
import { SIZE_LIMIT, TOO_LARGE, moveCursor, showText, view } from "./editor";
import { EXAMPLES, FIRST } from "./examples";
import { GraphFrame } from "./graph";
import { pack, unpack } from "./links";
import { offerMoves } from "./moves";
import { complain, download, find, messageOf, say } from "./page";

const VIEWS: View[] = ["blocks", "instructions", "accesses", "slice"];

const texts = find("#texts", HTMLSelectElement);
const chooser = find("#file", HTMLInputElement);
let graph: GraphFrame;
let draft: Draft;

function fragment(fields: Record<string, string>): string {
  return `#${new URLSearchParams(fields).toString()}`;
}

function show(shown: Draft, text: string, graphView: View = "blocks"): void {
  draft = shown;
  say("");
  const listener = EditorView.updateListener.of((update) => {
    graph.follow(update);
    if (update.docChanged) void keep();
  });
  showText(text, listener);
  graph.reset(graphView);
}

async function keep(): Promise<void> {
  const saving = draft;
  try {
    await saving.save(view.state.doc);
  } catch (error) {
    complain(`The browser did not keep this text, so use Save. ${messageOf(error)}`);
    return;
  }
  const address = fragment({ draft: saving.name });
  if (saving !== draft || saving.stored === undefined || location.hash === address) return;
  history.replaceState(null, "", address);
  await listTexts(address);
}

/** `current` is the fragment of the text on show. */
async function listTexts(current: string): Promise<void> {
  const group = (label: string, options: HTMLOptionElement[]) => {
    const element = Object.assign(document.createElement("optgroup"), { label });
    element.append(...options);
    return options.length > 0 ? [element] : [];
  };
  const examples = [...EXAMPLES].map(
    ([example, { title }]) => new Option(title, fragment({ example })),
  );
  // If the browser refuses to store anything, the first edit says so.
  const names = await draftNames().catch(() => []);
  const drafts = names.map((name) => new Option(name, fragment({ draft: name })));
  const isListed = [...examples, ...drafts].some(({ value }) => value === current);
  const others = isListed ? [] : [new Option(draft.name, current)];
  texts.replaceChildren(...others, ...group("Examples", examples), ...group("Yours", drafts));
  texts.value = current;
  find("#delete", HTMLElement).hidden = draft.stored === undefined;
}

async function showExample(name: string): Promise<void> {
  const example = EXAMPLES.get(name);
  if (!example) throw new Error(`There is no example ${name}.`);
  show(new Draft(name), example.text);
  moveCursor(view.state.doc.toString().indexOf(example.access), "center");
  await listTexts(fragment({ example: name }));
}

async function showFragment(): Promise<void> {
  const address = location.hash;
  const fields = new URLSearchParams(address.slice(1));
  const [packed, name] = [fields.get("ir"), fields.get("draft")];
  if (packed !== null) {
    const text = await unpack(packed);
    show(
      new Draft("shared.ll"),
      text,
      VIEWS.find((it) => it === fields.get("view")),
    );
    const [, line = 1, column = 1] = /^(\d+)\.(\d+)$/.exec(fields.get("at") ?? "") ?? [];
    moveCursor(
      toOffset(view, { line: Number(line) - 1, character: Math.max(Number(column) - 1, 0) }),
      "center",
    );
  } else if (name !== null) {
    const text = await readDraft(name);
    if (text === undefined)
      throw new Error(`This browser has no ${name}. To pass a text on, use Share.`);
    show(new Draft(name, text), text);
    moveCursor(Math.max(text.search(/^define\b/m), 0));
  } else {
    await showExample(fields.get("example") ?? FIRST);
    return;
  }
  await listTexts(address);
}

async function showOwn(own: Draft, text: string): Promise<void> {
  history.pushState(null, "", "#");
  show(own, text);
  moveCursor(Math.max(view.state.doc.toString().search(/^define\b/m), 0));
  view.focus();
  await keep();
}

async function openFile(file: File | undefined): Promise<void> {
  if (!file) return;
  if (file.size > SIZE_LIMIT) throw new Error(`${file.name} ${TOO_LARGE}`);
  const text = await file.text();
  if (text.includes("\0"))
    throw new Error(`${file.name} is not text. For bitcode, run llvm-dis first.`);
  await showOwn(new Draft(file.name), text);
}

async function share(): Promise<void> {
  const { line, character } = toPosition(view, graph.selected ?? view.state.selection.main.head);
  const ir = await pack(view.state.doc.toString());
  history.replaceState(
    null,
    "",
    fragment({ at: `${line + 1}.${character + 1}`, view: graph.view, ir }),
  );
  try {
    await navigator.clipboard.writeText(location.href);
    say("The link is copied. It holds the whole text.");
  } catch {
    say("Copy the link from the address bar. It holds the whole text.");
  }
}

async function remove(): Promise<void> {
  if (!confirm(`Delete ${draft.name} from this browser?`)) return;
  await deleteDraft(draft.name);
  history.replaceState(null, "", "#");
  await showExample(FIRST);
}

function connectControls(): void {
  const buttons: Record<string, () => Promise<void> | void> = {
    "#new": () => showOwn(new Draft("untitled.ll"), ""),
    "#open": () => {
      chooser.click();
    },
    "#save": () => {
      download(draft.name, view.state.doc.toString());
    },
    "#delete": remove,
    "#share": share,
    "#moves": () => offerMoves(view),
  };
  for (const [selector, run] of Object.entries(buttons)) {
    find(selector, HTMLElement).addEventListener("click", () => void run()?.catch(complain));
  }
  texts.addEventListener("change", () => (location.hash = texts.value));
  addEventListener("hashchange", () => void showFragment().catch(complain));
  chooser.addEventListener("change", () => {
    openFile(chooser.files?.[0]).catch(complain);
    chooser.value = "";
  });
  // These come before the editor's own handlers, which would insert the file at the pointer.
  for (const type of ["dragover", "drop"] as const) {
    const onFile = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (type === "drop") openFile(event.dataTransfer.files[0]).catch(complain);
    };
    addEventListener(type, onFile, { capture: true });
  }
}

async function start(): Promise<void> {
  say("Loading…");
  await connect();
  graph = new GraphFrame();
  connectControls();
  const rescued = rescue();
  await (rescued ? showOwn(rescued.draft, rescued.text) : showFragment()).catch(
    async (error: unknown) => {
      await showExample(FIRST);
      throw error;
    },
  );
  view.focus();
}

start().catch(complain);
