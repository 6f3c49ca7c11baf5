// Starts workers in a browser.

/** @import { Spawn } from "./types" */

/**
 * @param {string} url Of `browser-worker.mjs`, bundled.
 * @returns {Spawn}
 */
export function browserThread(url) {
  return (onReport) => {
    const worker = new Worker(url);
    worker.onmessage = ({ data }) => onReport(data);
    worker.onerror = () => onReport({ failure: "its worker did not load" });
    return worker;
  };
}
