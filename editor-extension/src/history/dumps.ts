// Single dumps, cut from a log of passes that may be far too large for the editor.

import * as fs from "node:fs";
import * as readline from "node:readline";

const BANNER = /^(; )?\*\*\* IR /;

export interface Dump {
  /** The line of its banner in the log, from 1. */
  start: number;
  lines: string[];
}

/** The dumps that hold any of these lines of the log, in order. Only one is in memory at a time. */
export async function* dumpsAt(log: string, wanted: number[]): AsyncGenerator<Dump> {
  const isWanted = ({ start, lines }: Dump) =>
    wanted.some((it) => start <= it && it < start + lines.length);
  const last = Math.max(...wanted);
  const input = fs.createReadStream(log);
  let dump: Dump = { start: 1, lines: [] };
  try {
    for await (const line of readline.createInterface({ input, crlfDelay: Infinity })) {
      if (BANNER.test(line)) {
        if (isWanted(dump)) yield dump;
        dump = { start: dump.start + dump.lines.length, lines: [] };
        if (dump.start > last) return;
      }
      dump.lines.push(line);
    }
    if (isWanted(dump)) yield dump;
  } finally {
    input.destroy();
  }
}
