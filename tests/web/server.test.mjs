// The WebAssembly server in a real worker, and what a failure of that costs.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { buildWasm } from "../../server/web/build.mjs";
import { Instance } from "../../server/web/js/instance.mjs";
import { nodeThread } from "../../server/web/js/node-thread.mjs";
import { Supervisor } from "../../server/web/js/supervisor.mjs";
import { eventually } from "../vscode/harness/workbench.mjs";

const WASM = fs.readFileSync(buildWasm());
const WORKER = fileURLToPath(new URL("../../server/web/js/node-worker.mjs", import.meta.url));
const STORE = "define void @f(ptr %p) {\n  store i8 0, ptr %p\n  ret void\n}\n";
const textDocument = { uri: "memssa:/a.ll" };
const at = (line, character = 0) => ({ line, character });

/** `fault` sees each order first, and may return "panic" or "hang". */
function connect(context, { fault = () => undefined, ...options } = {}) {
  const messages = [];
  const spawn = (onReport) => {
    const worker = nodeThread(WORKER)(onReport);
    const postMessage = (order) => {
      const outcome = ArrayBuffer.isView(order) ? undefined : fault(order.message);
      if (outcome === "panic") setTimeout(onReport, 0, { failure: "it panicked" });
      else if (outcome !== "hang") worker.postMessage(order);
    };
    return { postMessage, terminate: () => worker.terminate() };
  };
  const server = new Supervisor({
    wasm: WASM,
    spawn,
    onMessage: (it) => messages.push(it),
    ...options,
  });
  context.after(() => server.dispose());
  let [ids, version] = [0, 0];
  const client = {
    messages,
    see: (accepts) =>
      eventually(() => messages.find(accepts) ?? assert.fail(JSON.stringify(messages))),
    notify: (method, params) => server.send({ jsonrpc: "2.0", method, params }),
    request(method, params) {
      const id = ++ids;
      server.send({ jsonrpc: "2.0", id, method, params });
      return client.see((it) => it.id === id && !it.method);
    },
    open: (text) =>
      client.notify("textDocument/didOpen", {
        textDocument: { ...textDocument, languageId: "llvm", version, text },
      }),
    insert: (line, text) =>
      client.notify("textDocument/didChange", {
        textDocument: { ...textDocument, version: ++version },
        contentChanges: [{ range: { start: at(line), end: at(line) }, text }],
      }),
    hover: () => client.request("textDocument/hover", { textDocument, position: at(1, 3) }),
    async hints() {
      const { result } = await client.request("textDocument/inlayHint", {
        textDocument,
        range: { start: at(0), end: at(99) },
      });
      return result?.map(({ label }) => label.map((part) => part.value).join(""));
    },
  };
  client.started = client.request("initialize", { capabilities: {} });
  client.notify("initialized", {});
  return client;
}

const TWO_STORES = ["1 = MemoryDef(liveOnEntry)", "2 = MemoryDef(1)"];
const isDiagnostics = (it) =>
  it.method === "textDocument/publishDiagnostics" && it.params.diagnostics.length > 0;

test("hints follow an edit, and diagnostics come unasked", async (context) => {
  const client = connect(context);
  client.open(STORE);
  client.insert(1, "store i8 1, ptr %q ; \ud83d\n");
  assert.deepEqual(await client.hints(), TWO_STORES);
  assert.match((await client.see(isDiagnostics)).params.diagnostics[0].message, /%q/);
});

for (const [outcome, cause] of [
  ["panic", /it panicked/],
  ["hang", /more than 3 seconds/],
]) {
  test(`a ${outcome} costs one request, and keeps the text and the settings`, async (context) => {
    const fault = (message) => message?.method === "textDocument/hover" && outcome;
    const client = connect(context, { fault, timeLimit: outcome === "hang" ? 3000 : undefined });
    client.open(STORE);
    client.notify("workspace/didChangeConfiguration", {
      settings: { memssa: { hints: { uses: false } } },
    });
    client.insert(1, "store i8 1, ptr %p\n%v = load i8, ptr %p\n");
    const [{ error }, hints] = await Promise.all([client.hover(), client.hints()]);
    assert.match(error.message, cause);
    assert.deepEqual(hints, TWO_STORES);
    assert.deepEqual(
      client.messages.flatMap((it) => it.id ?? []),
      [1, 2, 3],
    );
  });
}

test("a text that cannot be opened waits for its next edit", async (context) => {
  const client = connect(context, {
    fault: (it) => it?.params?.textDocument?.text === STORE && "panic",
  });
  client.open(STORE);
  assert.equal(await client.hints(), undefined);
  await client.see((it) => /gave up on memssa:\/a.ll/.test(it.params?.message));
  client.insert(1, "store i8 1, ptr %p\n");
  assert.deepEqual(await client.hints(), TWO_STORES);
});

test("diagnostics that fail wait for the next edit", async (context) => {
  let failures = 0;
  const client = connect(context, { fault: (message) => !message && failures++ === 0 && "panic" });
  client.open(STORE);
  await client.see((it) => /gave up on its diagnostics/.test(it.params?.message));
  assert.equal((await client.hints()).length, 1);
  client.insert(1, "store i8 1, ptr %q\n");
  await client.see(isDiagnostics);
});

test("a request that waits can be cancelled", async (context) => {
  const client = connect(context);
  const hover = client.hover();
  client.notify("$/cancelRequest", { id: 2 });
  assert.equal((await hover).error.code, -32800);
  assert.ok((await client.started).result);
});

test("a damaged module, and a method that needs a disk, say so", async (context) => {
  const damaged = connect(context, { wasm: WASM.subarray(0, 1000) });
  assert.match((await damaged.started).error.message, /did not start/);
  const { error } = await connect(context).request("memssa/listFunctions", { uri: "file:///a.ll" });
  assert.match(error.message, /cannot reach the disk/);
});

test("a real panic is thrown with its message", () => {
  const instance = new Instance(new WebAssembly.Module(WASM));
  assert.throws(() => instance.print(Uint8Array.of(0xff)), /JavaScript writes UTF-8/);
});
