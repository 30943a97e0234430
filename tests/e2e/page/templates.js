// templates.html, of programs/templates.cpp, whose source has since been removed.
"use strict";
const assert = require("node:assert/strict");
const { inBrowser } = require("./browser.js");
const { figure, report } = require("./terminal.js");

const PAGE = "templates.html";
const { rows: functions } = report("templates.db");

inBrowser({
  async "an inlined function lists every copy, and they add up"(browser) {
    const { name } = functions.find((row) => row.name.startsWith("std::char_traits<char>::compare"));
    await browser.open(PAGE, { function: name });
    const captions = await browser.texts("[aria-label=Assembly] .caption");
    assert.ok(captions.length > 1 && captions.every((text) => text.startsWith("inlined into ")), captions);
    const rows = await browser.cells("[aria-label=Assembly] tr[tabindex]");
    const listed = rows.reduce((sum, [cycles]) => sum + figure(cycles), 0);
    const expected = report("templates.db", "--function", name, "--by", "instruction").total.cycles;
    assert.ok(Math.abs(listed - expected) <= rows.length / 2, `${listed} for ${expected}`);
  },

  async "an indirect call costs what all of its targets do, and each can be reached"(browser) {
    const { name } = functions.find((row) => row.name.startsWith("apply_all"));
    const targets = functions.filter((row) => /^Mix<\d+u>::apply/.test(row.name));
    await browser.open(PAGE, { function: name });
    const call = (await browser.cells("[aria-label=Assembly] tr")).find((cells) => cells[4]?.endsWith("12 targets"));
    assert.equal(figure(call[2]), Math.round(targets.reduce((sum, { cycles }) => sum + cycles, 0)));
    await browser.click("#code button", "12 targets");
    assert.deepEqual((await browser.cells(".target")).map((cells) => figure(cells[2])),
      targets.map(({ cycles }) => Math.round(cycles)));
    await browser.click(".target button");
    assert.equal(await browser.text(".signature"), targets[0].name);
  },

  async "rows of one template differ in what can be seen, at any width"(browser) {
    for (const width of [1400, 500]) {
      await browser.resize(width, 900);
      await browser.open(PAGE, { search: "std::_Rb_tree<" });
      const rows = await browser.run(() => findAll("#functions tbody .function").map((button) => {
        const leaf = button.querySelector(".leaf");
        return { text: button.textContent, isCut: leaf.textContent.length < 20 && leaf.scrollWidth > leaf.clientWidth };
      }));
      assert.ok(rows.length > 10);
      assert.equal(new Set(rows.map(({ text }) => text)).size, rows.length);
      assert.deepEqual(rows.filter(({ isCut }) => isCut), []);
    }
  },

  async "the heading keeps a method's name and its cost"(browser) {
    const { name, cycles } = functions.find((row) => /^std::_Rb_tree<.*::_M_lower_bound/.test(row.name));
    assert.ok(name.length > 200);
    await browser.open(PAGE, { function: name });
    assert.equal(await browser.text(".function-name code"), "std::_Rb_tree::_M_lower_bound");
    assert.equal(figure(await browser.text("#code .figure")), Math.round(cycles));
    assert.ok(await browser.isOnScreen(".function-name code") && await browser.isOnScreen("#code .figure"));
  },

  async "a missing source is said in sight"(browser) {
    await browser.open(PAGE, { function: "main" });
    assert.match(await browser.text("#code .warning"), /Could not be read: .*templates\.cpp/);
    assert.ok(await browser.isOnScreen("#code .warning"));
  },

  async "a link tells apart functions of one name"(browser) {
    await browser.resize(1400, 900);
    const twins = functions.filter(({ name }) => name === "malloc");
    assert.equal(twins.length, 2);
    await browser.open(PAGE, { search: "malloc" });
    for (const { module } of twins) {
      await browser.run((wanted) => showFunction(shown.functions
        .find((fn) => fn.name === "malloc" && fn.module === wanted)), module);
      await browser.reload();
      assert.ok((await browser.text(".function-name")).startsWith(`malloc ${module}`));
    }
  },

  async "charts keep their labels' size in a narrow window"(browser) {
    await browser.resize(360, 900);
    await browser.settled();
    const labels = await browser.run(() => findAll(".chart text").map((text) => text.getBoundingClientRect().height));
    assert.ok(labels.length > 10 && Math.min(...labels) >= 11, labels);
    assert.ok(await browser.run(() => document.documentElement.scrollWidth <= innerWidth));
  },
});
