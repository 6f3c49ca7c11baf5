// Bitcode opens as a read-only view of its text, which the server gets from `llvm-dis`.

import * as fs from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

import { command } from "./command";
import { VIEW_SCHEME } from "./documents";
import { DISASSEMBLE } from "./requests";
import type { Server } from "./server";
import { Views } from "./views";

const PATH_SETTING = "memssa.llvmDis.path";
/** A view is named after its file. This ending gives it the language of IR. */
const SUFFIX = ".ll";

export function registerBitcode(server: Server): vscode.Disposable[] {
  const views = new Views({
    scheme: VIEW_SCHEME,
    file: bitcodeOf,
    read: (view) => withLocalCopy(bitcodeOf(view), (file) => disassemble(server, file)),
  });
  return [
    vscode.Disposable.from(views),
    command("openBitcode", async (given?: vscode.Uri) => {
      const file = given ?? (await vscode.window.showOpenDialog({ title: "Open Bitcode" }))?.[0];
      if (file) await views.show(viewOf(file));
    }),
    // Only a custom editor can take over a binary file. Ours hands it on, and closes.
    vscode.window.registerCustomEditorProvider("memssa.bitcode", {
      openCustomDocument: (uri: vscode.Uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel) {
        void vscode.commands.executeCommand("memssa.openBitcode", uri).then(() => {
          panel.dispose();
        });
      },
    }),
  ];
}

/** A file that is not on disk, such as a revision in git, is named in full by the query. */
function viewOf(file: vscode.Uri): vscode.Uri {
  const isLocal = file.scheme === "file";
  const name = file.path + (isLocal ? "" : ` (${file.scheme})`) + SUFFIX;
  return file.with({ scheme: VIEW_SCHEME, path: name, query: isLocal ? "" : file.toString() });
}

export function bitcodeOf(view: vscode.Uri): vscode.Uri {
  if (view.query) return vscode.Uri.parse(view.query);
  return view.with({ scheme: "file", path: view.path.slice(0, -SUFFIX.length) });
}

/** The server reads only from disk. */
async function withLocalCopy<T>(
  file: vscode.Uri,
  use: (local: vscode.Uri) => Promise<T>,
): Promise<T> {
  if (file.scheme === "file") return use(file);
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "memssa-"));
  try {
    const copy = path.join(folder, path.posix.basename(file.path));
    await fs.writeFile(copy, await vscode.workspace.fs.readFile(file));
    return await use(vscode.Uri.file(copy));
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}

async function disassemble(server: Server, file: vscode.Uri): Promise<string> {
  const chosen = vscode.workspace.getConfiguration().get<string>(PATH_SETTING, "");
  const llvmDis = chosen === "" ? undefined : chosen;
  try {
    return await server.request(DISASSEMBLE, { uri: file.toString(), llvmDis });
  } catch (cause) {
    if (!(cause instanceof Error && cause.message.includes(`\`${chosen}\``))) throw cause;
    throw new Error(`The setting ${PATH_SETTING} may be wrong. ${cause.message}`, { cause });
  }
}
