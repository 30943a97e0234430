// diff.html and check.html, of programs/gated.c. `chain` went from 50,000 multiplies to 52,000 additions.
"use strict";
const assert = require("node:assert/strict");
const { inBrowser } = require("./browser.js");
const { figure, report } = require("./terminal.js");

const LINK = { event: "instructions" };
const rowNamed = async (browser, table, name) => (await browser.cells(`${table} tr`)).find(([first]) => first === name);

function colours() {
  return findAll(".flame").map((graph) => Object.fromEntries(findAll(".frame", graph)
    .map(({ textContent, dataset }) => [textContent, Number(dataset.strength) ? dataset.colour : "same"])));
}

inBrowser({
  async "both runs' totals stand side by side"(browser) {
    await browser.open("diff.html", LINK);
    const totals = ["old.db", "new.db"].map((profile) => report(profile).total.instructions);
    assert.deepEqual((await rowNamed(browser, "[aria-label=Totals]", "instructions")).slice(1, 4).map(figure),
      [...totals, 6000]);
    assert.deepEqual(await browser.texts("#summary h3"), ["Old ./gated", "New ./gated"]);
    assert.match(await browser.text(".failure"), /^Failed: instructions/);
  },

  async "frames are coloured by their change in the chosen event"(browser) {
    const changed = async () => (await browser.run(colours)).map(({ chain, steady }) => [chain, steady]);
    assert.deepEqual(await changed(), [["more", "same"], ["more", "same"]]);
    await browser.pick("event", "cycles");
    assert.deepEqual(await changed(), [["less", "same"], ["less", "same"]]);
    await browser.pick("event", "instructions");
  },

  async "the function that changed most is shown, with its changed line and instructions"(browser) {
    assert.equal(await browser.text(".function-name code"), "chain");
    const [line] = await browser.cells("[aria-label=Source] .hottest");
    assert.deepEqual([line[2], line[8].trim()], ["+6,000", "REPEAT(ROUNDS, OPERATION \" %%rax, %%rax\");"]);
    const rows = await browser.cells("[aria-label=Assembly] tr[tabindex]");
    assert.deepEqual(rows.slice(1, 3).map((cells) => [0, 1, 2, 4, 6, 8].map((at) => cells[at])), [
      ["50,000", "52,000", "+2,000", "≠", "imul rax, rax", "add rax, rax"],
      ["50,000", "52,000", "+2,000", "", "dec ecx", "dec ecx"],
    ]);
  },

  async "a check opens at the benchmark that failed, and names the function and line"(browser) {
    await browser.open("check.html", LINK);
    const verdicts = await browser.cells("#verdicts tbody tr");
    assert.deepEqual(verdicts.map(([name, verdict]) => [name.split(" ")[0], verdict]),
      [["<b>whole</b>", "regressed"], ["steady", "passed"]]);
    assert.match(await browser.text(".failure"), /^Failed: instructions/);
    assert.equal((await rowNamed(browser, "[aria-label=functions]", "chain"))[3], "+6,000");
    assert.equal((await browser.run(colours))[0].chain, "more");
    assert.equal((await browser.cells("[aria-label=Source] .hottest"))[0][3], "+6,000");
  },

  async "another benchmark is a click away"(browser) {
    await browser.click("#verdicts tr:not(.chosen) button");
    assert.match(await browser.text("h1"), /steady/);
    assert.deepEqual(await browser.texts(".failure"), []);
  },
});
