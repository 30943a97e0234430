// The listings of python.html.
"use strict";
const assert = require("node:assert/strict");
const { inBrowser } = require("./browser.js");
const { annotate, figure, report } = require("./terminal.js");

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const ROWS = "[aria-label=Assembly] tr[tabindex]";
const EVALUATE = "_PyEval_EvalFrameDefault";

async function show(browser, name) {
  await browser.run((wanted) => choose({ function: wanted }), name);
}

inBrowser({
  async "functions with 99% of the cycles have all of their code"(browser) {
    await browser.open("python.html");
    const share = await browser.run(() => {
      const hosts = new Set(shown.now.costs.listings.map(([host]) => host));
      const whole = shown.functions.filter((fn) => [...shown.now.hostsOf(fn).keys()].every((host) => hosts.has(host)));
      return whole.reduce((all, fn) => all + amount(shown.now.own.get(fn)), 0) / amount(shown.now.total);
    });
    assert.ok(share >= 0.99, share);
  },

  async "folded rows keep their cost, and hide no dear call"(browser) {
    await show(browser, EVALUATE);
    const rows = await browser.cells(ROWS);
    assert.ok((await browser.texts(".fold")).length > 10);
    const [, listed, withCallees] = (await browser.texts("#code .figure")).map(figure);
    assert.ok(Math.abs(sum(rows.map(([cycles]) => figure(cycles))) - listed) <= rows.length / 2);
    const dear = annotate("python.db", EVALUATE, "--inclusive").filter(({ cycles }) => cycles > withCallees / 100);
    assert.ok(dear.length > 3);
    for (const { address } of dear) assert.ok(rows.some((cells) => cells[3] === address), address);
  },

  async "a fold opens by keyboard, and keeps the focus"(browser) {
    await browser.run(() => findAll(".fold")[0].focus());
    const [before, [label]] = [(await browser.cells(ROWS)).length, await browser.texts(".fold button")];
    await browser.press("Enter");
    assert.equal((await browser.cells(ROWS)).length, before - 1 + figure(label.match(/[\d,]+/)[0]));
    assert.ok(await browser.run(() => document.activeElement.matches("[aria-label=Assembly] tr:not(.fold)")));
  },

  async "every caller is listed"(browser) {
    await show(browser, "PyDict_SetItem");
    const callers = report("python.db", "--callers", "PyDict_SetItem").rows;
    assert.ok(callers.length > 10);
    assert.equal(await browser.text("[aria-label=callers] th"), `${callers.length} callers`);
    assert.deepEqual((await browser.texts("[aria-label=callers] .function")).sort(),
      callers.map(({ name }) => name).sort());
  },

  async "the panes' columns say what they hold, and each share says of what"(browser) {
    assert.deepEqual(await browser.texts("[aria-label=Assembly] thead th"),
      ["cycles", "of function", "in calls", "address", "instruction"]);
    assert.deepEqual(await browser.texts("#code dt"), ["self", "with inlined, as listed", "with callees", "calls"]);
    assert.match(await browser.text("#code .tiles .faint"), /^cycles, [\d.]+% of the run$/);
  },

  async "a callee is reached by keyboard"(browser) {
    const callee = await browser.run(() => {
      const link = findAll("#code .function.callee")[0];
      link.closest("tr").focus();
      return link.textContent;
    });
    await browser.press("Tab");
    assert.equal(await browser.focused(), callee);
    await browser.press("Enter");
    assert.equal(await browser.text(".function-name code"), callee);
  },

  async "what the page leaves out is said where it would be"(browser) {
    await browser.run(() => {
      shown.now.costs.listings.length = 0;
      return choose({ function: "PyDict_SetItem" });
    });
    assert.match(await browser.text("#code .warning"), /^Its code, with [\d,]+ cycles, had no room.*annotate/);
    const omitted = await browser.run(() => shown.now.costs.omittedFrames);
    assert.equal(/smallest frames are left out/.test(await browser.text("#flame")), omitted > 0);
  },
});
