// The server's own methods. docs/reference.md describes them.

import * as lsp from "vscode-languageclient/node";

function request<Params, Result>(name: string): lsp.RequestType<Params, Result, void> {
  return new lsp.RequestType(`memssa/${name}`);
}

type Place = lsp.TextDocumentPositionParams;

export const DEFINING_ACCESS = request<Place, lsp.Location[] | null>("definingAccess");
export const CLOBBER = request<Place, lsp.Location[] | null>("clobber");
export const WRITERS = request<Place, lsp.Location[] | null>("writers");
export const ANNOTATED_FUNCTION = request<Place, string | null>("annotatedFunction");

/** What a pass did to an access, and where that shows in a log. */
export interface Change {
  position: lsp.Position;
  pass: string;
  text: string;
  /** Whether no access at `position` carries it on. */
  gone: boolean;
}

export const NEXT_CHANGE = request<Place, Change | null>("nextChange");
export const PREVIOUS_CHANGE = request<Place, Change | null>("previousChange");

/** As the compiler recorded it. */
export interface SourceFile {
  directory: string;
  file: string;
}

type Origin = (SourceFile & { position: lsp.Position }) | { reason: string };

export const SOURCE_ORIGIN = request<Place, Origin | null>("sourceOrigin");

export interface FunctionEntry {
  name: string;
  demangled: string | null;
  part: string | null;
  line: number;
}

export interface FunctionInFile {
  uri: string;
  name: string;
  line: number;
}

export const LIST_FUNCTIONS = request<{ uri: string }, FunctionEntry[]>("listFunctions");
export const EXTRACT_FUNCTION = request<FunctionInFile, string>("extractFunction");
export const DISASSEMBLE = request<{ uri: string; llvmDis?: string }, string>("disassemble");
