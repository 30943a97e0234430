// What a gate found: the verdict of each benchmark, and what moved. The figures are those of `diff` and `check`.

/**
 * @typedef {Record<string, number>} Figures by the event's name
 * @typedef {{name: string, function?: string, cause: string, unsure?: boolean, old: ?Figures, new: ?Figures,
 *            change: Figures}} Change
 *
 * @typedef {object} Comparison
 * @property {string} selection
 * @property {boolean} identical
 * @property {{event: string, limit: string, exceeded: boolean}[]} limits
 * @property {string[]} remarks
 * @property {Change} total
 * @property {Change[]} functions
 * @property {Change[]} lines
 * @property {Change[]} regions
 * @property {Record<string, number>} omitted
 */

/** @param {string} benchmark */
function showBenchmark(benchmark) {
  return choose({ benchmark, region: "", function: "", copy: "", zoom: "" });
}

/**
 * How much its own code has changed since the baseline, where there is no old profile; undefined if it has not.
 * @param {Fn} fn
 */
function baselineChangeOf(fn) {
  return shown.comparison?.functions.find(({ name }) => name === fn.key)?.change[eventName()];
}

function drawVerdicts() {
  if (!shown.subject.verdict) return [];
  const rows = data.subjects.map(({ name = "", verdict, failure }, at) => {
    const click = () => showBenchmark(name).then(() => byId(`benchmark-${at}`).focus());
    return element("tr", { class: name === shown.subject.name && "chosen" },
      buttonCell({ id: `benchmark-${at}`, click }, name),
      textCell(verdict, failure ? "more" : verdict === "improved" ? "less" : "faint"));
  });
  const failures = data.subjects.filter(({ failure }) => failure).length;
  return [table([["benchmark", "name"], ["verdict", ""]], rows), remark(`${failures} of ${rows.length} failed.`)];
}

/** @param {Comparison} comparison */
function totalsTable({ total, limits }) {
  const usual = ["cycles", "instructions", eventName(), ...limits.map(({ event }) => event)];
  const rows = Object.keys(total.change).filter((name) => total.change[name] || usual.includes(name)).map((name) => {
    const own = limits.filter(({ event }) => event === name);
    const exceeded = own.some((limit) => limit.exceeded);
    return tableRow(nameCell(name), ...changeCells(total.old?.[name] || 0, total.new?.[name] || 0),
      textCell(own.map(({ limit }) => limit).join(", ") + (exceeded ? " exceeded" : ""), exceeded ? "more" : "faint"));
  });
  return table([["event", "name"], ...numberHeadings("old", "new", "change", "by"), ["limit", ""]], rows, "Totals");
}

/** @param {Comparison} comparison @param {"functions" | "lines" | "regions"} kind */
function movedTable(comparison, kind) {
  const event = eventName();
  const moved = comparison[kind].filter(({ change }) => change[event])
    .sort((a, b) => Math.abs(b.change[event]) - Math.abs(a.change[event]));
  const rows = moved.map((row) => {
    const fn = shown.functions.find(({ key }) => key === (row.function ?? row.name) && !key.endsWith("[unnamed]"));
    const text = row.name + (row.unsure ? " (may be another line)" : "");
    const click = () => fn && showFunction(fn);
    const name = !fn || kind === "regions" ? nameCell(text)
      : kind === "functions" ? functionCell(fn) : buttonCell({ tabindex: -1, click }, text);
    return tableRow(name, ...changeCells(row.old?.[event] || 0, row.new?.[event] || 0), textCell(row.cause, "faint"));
  });
  const isKept = !comparison[kind].length || event in comparison[kind][0].change;
  return [
    !isKept && remark(`The baseline does not keep the ${event} of ${kind}.`),
    rows.length > 0 && moveWithArrows(table([[kind.slice(0, -1), "name"],
      ...numberHeadings("old", "new", "change", "by"), ["why the cycles moved", ""]], rows, kind), "tbody button"),
    omissionRemark(comparison.omitted[kind], `${shown.old ? "diff" : "check"} --format json`),
  ];
}

function drawComparison() {
  const { subject, comparison, old } = shown;
  const failure = subject.failure && element("p", { class: "warning failure" }, `Failed: ${subject.failure}`);
  if (!comparison) return [failure];
  return [
    failure,
    element("p", {}, `Of ${comparison.selection}`,
      comparison.identical ? ": no event has changed." : `, in ${eventName()}.`),
    ...comparison.remarks.map((text) => warning(text)),
    totalsTable(comparison),
    ...movedTable(comparison, "regions"),
    ...movedTable(comparison, "functions"),
    ...movedTable(comparison, "lines"),
    subject.lack && remark(subject.lack),
    !old && shown.now && remark("A baseline keeps only the larger functions and lines, so the rest of this page is of ",
      "the new run. For both runs in full: ", element("code", {}, "cyclometer diff OLD NEW --format html")),
  ];
}

panels.push(
  { id: "verdicts", title: "Benchmarks", order: 1, watches: [], isOutline: true, draw: drawVerdicts },
  { id: "comparison", title: "What changed", order: 5, watches: ["event"], draw: drawComparison });
