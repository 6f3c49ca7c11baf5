// Show History: what the passes did to a load of a source file. Each event leads to its dump.

import * as fs from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";

import { compile } from "../compile";
import { baseName, withoutBackticks, plain } from "../documents";
import { type Row, Rows } from "../rows";
import { Scratch } from "../scratch";
import type { Server } from "../server";
import { dumpsAt } from "./dumps";

interface Event {
  pass: string;
  otherPasses: string[];
  line: number;
  text: string;
}

/** What the extension reads of `memssa history --format json`. */
interface History {
  loads: { name: string | null; function: string; events: Event[] }[];
}

interface EventRow extends Row {
  /** In the log, and in the file of its own dump. */
  line: number;
  place?: vscode.Location;
}

/** LLVM prints each instruction after two spaces, on which there is no hover. */
const INDENT = 2;

export class HistoryList {
  private readonly rows = new Rows("memssa.history");
  private readonly scratch = new Scratch();
  private log?: string;
  private current?: EventRow;
  private running?: AbortController;

  constructor(private readonly server: Server) {}

  /** `at` is a debug location in `source`, or in a file that it includes. With `passes` it is a line of IR. */
  async show(source: vscode.Uri, at: string, passes?: string): Promise<void> {
    this.running?.abort();
    const running = (this.running = new AbortController());
    const log = this.scratch.file(`${baseName(source)}.passes.ll`);
    const title = `Logging the passes on ${plain(baseName(source))}`;
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    let loads: Row[];
    try {
      loads = await vscode.window.withProgress(options, async (_, token) => {
        token.onCancellationRequested(() => {
          running.abort();
        });
        const subject = passes ? [at, "--passes", passes] : [source.fsPath, "--at", at];
        const call = ["history", ...subject, "--keep-log"];
        const { answer } = await compile(this.server, source, call, log, running.signal);
        return rowsOf(answer as History, log, baseName(source));
      });
      running.signal.throwIfAborted();
    } catch (error) {
      this.scratch.release(log);
      if (running.signal.aborted) return;
      throw error;
    }
    if (this.log !== undefined) this.scratch.release(this.log);
    [this.log, this.current] = [log, undefined];
    this.rows.view.message = `${path.basename(at)}, as compiled at ${new Date().toLocaleTimeString()}`;
    await this.rows.set(loads);
    const first = loads[0]?.children?.[0];
    if (first) await this.rows.view.reveal(first, { select: false, focus: true });
  }

  /** The focus stays where it is, so that the list's keys go on working. */
  async visit(event: EventRow): Promise<void> {
    this.current = event;
    if (event.place) await this.scratch.show(event.place, true);
  }

  /** Whether this is the dump of the event that was last visited. */
  isShownIn(document: vscode.TextDocument): boolean {
    return this.current?.place?.uri.toString() === document.uri.toString();
  }

  /** Visits a neighbour of that event. Returns whether there is one. */
  async step(by: number): Promise<boolean> {
    if (!this.current) return false;
    const events = this.rows.getChildren(this.rows.getParent(this.current)) as EventRow[];
    const next = events[events.indexOf(this.current) + by];
    if (!next) return false;
    await this.visit(next);
    await this.rows.view.reveal(next);
    return true;
  }

  async openLog(): Promise<void> {
    if (this.log !== undefined) await this.scratch.show(placeIn(this.log, this.current?.line ?? 1));
  }

  dispose(): void {
    this.running?.abort();
    this.rows.dispose();
    this.scratch.dispose();
  }
}

/** Writes each dump that an event needs beside the log. */
async function rowsOf({ loads }: History, log: string, name: string): Promise<Row[]> {
  const rows = loads.map((load) => ({
    label: `${load.name ?? "the access"} in ${load.function}`,
    children: load.events.map(eventRow),
  }));
  const events = rows.flatMap((it) => it.children);
  const wanted = events.map((it) => it.line);
  for await (const { start, lines } of dumpsAt(log, wanted)) {
    const pass = /After (\w+)/.exec(lines[0] ?? "")?.[1] ?? "start";
    const file = path.join(path.dirname(log), String(start), `${name}.${pass}.ll`);
    await fs.mkdir(path.dirname(file));
    await fs.writeFile(file, lines.join("\n"));
    // A later dump takes its own events back.
    for (const event of events.filter((it) => it.line >= start)) {
      event.place = placeIn(file, event.line - start + 1);
    }
  }
  return rows;
}

function eventRow({ pass, otherPasses, text, line }: Event): EventRow {
  const description = withoutBackticks(text);
  const label = [...otherPasses, pass].join(" or ");
  const row: EventRow = { label, description, tooltip: description, line };
  row.command = { title: "Open", command: "memssa.showEvent", arguments: [row] };
  return row;
}

function placeIn(file: string, line: number): vscode.Location {
  return new vscode.Location(vscode.Uri.file(file), new vscode.Position(line - 1, INDENT));
}
