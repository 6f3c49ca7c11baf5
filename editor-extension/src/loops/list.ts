// The rows of the Stuck Loads view: each file that was explained, its loops, and their loads.

import * as vscode from "vscode";

import { baseName, placeName, withoutBackticks } from "../documents";
import type { Row } from "../rows";
import { type Findings, keyOf, type Mark, type MarkedLoop, merge } from "./marks";

/** What the last run on a file came to. */
export type Outcome = { findings: Findings; notes: string[] } | { lack: string };

export function sourceRow(source: vscode.Uri, outcome: Outcome): Row {
  const label = baseName(source);
  if ("lack" in outcome) {
    return {
      label,
      description: outcome.lack,
      tooltip: `${outcome.lack}. Click to explain the loops again.`,
      iconPath: new vscode.ThemeIcon("refresh"),
      command: { title: "Explain Loops", command: "memssa.explainLoopsOf", arguments: [source] },
    };
  }
  const { findings, notes } = outcome;
  const marks = marksOf(findings.loops);
  const icon = marks.length > 0 ? "file-code" : notes.length > 0 ? "info" : "pass";
  const noteRows = notes.map((note) => ({ label: note, iconPath: new vscode.ThemeIcon("info") }));
  return {
    id: source.toString(),
    label,
    description: stuckCounts(marks),
    tooltip: summary(source, findings),
    iconPath: new vscode.ThemeIcon(icon),
    children: [...loopRows(findings.loops), ...noteRows],
  };
}

/** Names the files that hold the marks, which may be headers. */
export function summary(source: vscode.Uri, { loops }: Findings): string {
  const marks = marksOf(loops);
  const files = marks.map(({ location }) => baseName(location.uri));
  if (files.length === 0) return `memssa found no stuck load in the loops of ${baseName(source)}.`;
  const counts = [...new Set(files)].map(
    (file) => `${stuckCounts(marks.filter((_, index) => files[index] === file))} in ${file}`,
  );
  return `memssa found ${counts.join(", ")}.`;
}

/** A loop that was compiled into several functions stands once, at its best rank. */
function loopRows(loops: MarkedLoop[]): Row[] {
  const copies = new Map<string, [MarkedLoop, ...MarkedLoop[]]>();
  for (const loop of loops) {
    const key = keyOf(loop.location);
    copies.set(key, [...(copies.get(key) ?? []), loop] as [MarkedLoop, ...MarkedLoop[]]);
  }
  return [...copies.values()].map((all, rank) => ({
    label: `${rank + 1}. ${placeName(all[0].location)}`,
    description: [all[0].function, ...shareOf(all[0]), stuckCounts(marksOf(all))].join(" · "),
    command: visit(all[0].location),
    children: marksOf(all).map(loadRow),
    // So that the ranking stays in sight.
    isCollapsed: rank > 0,
  }));
}

function shareOf({ share }: MarkedLoop): string[] {
  if (share === undefined) return [];
  return [share === 0 ? "not in the profile" : `${(share * 100).toFixed(1)}%`];
}

function loadRow({ kind, name, location, answer, writers: [writer], fixes }: Mark): Row {
  return {
    label: name === null ? `a ${kind}` : kind === "store" ? `store to ${name}` : name,
    description: placeName(location) + (writer ? ` · ${withoutBackticks(writer.title)}` : ""),
    tooltip: new vscode.MarkdownString(answer),
    iconPath: new vscode.ThemeIcon(fixes.length > 0 ? "lightbulb" : "circle-small"),
    command: visit(location),
  };
}

/** The focus stays in the list, so that its keys go on working. */
function visit({ uri, range }: vscode.Location): vscode.Command {
  const options = { selection: range, preserveFocus: true };
  return { title: "Open", command: "vscode.open", arguments: [uri, options] };
}

function marksOf(loops: MarkedLoop[]): Mark[] {
  return merge(loops.flatMap((it) => it.marks));
}

function stuckCounts(marks: Mark[]): string {
  const counts = ["load", "store"].flatMap((kind) => {
    const count = marks.filter((it) => it.kind === kind).length;
    return count === 0 ? [] : [`${count} stuck ${kind}${count > 1 ? "s" : ""}`];
  });
  return counts.join(" and ") || "no stuck load";
}
