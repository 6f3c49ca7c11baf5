// What passes between the supervisor and its worker.

/** A request, a notification or a response of LSP. */
export interface Message {
  jsonrpc: string;
  id?: number | string | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

/** Without a message, the order is to do a slice of the background work. */
export interface Order {
  message?: Message;
}

/** `wait` is the time until there is background work, in milliseconds. */
export interface Progress {
  wait: number;
  messages: Message[];
}

export type Report = Progress | { failure: string };

/** A worker of a browser or of Node. */
export interface Thread {
  postMessage(data: Uint8Array | Order): void;
  terminate(): unknown;
}

/** Starts a worker, whose reports go to `onReport`. */
export type Spawn = (onReport: (report: Report) => void) => Thread;
