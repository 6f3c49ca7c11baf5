// The server's methods for the graph.

import * as lsp from "vscode-languageclient/node";

import type { Graph, View } from "../../../server/graph/src/page/types";

export type { Letter, Memento, Message, View } from "../../../server/graph/src/page/types";

export interface GraphParams extends lsp.TextDocumentPositionParams {
  view: View;
  access?: number;
  select: lsp.Position[];
  known?: string;
}

export interface GraphResult extends Graph {
  id: string;
  selected: lsp.Position | null;
}

export const GRAPH = new lsp.RequestType<GraphParams, GraphResult | null, void>("memssa/graph");
export const PAGE = new lsp.RequestType<{ nonce: string }, string, void>("memssa/graphPage");
