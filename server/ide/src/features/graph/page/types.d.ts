// What Rust hands to the page. Lines inside a picture count from the line of the function's name.

export type View = "blocks" | "instructions" | "accesses";
export type Role = "clobber" | "defining" | "writer" | "reader";

export interface Picture {
  svg: string;
  notices: string[];
}

export interface Link {
  access: number;
  roles: [Role, ...Role[]];
  tag: string;
  width: number;
}

export interface Selection {
  access: number;
  links: Link[];
  omitted: number;
  operands: number[];
  users: number[];
  explanation: string;
}

/** What to show now. Without a picture, the one on show stays. */
export interface Graph {
  title: string;
  line: number;
  picture: Picture | null;
  selection: Selection | null;
}

/** One function of a page that has no server. */
export interface Contents {
  title: string;
  line: number;
  view: View;
  selected: number | null;
  pictures: Record<View, Picture>;
  selections: Partial<Record<number, Selection>>;
}

/** What the user asks of the page's host, which answers by showing a `Graph`. */
export type Request =
  | { type: "select"; access: number | null }
  | { type: "view"; view: View }
  | { type: "reveal"; line: number }
  | { type: "export"; svg: string };

/** From VS Code. `cursor` is the editor's line, and `follow` says that the user moved it. */
export type Message =
  | { type: "graph"; graph: Graph; view: View; cursor: number; follow: boolean }
  | { type: "notice"; text: string };

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

declare global {
  function acquireVsCodeApi(): { postMessage(message: Request | { type: "ready" }): void };
}
