// node figures.js NAME COUNT: every figure that NAME.html has for so many functions is the terminal's, for NAME.db.
"use strict";
const assert = require("node:assert/strict");
const { inBrowser } = require("./browser.js");
const { annotate, figure, report } = require("./terminal.js");

const [page, profile] = [`${process.argv[2]}.html`, `${process.argv[2]}.db`];
const { rows: all, total } = report(profile);
const inclusive = new Map(report(profile, "--inclusive").rows.map((row) => [row.name, row.cycles]));

// To the terminal, a name means every function that has it, with their clones, and libc's before the loader's.
const base = (name) => name.replace(/ \[clone .*|\.(constprop|isra|part|cold|lto_priv)\b.*/, "");
const hottest = all.slice(0, 200).filter(({ name, module }) =>
  !module.startsWith("ld-linux") && all.filter((other) => base(other.name) === base(name)).length === 1)
  .slice(0, Number(process.argv[3]));

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const sortedBy = (list, keyOf) => [...list].sort((a, b) => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)));

// The page rounds to whole numbers and to a tenth of a percent.
function same(text, expected, what, slack = text.endsWith("%") ? 0.05 : 0.5) {
  assert.ok(Math.abs(figure(text) - expected) <= slack + 1e-6, `${what}: the page has '${text}' for ${expected}`);
}

function sameRow(cells, expected, what) {
  assert.equal(cells.length, expected.length, what);
  expected.forEach((value, at) => same(cells[at], value, `${what}, column ${at}`));
}

async function checkTotals(browser, fn, listed) {
  const [self, whole] = [fn.cycles, inclusive.get(fn.name)];
  const share = (cycles) => 100 * cycles / total.cycles;
  const [row] = await browser.cells("#functions tr.chosen");
  sameRow(row.slice(1, 10), [self, share(self), listed, whole, share(whole), fn.calls || 0, fn.instructions,
    fn.mispredicts, fn.l2_misses], "table");
  assert.equal(row[11], fn.module);
  const tiles = await browser.texts("#code .figure");
  sameRow(tiles.slice(0, 3), [self, listed, whole], "heading");
  if (!fn.inlined) same(tiles[3], fn.calls, "calls");
  const shares = (await browser.texts("#code .tiles .faint")).slice(0, 3).map((text) => text.split(" ")[1]);
  sameRow(shares, [self, listed, whole].map(share), "heading's shares");
}

// A share under 0.1% is left blank.
function checkCost([cycles, share], expected, listed, what, slack) {
  same(cycles, expected, what, slack);
  same(share, 100 * expected / listed, `${what}, share`, 0.1 + 50 / listed);
}

// A PLT stub is listed once for each place that calls it.
async function checkAssembly(browser, name, listed) {
  const withCalls = annotate(profile, name, "--inclusive");
  const own = annotate(profile, name);
  const keyOf = (address, cycles) => `${address} ${cycles}`;
  const expected = sortedBy(own, ({ address, cycles }) => keyOf(address, cycles));
  const rows = sortedBy(await browser.cells("[aria-label=Assembly] tr[tabindex]"),
    (cells) => keyOf(cells[3], figure(cells[0])));
  assert.deepEqual(rows.map((cells) => cells[3]), expected.map(({ address }) => address));
  rows.forEach((cells, at) => {
    checkCost(cells, expected[at].cycles, listed, cells[3], 1);
    assert.ok(cells[4].startsWith(expected[at].text.split(" ")[0]), cells[4]);
  });

  const called = new Map();
  const add = (address, cycles) => called.set(address, [...called.get(address) || [], cycles]);
  for (const { address, cycles } of withCalls) add(address, cycles);
  for (const { address, cycles } of own) add(address, -cycles);
  for (const cells of rows) add(cells[3], -figure(cells[2]));
  for (const [address, parts] of called) assert.ok(Math.abs(sum(parts)) <= parts.length / 2, `calls at ${address}`);
}

async function checkSource(browser, instructions, listed) {
  const lines = new Map();
  for (const { file, line, cycles } of instructions.filter((instruction) => instruction.file)) {
    const place = `${file.replace(/.*\//, "")}:${line}`;
    lines.set(place, (lines.get(place) || 0) + cycles);
  }
  const rows = await browser.run(() => findAll("[aria-label=Source] [data-place]")
    .map((row) => [row.dataset.place.replace(/.*\//, ""), ...[...row.children].map((cell) => cell.textContent)]));
  assert.deepEqual(rows.map(([place]) => place).sort(), [...lines.keys()].sort());
  for (const [place, ...cells] of rows) checkCost(cells, lines.get(place), listed, place);
}

async function checkRelations(browser, name, kind) {
  const rows = await browser.run((label) => findAll(`[aria-label=${label}] tbody tr`).map((row) =>
    [row.querySelector("[title]").title, ...[...row.children].slice(1).map((cell) => cell.textContent)]), kind);
  const expected = report(profile, `--${kind}`, name).rows.filter((row) => row.name !== "(no caller)");
  assert.deepEqual(rows.map(([each]) => each).sort(), expected.map((row) => row.name).sort(), kind);
  const wanted = sortedBy(expected, (row) => row.name);
  sortedBy(rows, ([each]) => each).forEach(([each, ...cells], at) =>
    sameRow(cells, [wanted[at].calls || 0, wanted[at].cycles, 100 * wanted[at].cycles / total.cycles], each));
}

async function checkFunction(browser, fn) {
  await browser.run(async (name) => {
    await choose({ function: name });
    for (const fold of findAll(".fold button")) fold.click();
  }, fn.name);
  const instructions = report(profile, "--function", fn.name, "--by", "instruction").rows;
  const listed = sum(instructions.map(({ cycles }) => cycles));
  await checkTotals(browser, fn, listed);
  await checkAssembly(browser, fn.name, listed);
  await checkSource(browser, instructions, listed);
  await checkRelations(browser, fn.name, "callers");
  await checkRelations(browser, fn.name, "callees");
}

assert.equal(hottest.length, Number(process.argv[3]));
inBrowser({
  "the page opens": (browser) => browser.open(page),
  ...Object.fromEntries(hottest.map((fn) => [fn.name, (browser) => checkFunction(browser, fn)])),
});
