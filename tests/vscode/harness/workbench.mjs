// VS Code's window, driven as a user drives it. Lines and columns count from 1.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

/** Only a failing test waits this long. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

/** Repeats `check` until it stops throwing, and returns its result. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(150);
    }
  }
}

/** The editor draws spaces as U+00A0, and pads hints with U+200A. */
const plain = (text) => text.replaceAll(/[\u00a0\u200a]/g, " ");

export class Workbench {
  #settingsFile;
  #screenshots;
  #settings = {};
  #configurations = 0;

  constructor({ page, folder, server, settingsFile, screenshots }) {
    /** Playwright's page. */
    this.page = page;
    /** The folder that VS Code has open. */
    this.folder = folder;
    /** The program that was packaged. */
    this.server = server;
    this.#settingsFile = settingsFile;
    this.#screenshots = screenshots;
    page.setDefaultTimeout(PATIENCE_MS);
  }

  async load(url) {
    await this.page.goto(url, { timeout: 3 * PATIENCE_MS });
    await this.page.locator(".explorer-folders-view").waitFor({ timeout: 3 * PATIENCE_MS });
    await this.command("View: Toggle Primary Side Bar Visibility");
    // Until VS Code has read the extension's manifest, it opens files as if there were none.
    await this.#search(">memssa: Restart Server", "memssa: Restart Server");
    await this.page.keyboard.press("Escape");
  }

  async reset() {
    await this.configure({});
    await this.page.mouse.move(0, 0);
    await this.page.keyboard.press("Escape");
    if (await this.page.locator(".part.panel").isVisible())
      await this.command("View: Toggle Panel Visibility");
    if (await this.page.locator(".part.sidebar").isVisible()) {
      if (await this.view("Stuck Loads").isVisible())
        await this.command("memssa: Clear Stuck Loads");
      await this.command("View: Toggle Primary Side Bar Visibility");
    }
    const tabs = this.page.locator(".tabs-container .tab");
    while ((await this.page.locator(".tabs-container .tab.dirty").count()) > 0) {
      await this.command("View: Revert and Close Editor");
      await sleep(300);
    }
    await this.command("View: Close All Editor Groups");
    await eventually(async () => assert.equal(await tabs.count(), 0));
    if ((await this.page.locator(".notification-toast").count()) > 0) {
      await this.command("Notifications: Clear All Notifications");
    }
  }

  /** Replaces the settings of the machine, and waits until VS Code has read them. */
  async configure(settings) {
    if (isDeepStrictEqual(settings, this.#settings)) return;
    this.#settings = settings;
    // Most settings show nowhere, but one that is written with them shows in the page's title.
    const stamp = ` (${++this.#configurations}) `;
    const stamped = { ...settings, "window.titleSeparator": stamp };
    fs.writeFileSync(this.#settingsFile, JSON.stringify(stamped));
    await eventually(async () => assert.ok((await this.page.title()).includes(stamp)));
  }

  /** Writes a file into the open folder, and returns its path. */
  write(name, content) {
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  /** Writes a file and opens it. Give each test's file a name of its own. */
  async open(name, content) {
    await this.choose(name, content);
    await this.activeTab(name);
  }

  /** As `open`, for a file that may get no tab. */
  async choose(name, content) {
    await this.#quickOpen(this.write(name, content), name);
  }

  /** Runs a command by its title in the palette, such as "memssa: Restart Server". */
  async command(title) {
    await this.#quickOpen(`>${title}`, title);
  }

  async #quickOpen(query, label) {
    await this.#search(query, label);
    await this.pick(label);
  }

  async #search(query, label) {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(query, { timeout: 5000 });
      try {
        await this.#row(label).waitFor({ timeout: 5000 });
      } catch (error) {
        // An open palette does not learn of new commands.
        await this.page.keyboard.press("Escape");
        throw error;
      }
    });
  }

  #row(label) {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
  }

  /** Chooses from the open quick pick. */
  async pick(label) {
    await this.#row(label).click();
    await this.#releaseKeys();
  }

  /**
   * A quick pick that has closed keeps its keys, such as Enter, until a timer of no delay has run.
   * The browser puts key presses before timers, but runs such timers in order.
   */
  async #releaseKeys() {
    // Unlike `evaluate`, this survives a command that reloads the window.
    await this.page.waitForFunction(() => new Promise((resolve) => setTimeout(resolve, 0, true)));
  }

  async activeTab(name) {
    await this.page
      .locator(".editor-group-container.active .tab.active", { hasText: name })
      .waitFor();
  }

  /** The text editor of the active group. */
  get editor() {
    return this.page.locator(".editor-group-container.active .editor-instance > .monaco-editor");
  }

  /** The visible lines from top to bottom, each with its hints. */
  async lines() {
    const lines = await this.editor
      .locator(".view-lines")
      .first()
      .evaluate((view) => {
        const rows = [...view.children].sort((a, b) => a.offsetTop - b.offsetTop);
        return rows.map((row) => row.textContent);
      });
    return lines.map(plain);
  }

  /** Waits for a visible line that, with its hints, matches. */
  async seeLine(pattern) {
    await eventually(async () => assert.match((await this.lines()).join("\n"), pattern));
  }

  async seeNoLine(pattern) {
    await eventually(async () => assert.doesNotMatch((await this.lines()).join("\n"), pattern));
  }

  /** The first visible line that holds `text`. */
  line(text) {
    return this.editor.locator(".view-line", { hasText: text }).first();
  }

  async goTo(line, column) {
    await this.page.keyboard.press("Control+G");
    await this.page.locator(".quick-input-box input").fill(`:${line}:${column}`);
    await this.#row(`${line}`).waitFor();
    await this.page.keyboard.press("Enter");
    await this.#releaseKeys();
    await this.seeCursor(line, column);
  }

  /** Puts the cursor at the `$0` of `marked`, which without it is a piece of `text`. */
  async goToMark(text, marked) {
    await this.goTo(...place(text, marked));
  }

  /** Without a column, anywhere on the line will do. */
  async seeCursor(line, column = "\\d+") {
    const status = this.page.locator('[id="status.editor.selection"]');
    const pattern = new RegExp(`Ln ${line}, Col ${column}\\b`);
    await eventually(async () => assert.match(await status.innerText(), pattern));
  }

  async seeCursorAtMark(text, marked) {
    await this.seeCursor(...place(text, marked));
  }

  /** Shows the hover at the cursor, and returns its locator once it matches. */
  async hover(pattern) {
    const hover = this.page.locator(".monaco-hover:not(.hidden)").first();
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+K");
      await this.page.keyboard.press("Control+I");
      await hover.filter({ hasText: pattern }).waitFor({ timeout: 3000 });
    });
    return hover;
  }

  /** Clicks a link in the hover at the cursor. */
  async followHoverLink(text) {
    // A lens or a hint that arrives late closes the hover.
    await eventually(async () => {
      const hover = await this.hover(text);
      await hover.locator("a", { hasText: text }).first().click({ timeout: 3000 });
    });
  }

  /** Opens the menu of code actions with `keys`, and returns the row with this title. */
  codeAction(keys, title) {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    return eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press(keys);
      await row.waitFor({ timeout: 3000 });
      // A view that is still opening closes the menu, and the next key would go to the text.
      await sleep(500);
      await row.waitFor({ timeout: 100 });
      return row;
    });
  }

  /** Ctrl+click. The editor looks for the link only while the mouse moves. */
  async follow(locator) {
    const { x, y, width, height } = await locator.boundingBox();
    await this.page.keyboard.down("Control");
    await this.page.mouse.move(x + width / 2, y + height / 2, { steps: 5 });
    await sleep(700);
    await this.page.mouse.down();
    await this.page.mouse.up();
    await this.page.keyboard.up("Control");
  }

  /** Chooses from the context menu at the cursor. */
  async contextMenu(title) {
    await this.page.keyboard.press("Shift+F10");
    const item = this.page.getByRole("menuitem", { name: title });
    // A menu ignores a click that follows its opening at once.
    await item.click({ delay: 300 });
  }

  /** Waits for a notification, and returns its locator. */
  async notification(pattern) {
    const toast = this.page.locator(".notification-toast", { hasText: pattern }).first();
    await toast.waitFor();
    return toast;
  }

  /** One of the extension's lists, by its title. */
  view(title) {
    return this.page.getByRole("tree", { name: title });
  }

  /** Waits until the texts of a list's rows, one on each line, match. */
  async seeRows(title, pattern) {
    const rows = this.view(title).locator(".monaco-list-row");
    const read = (all) =>
      all.sort((a, b) => a.dataset.index - b.dataset.index).map((it) => it.textContent);
    await eventually(async () => assert.match((await rows.evaluateAll(read)).join("\n"), pattern));
  }

  async clickRow(title, text) {
    await this.view(title).locator(".monaco-list-row", { hasText: text }).first().click();
  }

  async reload() {
    const reloaded = this.page.waitForEvent("load");
    await this.command("Developer: Reload Window");
    await reloaded;
  }

  /** The inside of the visible webview. */
  get webview() {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  /** Saves target/screenshots/NAME.png. */
  async screenshot(name, options = {}) {
    await this.page.screenshot({ path: path.join(this.#screenshots, `${name}.png`), ...options });
  }
}

function place(text, marked) {
  const start = text.indexOf(marked.replace("$0", ""));
  assert.ok(start >= 0 && marked.includes("$0"), `no place ${marked}`);
  const above = text.slice(0, start + marked.indexOf("$0")).split("\n");
  return [above.length, above.at(-1).length + 1];
}
