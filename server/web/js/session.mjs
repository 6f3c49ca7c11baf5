// All that a new worker must be told to stand where the last one stood.

/** @import * as lsp from "vscode-languageserver-protocol" */
/** @import { Message } from "./types" */
import { TextDocument } from "vscode-languageserver-textdocument";

export class Session {
  /** @type {Map<string, Message>} The latest of each method that sets the server up. */
  #setUp = new Map();
  /** @type {Map<string, TextDocument>} */
  #documents = new Map();

  /** @param {Message} message One that the client has sent. */
  record(message) {
    const { textDocument, contentChanges } =
      /** @type {lsp.DidOpenTextDocumentParams & lsp.DidChangeTextDocumentParams} */ (
        message.params ?? {}
      );
    switch (message.method) {
      case "initialize":
      case "initialized":
      case "workspace/didChangeConfiguration":
        this.#setUp.set(message.method, message);
        break;
      case "textDocument/didOpen": {
        const { uri, languageId, version, text } = textDocument;
        this.#documents.set(uri, TextDocument.create(uri, languageId, version, text));
        break;
      }
      case "textDocument/didChange": {
        const document = this.#documents.get(textDocument.uri);
        if (document) TextDocument.update(document, contentChanges, textDocument.version);
        break;
      }
      case "textDocument/didClose":
        this.#documents.delete(textDocument.uri);
    }
  }

  /** @param {Message} message */
  setsUp(message) {
    return this.#setUp.get(message.method ?? "") === message;
  }

  /**
   * @param {Set<string>} withheld The documents to leave out.
   * @returns {Message[]}
   */
  replay(withheld) {
    const uris = [...this.#documents.keys()].filter((uri) => !withheld.has(uri));
    return [...this.#setUp.values(), ...uris.flatMap((uri) => this.reopen(uri))];
  }

  /**
   * @param {string} uri
   * @returns {Message[]} What opens the document as it is now, if it is open.
   */
  reopen(uri) {
    const document = this.#documents.get(uri);
    if (!document) return [];
    const { languageId, version } = document;
    const params = { textDocument: { uri, languageId, version, text: document.getText() } };
    return [{ jsonrpc: "2.0", method: "textDocument/didOpen", params }];
  }
}
