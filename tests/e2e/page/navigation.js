// node navigation.js NAME FUNCTION: finding one's way in NAME.html. FUNCTION has a wide frame near the top.
"use strict";
const assert = require("node:assert/strict");
const { inBrowser } = require("./browser.js");

const [page, wide] = [`${process.argv[2]}.html`, process.argv[3]];
const heading = (browser) => browser.text(".function-name code");
const zoom = (browser) => browser.texts(".frame.above");
const sorting = (browser) => browser.texts("th[aria-sort]");

// WCAG's ratio, from 1 to 21, for the faintest frame that the search does not match.
function faintestContrast() {
  const luminance = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
  return Math.min(...findAll(".frame.unmatched").map((frame) => {
    const style = getComputedStyle(frame);
    const both = [style.color, style.backgroundColor].map(luminance);
    return style.opacity * Math.max(...both) / Math.min(...both);
  }));
}

inBrowser({
  async "a link opens with its code on screen"(browser) {
    await browser.open(page, { function: wide });
    assert.equal(await heading(browser), wide);
    assert.ok(await browser.isOnScreen(".function-name"));
  },

  async "Back returns to the function before"(browser) {
    await browser.click("#functions tbody button");
    assert.notEqual(await heading(browser), wide);
    assert.ok(await browser.isOnScreen(".function-name"));
    await browser.back();
    assert.equal(await heading(browser), wide);
  },

  async "a link to what the page lacks says so"(browser) {
    await browser.run(() => (location.hash = "function=nowhere&region=never&event=nothing"));
    await browser.settled();
    assert.match(await browser.text("#code .warning"), /‘nowhere’, but this page has no such function/);
    assert.equal(await heading(browser), undefined);
    assert.match(await browser.text("#summary"), /‘never’.*no such view of the region.*‘nothing’.*no such event/);
    await browser.back();
  },

  async "the graph stays put through a double click"(browser) {
    const point = await browser.point(".frame", wide);
    await browser.clickAt(point);
    const callers = await zoom(browser);
    assert.ok(callers.length > 0);
    assert.equal(await browser.run(({ x, y }) => document.elementFromPoint(x, y).textContent, point), wide);
    await browser.clickAt(point, 2);
    assert.deepEqual([await zoom(browser), await heading(browser)], [callers, wide]);
  },

  async "a reload and another event keep the zoom, search, sort and function"(browser) {
    await browser.click("#functions thead button", "calls");
    await browser.click("#search");
    await browser.type("a");
    const seen = async () => [await zoom(browser), await sorting(browser), await heading(browser),
      await browser.run(() => byId("search").value)];
    const before = await seen();
    assert.deepEqual(before.slice(1), [["calls"], wide, "a"]);
    await browser.reload();
    assert.deepEqual(await seen(), before);
    await browser.pick("event", "instructions");
    assert.deepEqual(await seen(), before);
  },

  async "Escape zooms out from anywhere"(browser) {
    await browser.run(() => byId("calls").focus());
    await browser.press("Escape");
    assert.deepEqual(await zoom(browser), []);
  },

  async "frames that a search leaves out can still be read, light or dark"(browser) {
    for (let turn = 0; turn < 2; turn++) {
      const contrast = await browser.run(faintestContrast);
      assert.ok(contrast >= 4.5 && contrast <= 21, contrast);
      await browser.click("#theme");
    }
  },

  async "Enter in the search box shows the first match"(browser) {
    await browser.run(() => choose({ function: "", search: "", sort: "" }));
    await browser.press("/");
    await browser.type("MEMCPY");
    const [first] = await browser.texts("#functions tbody .function");
    await browser.press("Enter");
    assert.match(first, /memcpy/);
    assert.ok(first.startsWith(await heading(browser)));
    assert.ok(await browser.isOnScreen(".function-name"));
  },
});
