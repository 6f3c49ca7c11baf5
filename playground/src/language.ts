// Colours for IR.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const TOKENS: [RegExp, string | null][] = [
  [/^;.*/, "comment"],
  [/^\*\*\* IR .*/, "heading"],
  [/^(?:[-\w$.]+|"[^"]*"):/, "labelName"],
  [/^%(?:[-\w$.]+|"[^"]*")/, null],
  [/^@(?:[-\w$.]+|"[^"]*")/, "name"],
  [/^[!#][-\w$.]*/, "meta"],
  [/^c?"[^"]*"/, "string"],
  [/^(?:load|store|atomicrmw|cmpxchg|fence|va_arg|call|invoke|callbr)\b/, "controlKeyword"],
  [/^(?:i\d+|ptr|void|half|bfloat|float|double|label)\b/, "typeName"],
  [/^[a-z_]\w*/, "keyword"],
  [/^(?:[-\w$.]+|.)/, null],
];

export const llvm = [
  StreamLanguage.define({
    name: "llvm",
    token: (stream) => TOKENS.find(([pattern]) => stream.match(pattern))?.[1] ?? null,
    languageData: { commentTokens: { line: ";" } },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.comment, tags.meta], color: "var(--muted)" },
      { tag: [tags.heading, tags.labelName, tags.name], fontWeight: "bold" },
      { tag: [tags.string, tags.typeName], color: "var(--back)", fontWeight: "normal" },
      { tag: tags.keyword, color: "var(--phi)" },
      { tag: tags.controlKeyword, color: "var(--def)", fontWeight: "bold" },
    ]),
  ),
];
