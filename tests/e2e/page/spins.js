// spins.html, whose figures can be worked out by hand. Its function `awkward` has a hostile name.
"use strict";
const assert = require("node:assert/strict");
const { inBrowser } = require("./browser.js");
const { figure, report } = require("./terminal.js");

const names = (browser) => browser.texts("#functions tbody .function");
const width = (browser, name) => browser.run((wanted) =>
  parseFloat(findAll(".frame").find(({ textContent }) => textContent === wanted).style.width), name);

inBrowser({
  async "the summary has the totals of the run, and of the chosen region"(browser) {
    const totals = async () => (await browser.texts("#summary .figure")).slice(0, 2).map(figure);
    const expected = ({ total }) => [Math.round(total.cycles), total.instructions];
    await browser.open("spins.html", { event: "instructions" });
    assert.deepEqual(await totals(), expected(report("spins.db")));
    await browser.click("#regions button", "work");
    assert.deepEqual(await totals(), expected(report("spins.db", "--region", "work")));
  },

  async "the table has the chosen event, and sorts both ways"(browser) {
    const [first] = await browser.cells("#functions tbody tr");
    assert.deepEqual([first[0], first[1], first[6]], ["spin", "8,003", "3"]);
    await browser.click("#functions thead button", "calls");
    assert.equal((await names(browser))[0], "spin");
    await browser.click("#functions thead button", "calls");
    assert.equal((await names(browser)).pop(), "spin");
  },

  async "a search narrows the table, and lights its frames"(browser) {
    await browser.press("/");
    await browser.type("HEAV");
    assert.deepEqual(await names(browser), ["heavy"]);
    assert.deepEqual(await browser.texts(".frame[data-function]:not(.unmatched)"), ["heavy"]);
    await browser.run(() => choose({ search: "" }));
  },

  async "a frame is as wide as its share, and zooms to show its code"(browser) {
    assert.ok(Math.abs(await width(browser, "light") - 25.05) < 0.15); // It has a quarter of the spins.
    await browser.click(".frame", "light");
    assert.equal(await width(browser, "light"), 100);
    assert.deepEqual(await browser.texts(".frame"), ["all", "main", "light", "spin"]);
    assert.equal(await browser.text(".function-name code"), "light");
  },

  async "another region keeps the zoom, sort and function"(browser) {
    await browser.pick("region", "");
    assert.deepEqual(await browser.texts(".frame"), ["all", "main", "light", "spin"]);
    assert.deepEqual(await browser.texts("th[aria-sort=ascending], .function-name code"), ["calls", "light"]);
    await browser.pick("region", "work");
  },

  async "the keyboard walks the flame graph"(browser) {
    await browser.click(".frame", "all");
    const visited = [];
    for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "ArrowDown", "ArrowUp"]) {
      await browser.press(key);
      visited.push(await browser.focused());
    }
    assert.deepEqual(visited, ["main", "heavy", "light", "spin", "light"]);
  },

  async "the hottest instructions point out their source line, and the loop is marked"(browser) {
    await browser.click("#functions tbody button", "spin");
    assert.match(await browser.text("[aria-label=Assembly] .hottest .text"), /dec rdi/);
    await browser.click("[aria-label=Assembly] .hottest");
    assert.match(await browser.text("[aria-label=Source] .partner .text"), /the hot line/);
    assert.equal((await browser.texts("#code .loop")).length, 2);
  },

  async "a region's visits are charted"(browser) {
    await browser.pick("region", "=1+1,</script>");
    const counts = (await browser.texts("#time rect title")).map((text) => figure(text.match(/: ([\d,]+)/)[1]));
    assert.deepEqual(counts.map((count) => count - counts[0]), [0, 200, 400]);
  },

  async "hostile names and source stay text"(browser) {
    await browser.pick("region", "");
    await browser.run(() => showFunction(shown.functions.find(({ name }) => name.includes("alert"))));
    assert.equal(await browser.text(".signature"), "=alert(1),\"q\";</script><img src=x>\x1b[31m\n\\xff");
    assert.match(await browser.text("[aria-label=Source]"), /<\/script><img src=x onerror=alert\(1\)>/);
    assert.deepEqual(await browser.texts("img, main script"), []);
  },
});
