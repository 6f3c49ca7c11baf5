// The files that a compilation read. What it found holds only while they stay as they were.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as vscode from "vscode";

export class Inputs {
  /** By real path. The time spares reading a file that nothing has touched. */
  private readonly files = new Map<string, { changed: number; digest: string }>();

  add(file: string): void {
    const real = realPath(file);
    if (this.files.has(real)) return;
    // In this order, a write between the two shows as one during the compilation.
    this.files.set(real, { digest: digest(real), changed: changeTime(real) });
  }

  has(file: vscode.Uri): boolean {
    return file.scheme === "file" && this.files.has(realPath(file.fsPath));
  }

  /** The editors whose text the compiler has not seen. */
  unsaved(): vscode.TextDocument[] {
    return vscode.workspace.textDocuments.filter((it) => it.isDirty && this.has(it.uri));
  }

  /** A file that was written after `start`. A time in the future is that of another clock. */
  writtenSince(start: number): string | undefined {
    const now = Date.now() + 1;
    return [...this.files].find(([, { changed }]) => start < changed && changed <= now)?.[0];
  }

  /** A file whose bytes are no longer those that were compiled. */
  changed(): string | undefined {
    for (const [file, known] of this.files) {
      const changed = changeTime(file);
      if (changed === known.changed) continue;
      if (digest(file) !== known.digest) return file;
      known.changed = changed;
    }
    return undefined;
  }
}

/** Unlike the time of modification, no copy or archive sets it back. 0 for a missing file. */
export function changeTime(file: string): number {
  return orElse(0, () => fs.statSync(file).ctimeMs);
}

/** A compiler and the editor may reach one file by different links. */
export function realPath(file: string): string {
  return orElse(file, () => fs.realpathSync.native(file));
}

/** Empty for a file that is not here, such as one of Rust's library. */
export function readBytes(file: string): Buffer {
  return orElse(Buffer.alloc(0), () =>
    fs.statSync(file).isFile() ? fs.readFileSync(file) : Buffer.alloc(0),
  );
}

function digest(file: string): string {
  return createHash("sha256").update(readBytes(file)).digest("hex");
}

function orElse<T>(otherwise: T, read: () => T): T {
  try {
    return read();
  } catch {
    return otherwise;
  }
}
