// What the extension reads of `memssa loops --format json`. docs/json.md describes it.

/** Lines and columns count from 1, and columns count bytes. A column of 0 is not known. */
export interface Frame {
  file: string;
  directory: string;
  line: number;
  column: number;
  function: string | null;
}

export interface Load {
  name: string | null;
  source: Frame | null;
  /** Its copies in the IR. */
  lines: number[];
  /** Markdown. */
  answer: string;
  writers: { title: string; source: Frame | null }[];
}

export interface Edit {
  file: string;
  line: number;
  column: number;
  length: number;
  text: string;
}

export interface Remedy {
  title: string;
  removes: { line: number }[];
  tested: "compiler" | "ir";
  edits?: Edit[];
}

export interface Loop {
  function: string;
  /** Of its header in the IR. */
  line: number;
  source: Frame | null;
  loads: Load[];
  /** Their `writers` are what holds them, most often a read. */
  stores: Load[];
  remedies: Remedy[];
  /** Of the profile, from 0 to 1. */
  share?: number | null;
}

export interface Report {
  loops: Loop[];
  dependencies: string[];
}
