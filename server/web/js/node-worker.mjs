// The worker's script in Node.

import { parentPort } from "node:worker_threads";

import { serve } from "./instance.mjs";

serve(
  /** @type {import("node:worker_threads").MessagePort & { onmessage: unknown }} */ (parentPort),
);
