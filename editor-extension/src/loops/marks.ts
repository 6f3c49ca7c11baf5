// What a report says, at places in the editor.

import * as path from "node:path";
import * as vscode from "vscode";

import { Inputs } from "./inputs";
import { type CheckedEdit, Places } from "./places";
import type { Load, Loop, Remedy, Report } from "./report";

const MOST_WRITERS = 2;

/** A load or a store that stays in its loop. */
export interface Mark {
  kind: "load" | "store";
  /** In the source. Without a source to show, it is `ir`. */
  location: vscode.Location;
  name: string | null;
  answer: string;
  writers: { title: string; location: vscode.Location }[];
  fixes: Fix[];
  /** The load in the IR. */
  ir: vscode.Location;
  /** The arguments of Show History: the file that was compiled, and the load's debug location. */
  history?: [string, string];
}

export interface Fix {
  title: string;
  edits: CheckedEdit[];
}

export interface MarkedLoop {
  location: vscode.Location;
  function: string;
  /** Of the profile, from 0 to 1. */
  share?: number;
  marks: Mark[];
}

/** What one compilation found. It holds until one of `inputs` changes. */
export interface Findings {
  /** The one with the most to gain first. */
  loops: MarkedLoop[];
  inputs: Inputs;
}

export async function findings(
  report: Report,
  source: vscode.Uri,
  ir: vscode.Uri,
): Promise<Findings> {
  const inputs = new Inputs();
  for (const file of [source.fsPath, ...report.dependencies]) inputs.add(file);
  const places = new Places(path.dirname(source.fsPath), inputs);
  const inIr = (line: number) => new vscode.Location(ir, new vscode.Position(line - 1, 0));

  const writer = async ({ title, source }: Load["writers"][number]) => {
    const location = source ? await places.point(source) : undefined;
    return location && { title, location };
  };
  const fix = async ({ title, edits = [] }: Remedy) => {
    const placed = await allOf(edits.map((it) => places.edit(it)));
    return placed.length > 0 && placed.length === edits.length
      ? { title, edits: placed }
      : undefined;
  };
  const mark = async (kind: Mark["kind"], load: Load, loop: Loop): Promise<Mark> => {
    const isProved = ({ tested, removes }: Remedy) =>
      tested === "compiler" && removes.some((it) => load.lines.includes(it.line));
    const { name, answer, source: frame, lines } = load;
    const ir = inIr(lines[0] ?? loop.line);
    const at = frame && [places.pathOf(frame), frame.line, frame.column].filter(Boolean).join(":");
    return {
      kind,
      location: (frame && (await places.expression(frame))) ?? ir,
      name,
      answer,
      writers: await allOf(load.writers.slice(0, MOST_WRITERS).map(writer)),
      fixes: await allOf(loop.remedies.filter(isProved).map(fix)),
      ir,
      history: at === null ? undefined : [source.toString(), at],
    };
  };
  const loops = report.loops.map(async (loop) => ({
    location: (loop.source && (await places.point(loop.source))) ?? inIr(loop.line),
    function: loop.source?.function ?? loop.function,
    share: loop.share ?? undefined,
    marks: await Promise.all([
      ...loop.loads.map((it) => mark("load", it, loop)),
      ...loop.stores.map((it) => mark("store", it, loop)),
    ]),
  }));
  return { loops: (await Promise.all(loops)).filter((it) => it.marks.length > 0), inputs };
}

/**
 * One mark for each load of the source, which several files or functions may each have compiled.
 * It has the fixes of them all, and the words of the first that has a fix.
 */
export function merge(marks: Mark[]): Mark[] {
  const merged = new Map<string, Mark>();
  for (const mark of marks) {
    const key = JSON.stringify([keyOf(mark.location), mark.kind, mark.name]);
    const known = merged.get(key) ?? mark;
    const speaker = known.fixes.length === 0 && mark.fixes.length > 0 ? mark : known;
    merged.set(key, { ...speaker, fixes: distinct([...known.fixes, ...mark.fixes]) });
  }
  return [...merged.values()];
}

/** Two fixes may have one title, and change different functions. */
export function distinct(fixes: Fix[]): Fix[] {
  const key = ({ edits }: Fix) => JSON.stringify(edits.map((it) => [keyOf(it.location), it.text]));
  return [...new Map(fixes.map((fix) => [key(fix), fix])).values()];
}

export function keyOf({ uri, range }: vscode.Location): string {
  return JSON.stringify([uri.toString(), range]);
}

async function allOf<T>(pending: Promise<T | undefined>[]): Promise<T[]> {
  return (await Promise.all(pending)).filter((it) => it !== undefined);
}
