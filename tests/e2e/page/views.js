// The panels that only some profiles have.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { inBrowser } = require("./browser.js");
const { explain, figure, report } = require("./terminal.js");

const column = async (browser, table, at) => (await browser.cells(`${table} tbody tr`)).map((cells) => cells[at]);
const rounded = (rows, event) => rows.map((row) => Math.round(row[event]));

inBrowser({
  async "processes have their costs"(browser) {
    await browser.open("processes.html");
    const { rows } = report("processes.db", "--by", "process");
    assert.equal(rows.length, 3);
    assert.deepEqual(await column(browser, "[aria-label=process]", 0), rows.map(({ name }) => name));
    assert.deepEqual((await column(browser, "[aria-label=process]", 1)).map(figure), rounded(rows, "cycles"));
  },

  async "cores have their instructions, and shared lines their kind"(browser) {
    await browser.open("cores.html");
    const instructions = (await column(browser, "[aria-label=core]", 1)).map(figure);
    assert.equal(instructions[0] + instructions[1], report("cores.db").total.instructions);
    const [[name, misses, , kind, , fields]] = await browser.cells("#sharing tbody tr");
    const [line] = report("cores.db", "--by", "sharing").rows;
    assert.deepEqual([name, figure(misses), kind], [line.name, line.coherence_misses, "false"]);
    assert.match(fields, /tallies\[1\]\.found/);
  },

  async "costs over time cover the run"(browser) {
    await browser.open("fields.html", { event: "instructions" });
    const counts = (await browser.texts("#time rect title")).map((text) => figure(text.match(/: ([\d,]+) \w+$/)[1]));
    assert.equal(counts.reduce((sum, count) => sum + count), report("fields.db").total.instructions);
  },

  async "the map of sets has every conflict miss, and the curve ends at the first uses"(browser) {
    const conflicts = await browser.run(() => shown.now.costs.caches.pressure[0].map((cell) => cell[3]));
    assert.equal(conflicts.reduce((sum, count) => sum + count), report("fields.db").total.l1d_conflict);
    assert.ok((await browser.texts(".chart circle")).length > 10);
    const [, misses] = await browser.run(() => shown.now.costs.caches.curve.slice(-1)[0]);
    const firstUses = "SELECT sum(accesses) FROM by_reuse WHERE distance IS NULL";
    assert.equal(misses, Number(execFileSync("sqlite3", ["fields.db", firstUses])));
  },

  async "fields have their loads and stores"(browser) {
    await browser.pick("region", "variable");
    const rows = (await browser.cells("#fields tbody tr")).filter(([, object]) => object === "fixed");
    assert.deepEqual(rows.map(([name, , loads, stores]) => [name, loads, stores]).sort(), [
      ["fixed[].flags", "20,000", "·"], ["fixed[].speed.along", "20,000", "·"], ["fixed[].x", "20,000", "20,000"],
    ]);
    assert.equal((await column(browser, "#objects", 0))[0], "fixed");
  },

  async "the advice is explain's, with its bound, layout and timeline"(browser) {
    const [{ heading, advice: [advice] }] = explain("fields.db", "--region", "variable").findings;
    assert.equal(await browser.text("#advice h3"), heading);
    assert.equal(figure((await browser.text(".advice")).match(/at most ([\d,]+) cycles/)[1]),
      Math.round(advice.saves_at_most));
    assert.deepEqual(await browser.texts(".layout [data-colour=hot]"), ["x", "speed", "flags"]);
    await browser.click("#advice summary");
    const times = (await browser.cells("[aria-label=Timeline] tbody tr")).map((cells) => cells.slice(1, 4).map(figure));
    assert.ok(times.length > 10 && times.every(([renamed, start, retired]) => renamed <= start && start <= retired));
  },
});
