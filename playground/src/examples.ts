// The texts that the playground offers. It opens on the first.

import brighten from "../../docs/examples/brighten.ll";
import log from "../../docs/examples/scale.log";
import clobber from "../examples/clobber.ll";
import dump from "../examples/corrupt-dump.ll";
import deadStore from "../examples/dead-store.ll";

export interface Example {
  title: string;
  text: string;
  /** The cursor starts where this first stands. */
  access: string;
}

export const FIRST = "clobber.ll";

/** By the names of their files. */
export const EXAMPLES = new Map<string, Example>([
  [FIRST, { title: "Which write does a load see?", text: clobber, access: "load i32" }],
  ["brighten.ll", { title: "A stuck load", text: brighten, access: "load i32, ptr %bias" }],
  ["dead-store.ll", { title: "A dead store", text: deadStore, access: "store i32 1" }],
  ["corrupt-dump.ll", { title: "A corrupt dump", text: dump, access: "load i32" }],
  ["scale.log", { title: "A pass log", text: log, access: "load ptr, ptr %field" }],
]);
