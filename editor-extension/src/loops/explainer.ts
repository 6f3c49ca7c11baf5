// When a source is compiled, and for how long what was found is shown.

import * as path from "node:path";
import * as vscode from "vscode";

import { compile, showFailure } from "../compile";
import { baseName, withoutIcons, plain } from "../documents";
import { Rows } from "../rows";
import { Scratch } from "../scratch";
import type { Server } from "../server";
import { Display } from "./display";
import { changeTime, type Inputs } from "./inputs";
import { type Outcome, sourceRow, summary } from "./list";
import { findings, merge } from "./marks";
import type { Report } from "./report";

const STATUS_MS = 10_000;
/** VS Code's watchers start late, and miss linked and excluded folders. So the inputs are polled. */
const POLL_MS = 1000;
/** A file that is saved during a compilation makes it start again. */
const MOST_ATTEMPTS = 3;

/** A file that the user has asked about. */
interface Source {
  uri: vscode.Uri;
  outcome: Outcome;
  /** Those of the last compilation that ended, and where its IR is kept. */
  inputs?: Inputs;
  ir?: string;
  running?: AbortController;
}

export class Explainer {
  readonly scratch = new Scratch();
  private readonly display = new Display();
  private readonly list = new Rows("memssa.stuckLoads");
  /** The latest first. */
  private sources: Source[] = [];
  private poll?: NodeJS.Timeout;
  private readonly subscriptions = vscode.Disposable.from(
    this.display,
    this.list,
    this.scratch,
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      // An editor may catch up with a file late. That matters only to the places of its marks.
      const movesMarks = contentChanges.length > 0 && this.display.hasMarksIn(document.uri);
      if (document.isDirty || movesMarks) this.edited(document.uri);
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      for (const source of this.dependents(uri)) void this.rerun(source);
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      for (const source of this.sources) {
        const changed = (name: string) =>
          change.affectsConfiguration(`memssa.loops.${name}`, source.uri);
        if (!changed("flags") && !changed("profile")) continue;
        source.running?.abort();
        this.settle(source, {
          lack: changed("flags") ? "the flags have changed" : "the profile has changed",
        });
      }
    }),
  );

  constructor(private readonly server: Server) {}

  async explain(document: vscode.TextDocument): Promise<void> {
    const { uri } = document;
    if (document.isDirty && !(await document.save())) return;
    const known = this.sources.find((it) => it.uri.toString() === uri.toString());
    const source = known ?? { uri, outcome: { lack: "" } };
    this.sources = [source, ...this.sources.filter((it) => it !== source)];
    try {
      if (!(await this.run(source, vscode.ProgressLocation.Notification))) return;
    } catch (error) {
      void showFailure(this.server, error);
      return;
    }
    const [row] = this.list.getChildren();
    if (row) await this.list.view.reveal(row, { select: false });
    if (!("findings" in source.outcome)) {
      void this.offerToSave(source);
    } else if (source.outcome.findings.loops.length === 0) {
      void vscode.window.showInformationMessage(plain(summary(uri, source.outcome.findings)));
    }
  }

  clear(): void {
    for (const { running, ir } of this.sources.splice(0)) {
      running?.abort();
      if (ir !== undefined) this.scratch.release(ir);
    }
    this.publish();
  }

  dispose(): void {
    clearInterval(this.poll);
    for (const { running } of this.sources) running?.abort();
    this.subscriptions.dispose();
  }

  private dependents(file: vscode.Uri): Source[] {
    return this.sources.filter(
      ({ uri, inputs }) => uri.toString() === file.toString() || inputs?.has(file),
    );
  }

  private edited(file: vscode.Uri): void {
    for (const source of this.dependents(file)) {
      // Of any other input, the run finds out itself when it ends.
      if (source.uri.toString() === file.toString()) source.running?.abort();
      else if (source.running) continue;
      if ("findings" in source.outcome)
        this.settle(source, { lack: `${baseName(file)} has changed` });
    }
  }

  /** Takes away what was found with files that have changed on disk. */
  private review(): void {
    for (const source of this.sources) {
      const file = "findings" in source.outcome ? source.inputs?.changed() : undefined;
      if (file !== undefined) this.settle(source, { lack: `${path.basename(file)} has changed` });
    }
  }

  private async offerToSave({ uri, inputs }: Source): Promise<void> {
    const unsaved = inputs?.unsaved() ?? [];
    if (unsaved.length === 0) return;
    const names = plain(unsaved.map((it) => baseName(it.uri)).join(", "));
    const message = `The loops were not explained: the compiler cannot see the unsaved changes in ${names}.`;
    if (!(await vscode.window.showWarningMessage(message, "Save and Explain"))) return;
    for (const document of unsaved) await document.save();
    await this.explain(await vscode.workspace.openTextDocument(uri));
  }

  /** Half-written code often fails to compile, so this never interrupts the user. */
  private async rerun(source: Source): Promise<void> {
    if (!vscode.workspace.getConfiguration("memssa", source.uri).get("loops.onSave")) return;
    await this.run(source, vscode.ProgressLocation.Window).catch((error: unknown) => {
      this.server.log.error(String(error));
      vscode.window.setStatusBarMessage(
        "memssa: the loops were not explained; see the log",
        STATUS_MS,
      );
    });
  }

  /** Returns whether it came to an end, and was not cancelled. */
  private async run(source: Source, location: vscode.ProgressLocation): Promise<boolean> {
    source.running?.abort();
    const running = (source.running = new AbortController());
    this.settle(source, { lack: "compiling…" });
    const title = `Compiling ${plain(baseName(source.uri))} to explain its loops`;
    let outcome: Outcome = { lack: "cancelled" };
    try {
      outcome = await vscode.window.withProgress(
        { location, title, cancellable: true },
        (_, token) => {
          token.onCancellationRequested(() => {
            running.abort();
          });
          return this.survey(source, running.signal);
        },
      );
      if ("findings" in outcome) {
        const words = withoutIcons(summary(source.uri, outcome.findings));
        vscode.window.setStatusBarMessage(words, STATUS_MS);
      }
      return true;
    } catch (error) {
      if (running.signal.aborted) return false;
      outcome = { lack: "not compiled; see the log" };
      throw error;
    } finally {
      if (source.running === running) {
        source.running = undefined;
        this.settle(source, outcome);
      }
    }
  }

  private async survey(source: Source, signal: AbortSignal): Promise<Outcome> {
    const { uri } = source;
    for (let attempt = 1; ; attempt++) {
      if (source.ir !== undefined) this.scratch.release(source.ir);
      const ir = (source.ir = this.scratch.file(`${baseName(uri)}.ll`));
      // Files are stamped by a coarser clock than that of `Date`.
      const start = changeTime(path.dirname(ir));
      const profile = profileOf(uri);
      const call = ["loops", uri.fsPath, ...profile.map((it) => `--profile=${it}`), "--save-ir"];
      const { answer, notes } = await compile(this.server, uri, call, ir, signal);
      const found = await findings(answer as Report, uri, vscode.Uri.file(ir));
      signal.throwIfAborted();
      for (const file of profile) found.inputs.add(file);
      source.inputs = found.inputs;
      const [unsaved] = found.inputs.unsaved();
      if (unsaved) return { lack: `${baseName(unsaved.uri)} is not saved` };
      const written = found.inputs.writtenSince(start) ?? found.inputs.changed();
      if (written === undefined) return { findings: found, notes };
      if (attempt === MOST_ATTEMPTS) return { lack: `${path.basename(written)} keeps changing` };
    }
  }

  private settle(source: Source, outcome: Outcome): void {
    source.outcome = outcome;
    this.publish();
  }

  private publish(): void {
    const loops = this.sources.flatMap(({ outcome }) =>
      "findings" in outcome ? outcome.findings.loops : [],
    );
    this.display.show(merge(loops.flatMap((it) => it.marks)));
    void this.list.set(this.sources.map(({ uri, outcome }) => sourceRow(uri, outcome)));
    this.poll ??= setInterval(this.review.bind(this), POLL_MS);
  }
}

/** The absolute path of the profile that the settings name for a file, if they name one. */
function profileOf(source: vscode.Uri): string[] {
  const setting = vscode.workspace.getConfiguration("memssa", source).get<string>("loops.profile");
  const folder = vscode.workspace.getWorkspaceFolder(source)?.uri.fsPath;
  return setting ? [path.resolve(folder ?? path.dirname(source.fsPath), setting)] : [];
}
