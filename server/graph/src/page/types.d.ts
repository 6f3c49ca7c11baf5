// What Rust hands to the page. Lines inside a function count from the line of its name.

export type View = "blocks" | "instructions" | "accesses" | "slice";
export type Role = "clobber" | "defining" | "writer" | "reader";

/** A label, an instruction, a MemoryPhi or `liveOnEntry`. */
export interface Entry {
  kind: "label" | "plain" | "entry" | "def" | "use" | "phi";
  line: number;
  text: string;
  /** The line as it is written, with its annotation. */
  whole: string;
  access?: number;
  /** The `3` of `3 = MemoryDef(2)`. */
  number?: number;
  /** The source expression of an access. */
  name?: string;
  /** Such as `brighten.c:5`. */
  source?: string;
}

/** What is said once about a function. Everything else names an access by its index. */
export interface Index {
  /** In the order of the text. */
  entries: Entry[];
  /** The slice of no selection. */
  overview: Slice;
}

/** Rows in program order, between the starts and ends of their loops' frames. */
export type Slice = Step[];
export type Step =
  | { access: number }
  | { group: number }
  | { open: string }
  | { remark: string }
  | { entry: Entry }
  | "close";

/** A view that has been laid out. */
export interface Drawing {
  svg: string;
  notices: string[];
}

/** The Slice view has no drawing: the page draws it. */
export interface Picture extends Partial<Drawing> {
  index: Index;
}

/** What some accesses are to the selected one. */
export interface Tag {
  roles: [Role, ...Role[]];
  text: string;
  accesses: number[];
}

/** The writers of one cause, or readers, or operands of a phi. */
export interface Group {
  role: Role;
  title: string;
  /** Of writers, each is in exactly one. */
  reasons?: { text: string; accesses: number[] }[];
  /** Where they are, seen from the selected access, if that is in a loop. */
  place?: string;
  accesses: number[];
}

export interface Selection {
  access: number;
  tags: Tag[];
  groups: Group[];
  /** The accesses that get a curve in a drawing, the most telling first. */
  drawn: number[];
  slice: Slice;
  operands: number[];
  users: number[];
  /** HTML. */
  explanation: string;
}

/** A curve and its tag. A link to a folded group has no access. */
export interface Link {
  access?: number;
  roles: [Role, ...Role[]];
  text: string;
}

/** What to show now. Without a picture, the one on show stays. */
export interface Graph {
  title: string;
  line: number;
  picture: Picture | null;
  selection: Selection | null;
}

/** How to show it. */
export interface Manner {
  view: View;
  /** Whether the viewport may move. */
  follow: boolean;
  /** A line of the file to mark. */
  cursor?: number;
  /** Stay in `view`, even if the selection's rows do not fit in it. */
  keepsView?: boolean;
}

/** One function of a page that has no server. */
export interface Contents {
  title: string;
  line: number;
  view: View;
  keepsView: boolean;
  selected: number | null;
  cursor: number | null;
  index: Index;
  drawings: Partial<Record<View, Drawing>>;
  /** By the index of the access. */
  selections: Selection[];
}

/** What the user asks of the page's host. It answers all but `export` by showing a `Graph`. */
export type Request =
  | { type: "select"; access: number | null }
  | { type: "view"; view: View }
  | { type: "reveal"; line: number }
  | { type: "export"; svg: string; name: string };

/**
 * To VS Code. Tickets number the requests. `stamp` is that of the message which the user was
 * looking at, since an access's index means nothing in another function or another text.
 */
export type Letter = (Request | { type: "ready" }) & { ticket: number; stamp?: string };

/** What a panel keeps when its window is reloaded. */
export interface Memento {
  uri?: string;
  view: View;
}

/** From VS Code, with the last ticket that it answers. */
export type Message = { ticket: number; file: string; memento: Memento } & (
  | { type: "graph"; graph: Graph; manner: Manner; stamp: string }
  | { type: "empty"; text: string }
  | { type: "busy" }
);

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

declare global {
  function acquireVsCodeApi(): {
    postMessage(letter: Letter): void;
    setState(memento: Memento): void;
  };
}
