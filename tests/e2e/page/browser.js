// Headless Chromium, driven over its DevTools pipe, so that clicks and keys are real ones.
"use strict";
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const KEY_CODES = { Tab: 9, Enter: 13, Escape: 27, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };

class Browser {
  constructor() {
    this.folder = fs.mkdtempSync(path.resolve("chromium-"));
    this.process = spawn("chromium", ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
      "--remote-debugging-pipe", `--user-data-dir=${this.folder}`, "about:blank"],
    { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
    this.waiting = new Map();
    this.sent = 0;
    this.errors = [];
    let rest = "";
    this.process.stdio[4].setEncoding("utf8").on("data", (chunk) => {
      const messages = (rest + chunk).split("\0");
      rest = messages.pop();
      for (const message of messages) this.receive(JSON.parse(message));
    });
  }

  receive({ id, method, params, result, error }) {
    if (method === "Runtime.exceptionThrown") this.errors.push(params.exceptionDetails.exception?.description);
    this.waiting.get(id ?? method)?.(error ? Promise.reject(new Error(error.message)) : result);
    this.waiting.delete(id ?? method);
  }

  next(key) {
    return new Promise((resolve) => this.waiting.set(key, resolve));
  }

  send(method, params = {}) {
    this.process.stdio[3].write(`${JSON.stringify({ id: ++this.sent, method, params, sessionId: this.session })}\0`);
    return this.next(this.sent);
  }

  async start() {
    const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
    this.session = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    await Promise.all(["Page.enable", "Runtime.enable"].map((method) => this.send(method)));
    await this.send("Emulation.setFocusEmulationEnabled", { enabled: true });
    await this.resize(1400, 900);
    return this;
  }

  async close() {
    const closed = new Promise((resolve) => this.process.on("exit", resolve));
    this.session = undefined;
    this.send("Browser.close");
    await closed;
  }

  // Calls the function in the page, whose own functions it can use.
  async run(body, ...values) {
    const { result, exceptionDetails } = await this.send("Runtime.evaluate",
      { expression: `(${body})(...${JSON.stringify(values)})`, awaitPromise: true, returnByValue: true });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  async settled() {
    await this.run(async () => {
      do await new Promise((resolve) => requestAnimationFrame(resolve));
      while (document.querySelector("[aria-busy=true]"));
    });
    const failure = await this.run(() => document.querySelector("main > .warning")?.textContent);
    if (failure || this.errors.length) throw new Error(failure || this.errors.splice(0).join("\n"));
  }

  async load(method, params) {
    await Promise.all([this.next("Page.loadEventFired"), this.send(method, params)]);
  }

  async open(file, link = {}) {
    await this.load("Page.navigate", { url: "about:blank" });
    await this.load("Page.navigate", { url: `${pathToFileURL(file)}#${new URLSearchParams(link)}` });
    await this.settled();
  }

  async reload() {
    await this.load("Page.reload");
    await this.settled();
  }

  async back() {
    await this.run(() => new Promise((resolve) => {
      addEventListener("popstate", resolve, { once: true });
      history.back();
    }).then(() => true));
    await this.settled();
  }

  async resize(width, height) {
    await this.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
  }

  texts(selector) {
    return this.run((wanted) => findAll(wanted).map((node) => node.textContent), selector);
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  cells(selector) {
    return this.run((wanted) => findAll(wanted)
      .map((row) => [...row.children].map((cell) => cell.textContent)), selector);
  }

  focused() {
    return this.run(() => document.activeElement.id || document.activeElement.textContent);
  }

  // The middle of the first element that has the text, once it has been scrolled into view.
  point(selector, text) {
    return this.run((wanted, part) => {
      const node = findAll(wanted).find(({ textContent }) => part === null || textContent === part);
      node.scrollIntoView({ block: "nearest" });
      const { x, y, width, height } = node.getBoundingClientRect();
      return { x: x + width / 2, y: y + height / 2 };
    }, selector, text ?? null);
  }

  async clickAt(point, clickCount = 1) {
    for (const type of ["mousePressed", "mouseReleased"])
      await this.send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount });
    await this.settled();
  }

  async click(selector, text) {
    await this.clickAt(await this.point(selector, text));
  }

  async press(key) {
    const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };
    await this.send("Input.dispatchKeyEvent", { type: "keyDown", ...event, text: key === "Enter" ? "\r" : undefined });
    await this.send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
    await this.settled();
  }

  async type(text) {
    await this.send("Input.insertText", { text });
    await this.settled();
  }

  async pick(id, value) {
    await this.run((menu, chosen) => {
      byId(menu).value = chosen;
      byId(menu).dispatchEvent(new Event("change"));
    }, id, value);
    await this.settled();
  }

  isOnScreen(selector) {
    return this.run((wanted) => {
      const node = findAll(wanted)[0];
      const { x, y, height } = node.getBoundingClientRect();
      return node.contains(document.elementFromPoint(x + 5, y + Math.min(height / 2, 8)));
    }, selector);
  }

  async screenshot(file, clip) {
    const { data } = await this.send("Page.captureScreenshot",
      clip && { clip: { ...clip, scale: 1 }, captureBeyondViewport: true });
    fs.writeFileSync(file, data, "base64");
  }
}

// Runs each step with one browser, and says which failed. The page's functions are in scope only inside `run`.
async function inBrowser(steps) {
  const browser = await new Browser().start();
  for (const [name, step] of Object.entries(steps)) {
    try {
      await step(browser);
    } catch (error) {
      console.error(`${name}: ${error.stack}`);
      process.exitCode = 1;
    }
  }
  await browser.close();
}

module.exports = { inBrowser };
