// The page's elements, its status line and its theme.

export function find<T extends Element>(selector: string, kind: new () => T): T {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`The page lacks ${selector}.`);
  return element;
}

export function say(text: string, kind: "news" | "error" = "news"): void {
  const status = find("#status", HTMLElement);
  status.textContent = text;
  status.className = kind;
}

/** The language client rejects with plain objects. */
export function messageOf(error: unknown): string {
  return error instanceof Object && "message" in error ? String(error.message) : String(error);
}

export function complain(error: unknown): void {
  say(messageOf(error), "error");
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Calls `apply` now, and whenever the system's theme changes. */
export function followTheme(apply: (isDark: boolean) => void): void {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.addEventListener("change", () => {
    apply(dark.matches);
  });
  apply(dark.matches);
}
