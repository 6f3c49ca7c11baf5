// The texts that the user has typed or opened, kept in the browser by their names.

import type { Text } from "@codemirror/state";
import { type DBSchema, openDB } from "idb";

interface Schema extends DBSchema {
  drafts: { key: string; value: string };
}

const database = openDB<Schema>("memssa", 1, { upgrade: (it) => it.createObjectStore("drafts") });

export async function draftNames(): Promise<string[]> {
  return (await database).getAllKeys("drafts");
}

export async function readDraft(name: string): Promise<string | undefined> {
  return (await database).get("drafts", name);
}

export async function deleteDraft(name: string): Promise<void> {
  await (await database).delete("drafts", name);
}

/** Drafts whose latest text is not stored yet. */
const unsaved = new Map<Draft, Text>();
const RESCUE = "memssa.unsaved";

// Leaving the page cuts a transaction short. This storage is small, but takes a write at once.
addEventListener("beforeunload", (event) => {
  try {
    for (const [{ name, stored }, text] of unsaved) {
      sessionStorage.setItem(RESCUE, JSON.stringify([name, text.toString(), stored]));
    }
  } catch {
    event.preventDefault();
  }
});

/** The text that was not yet stored when this tab was reloaded. */
export function rescue(): { draft: Draft; text: string } | undefined {
  const json = sessionStorage.getItem(RESCUE);
  if (json === null) return undefined;
  sessionStorage.removeItem(RESCUE);
  const [name, text, stored] = JSON.parse(json) as [string, string, string | null];
  return { draft: new Draft(name, stored ?? undefined), text };
}

/** The text in the editor. An example or a link is stored only once it is edited. */
export class Draft {
  /** `stored` is what the browser keeps under `name`, if that is this draft. */
  constructor(
    public name: string,
    public stored?: string,
  ) {}

  async save(text: Text): Promise<void> {
    unsaved.set(this, text);
    const { store, done } = (await database).transaction("drafts", "readwrite");
    const names = await store.getAllKeys();
    // Transactions take turns, and a later one has a later text.
    if (text !== unsaved.get(this)) return;
    // Another draft may have the name, or another tab may have changed this one. Both stay.
    const [found, stored] = [await store.get(this.name), text.toString()];
    const isOurs = [undefined, this.stored, stored].includes(found);
    const name = isOurs ? this.name : freeName(this.name, names);
    await Promise.all([store.put(stored, name), done]);
    [this.name, this.stored] = [name, stored];
    if (text === unsaved.get(this)) unsaved.delete(this);
  }
}

/** Such as `a (2).ll`. */
function freeName(name: string, taken: string[]): string {
  for (let number = 2; ; number++) {
    const candidate = name.replace(/( \(\d+\))?(\.\w+)?$/, ` (${number})$2`);
    if (!taken.includes(candidate)) return candidate;
  }
}
