// The chosen function's costs, and its source beside its assembly, coloured by heat.

/** @typedef {{whole: number, withCallees: number, hottest: number}} Scale of a pane's figures */

const LINES_AROUND = [-4, -3, -2, -1, 0, 1, 2];

/** @param {{counts: Counts, called: Counts}[]} rows @returns {Scale} */
function scaleOf(rows) {
  const whole = rows.reduce((sum, { counts }) => sum + amount(counts), 0);
  return {
    whole,
    withCallees: rows.reduce((sum, { called }) => sum + amount(called), whole),
    hottest: rows.reduce((most, { counts }) => Math.max(most, amount(counts)), 0),
  };
}

/**
 * @param {?{counts: Counts, called: Counts}} cost null for a line that is only near those that ran
 * @param {Scale} scale @param {Attributes} attributes @param {() => Child[]} cells
 * @returns {PaneItem}
 */
function costItem(cost, { whole, withCallees, hottest }, attributes, cells) {
  const [value, called] = [amount(cost?.counts), amount(cost?.called)];
  const draw = () => element("tr", {
    ...attributes,
    style: `--heat: ${Math.sqrt(ratio(value, hottest)).toFixed(2)}`,
    class: classes(/** @type {string} */ (attributes.class), value && value === hottest && "hottest"),
    tabindex: -1,
    title: offeredEvents().filter((name) => sumOfEvents(cost?.counts || [], name))
      .map((name) => `${grouped(sumOfEvents(cost?.counts || [], name))} ${name}`).join("\n") || false,
  },
  cost ? numberCell(value) : textCell(""),
  textCell(value > 0 && value >= whole / 1000 && percent(value / whole), "number"),
  textCell(called > 0 && grouped(called), "number"),
  ...cells());
  return { warmth: Math.max(ratio(value, whole), ratio(called, withCallees)), figures: [value, NaN, called], draw };
}

/** @param {[string, string][]} rest */
function costHeadings(...rest) {
  return [...numberHeadings(eventName(), "of function", "in calls"), ...rest];
}

/**
 * Against a baseline, which has only lines.
 * @param {Fn} fn @param {string} place
 */
function lineChangeCell(fn, place) {
  const row = shown.comparison?.lines.find((line) => line.name === place && line.function?.startsWith(fn.key));
  return row ? changeCell(row.change[eventName()] || 0) : textCell("");
}

/** @param {Line[][]} files @param {Fn} fn */
function sourcePane(files, fn) {
  const scale = scaleOf(files.flat());
  const hasChanges = Boolean(shown.comparison);
  return codePane("Source",
    [...costHeadings(), hasChanges && ["change", "number"], ["line", "number"], ["source", "text"]],
    files.map((lines) => {
      const [{ file }, ran] = [lines[0], new Map(lines.map((line) => [line.line, line]))];
      const near = new Set(lines.flatMap(({ line }) => LINES_AROUND.map((step) => line + step)));
      const numbers = [...near].filter((line) => ran.has(line) || line in file.lines).sort((a, b) => a - b);
      return [file.name, numbers.map((line, at) => costItem(ran.get(line) || null, scale,
        { "data-place": ran.has(line) && placeOf({ file, line }), class: numbers[at - 1] < line - 1 && "after-gap" },
        () => [hasChanges && lineChangeCell(fn, `${file.name}:${line}`), textCell(String(line), "number faint"),
          textCell(file.lines[line], "text")]))];
    }));
}

/** @param {Loop[]} loops @param {number} at */
function loopMarks(loops, at) {
  const lanes = loops.reduce((most, [, , lane]) => Math.max(most, lane + 1), 0);
  const marks = Array.from({ length: lanes }, () => element("span", { class: "lane" }));
  for (const [head, tail, lane] of loops) {
    if (head <= at && at <= tail) marks[lanes - 1 - lane].classList.add("loop");
    if (at === head || at === tail) marks[lanes - 1 - lane].classList.add(at === head ? "head" : "tail");
  }
  return marks;
}

/** @param {Call} call */
function calleeLink({ fn, calls }) {
  return functionButton(fn,
    { class: "function callee", tabindex: -1, title: `${counted(calls, "call")} of ${fn.name}` });
}

/** @param {Call} call */
function targetRow(call) {
  return element("tr", { class: "target", tabindex: -1 },
    textCell(""), textCell(""), numberCell(amount(call.counts)), textCell(""),
    element("td", { class: "text" },
      calleeLink(call), element("span", { class: "faint" }, ` ${counted(call.calls, "call")}`)));
}

/**
 * One target is a link. Several open into a row each, the dearest first.
 * @param {Call[]} calls
 */
function targetsButton(calls) {
  if (calls.length < 2) return calls.length > 0 && calleeLink(calls[0]);
  const rows = [...calls].sort((a, b) => amount(b.counts) - amount(a.counts)).map(targetRow);
  const click = () => {
    if (rows[0].isConnected) rows.forEach((row) => row.remove());
    else button.closest("tr")?.after(...rows);
    button.setAttribute("aria-expanded", String(rows[0].isConnected));
  };
  /** @type {HTMLElement} */
  const button = element("button",
    { class: "callee", tabindex: -1, "aria-expanded": "false", click }, `${calls.length} targets`);
  return button;
}

/** @param {Copy} copy @param {Fn} fn */
function copyCaption({ host }, fn) {
  return host === fn ? fn.module : `inlined into ${host.brief}`;
}

/** @param {Copy[]} copies @param {Fn} fn */
function assemblyPane(copies, fn) {
  const scale = scaleOf(copies.flatMap(({ code }) => code));
  return codePane("Assembly", costHeadings(["address", "number"], ["instruction", "text"]), copies.map((copy) => [
    copyCaption(copy, fn),
    copy.code.map((instruction) => costItem(instruction, scale, { "data-place": placeOf(instruction) }, () => [
      textCell(instruction.address, "number faint"),
      element("td", { class: "text" },
        ...loopMarks(copy.loops, instruction.at), instruction.text, targetsButton(instruction.calls)),
    ])),
  ]));
}

/** @param {Code} code */
function omissionNotice({ copies, omitted }, whose = "") {
  const cost = `${grouped(amount(sumCounts(omitted)))} ${eventName()}`;
  const what = copies.length ? counted(omitted.length, "inlined copy", "inlined copies") : "Its code";
  return omitted.length > 0 && warning(`${whose}${what}, with ${cost}, had no room in the page. To list it all: `,
    element("code", {}, "cyclometer annotate --function NAME"));
}

/** @param {Code} code */
function codeNotices(code) {
  /** @param {string} condition */
  const listed = (condition) => code.files.filter((file) => file.state === condition)
    .map(({ path }) => path).join(", ");
  return [
    omissionNotice(code),
    listed("changed") && warning(`Changed since the build, so these may be the wrong lines: ${listed("changed")}`),
    listed("missing") && warning(`Could not be read: ${listed("missing")}. If it has moved: --source-map OLD=NEW`),
    code.copies.length > 0 && !code.files.length && remark("It has no source lines: build it with -g to see them."),
  ];
}

/** @param {Fn} fn @param {Side} now */
function functionHeading(fn, now) {
  const { old } = shown;
  /** @param {string} name @param {(side: Side) => Map<Fn, Counts>} costs @returns {[string, string, string]} */
  const tile = (name, costs) => [name, grouped(amount(costs(now).get(fn))), old
    ? `${signed(amount(costs(now).get(fn)) - amount(costs(old).get(fn)))} from ${grouped(amount(costs(old).get(fn)))}`
    : `${eventName()}, ${percent(now.share(costs(now).get(fn)))} of the ${wholeName()}`];
  return [
    element("h3", { class: "function-name" }, element("code", {}, fn.brief), " ", element("span", { class: "faint" },
      [fn.module, fn.file, fn.inlined && "inlined"].filter(Boolean).join(" · "))),
    fn.name !== fn.brief && element("code", { class: "signature faint" }, fn.name),
    tiles([
      tile("self", ({ own }) => own),
      tile("with inlined, as listed", ({ withInlined }) => withInlined),
      tile("with callees", ({ inclusive }) => inclusive),
      fn.inlined ? ["calls", "–", ""]
        : ["calls", grouped(now.calls.get(fn) || 0), old ? `from ${grouped(old.calls.get(fn) || 0)}` : ""],
    ]),
  ];
}

async function drawCode() {
  const { now, old } = shown;
  if (!now || !shown.functions.length) return [];
  const fn = chosenFunction();
  if (!fn) return [warning(`The link names ‘${state.function}’, but this page has no such function.`)];
  const heading = functionHeading(fn, now);
  if (!now.withInlined.has(fn) && !old?.withInlined.has(fn))
    return [...heading, warning(`None of its own code ran in this ${wholeName()}.`)];
  const code = await readCode(now, fn);
  if (old) return [...heading, ...codeChanges(fn, await readCode(old, fn), code)];
  return [...heading, ...codeNotices(code), code.copies.length > 0 &&
    partnerPanes(code.files.length > 0 && sourcePane(linesOf(code, fn), fn), assemblyPane(code.copies, fn))];
}

panels.push({
  id: "code",
  title: "Code",
  order: 35,
  watches: ["event", "function", "copy"],
  draw: drawCode,
  settle: showHottestRows,
});
