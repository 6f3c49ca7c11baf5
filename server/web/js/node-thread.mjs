// Starts workers in Node.

/** @import { Spawn } from "./types" */
import { Worker } from "node:worker_threads";

/**
 * @param {string} file `node-worker.mjs`, or a bundle of it.
 * @returns {Spawn}
 */
export function nodeThread(file) {
  return (onReport) =>
    new Worker(file)
      .on("message", onReport)
      .on("error", (error) => onReport({ failure: error.message }));
}
