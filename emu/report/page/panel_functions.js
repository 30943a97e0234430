// The table of functions: sorted by any column, searched, and a page of rows at a time.

/**
 * @typedef {{id: string, title: string, kind: string, key: (fn: Fn) => number | string,
 *            cell: (fn: Fn) => HTMLElement}} FunctionColumn
 */

const FUNCTIONS_AT_A_TIME = 100;
const functionTable = { filledFor: "", limit: FUNCTIONS_AT_A_TIME };

/**
 * @param {string} id @param {string} title @param {(fn: Fn) => number} key
 * @param {(value: number) => HTMLElement} cell
 * @returns {FunctionColumn}
 */
function numberColumn(id, title, key, cell = numberCell) {
  return { id, title, kind: "number", key, cell: (fn) => cell(key(fn)) };
}

/** @param {Side} now @returns {FunctionColumn[]} */
function costColumns(now) {
  const { timed } = now.profile.run;
  const others = ["cycles", "instructions", "mispredicts", shown.now?.profile.run.hasL2 ? "l2_misses" : "l1i_misses"]
    .filter((name) => name !== eventName() &&
    offeredEvents().includes(name)).slice(0, 3);
  /** @type {FunctionColumn} */
  const causes = {
    id: "cause",
    title: "cycles by cause",
    kind: "",
    key: (fn) => causeName(mainCause(now.own.get(fn) || [])),
    cell: (fn) => textCell(causeBar(now.own.get(fn) || [])),
  };
  return [
    numberColumn("self", "self", (fn) => amount(now.own.get(fn))),
    numberColumn("share", `of the ${wholeName()}`, (fn) => now.share(now.own.get(fn)), shareCell),
    numberColumn("inlined", "with inlined", (fn) => amount(now.withInlined.get(fn))),
    numberColumn("inclusive", "with callees", (fn) => amount(now.inclusive.get(fn))),
    numberColumn("inclusive-share", `of the ${wholeName()}`, (fn) => now.share(now.inclusive.get(fn)), shareCell),
    numberColumn("calls", "calls", (fn) => now.calls.get(fn) || 0),
    ...others.map((name) => numberColumn(name, name, (fn) => amount(now.own.get(fn), eventNamed(name)))),
    ...(timed ? [causes] : []),
  ];
}

/** @param {Side} old @param {Side} now @returns {FunctionColumn[]} */
function changeColumns(old, now) {
  /** @type {(id: string, title: string, value: (side: Side, fn: Fn) => number) => FunctionColumn} */
  const change = (id, title, value) => ({
    ...numberColumn(id, title, (fn) => Math.abs(value(now, fn) - value(old, fn))),
    cell: (fn) => changeCell(value(now, fn) - value(old, fn)),
  });
  return [
    change("change", "change in self", (side, fn) => amount(side.own.get(fn))),
    numberColumn("old", "old self", (fn) => amount(old.own.get(fn))),
    numberColumn("self", "new self", (fn) => amount(now.own.get(fn))),
    change("inclusive-change", "change with callees", (side, fn) => amount(side.inclusive.get(fn))),
    numberColumn("inclusive", "new with callees", (fn) => amount(now.inclusive.get(fn))),
    numberColumn("old-calls", "old calls", (fn) => old.calls.get(fn) || 0),
    numberColumn("calls", "new calls", (fn) => now.calls.get(fn) || 0),
  ];
}

/** @returns {FunctionColumn[]} */
function functionColumns() {
  const now = /** @type {Side} */ (shown.now);
  return [
    { id: "name", title: "function", kind: "name", key: ({ brief }) => brief, cell: (fn) => functionCell(fn) },
    ...(shown.old ? changeColumns(shown.old, now) : costColumns(now)),
    { id: "module", title: "module", kind: "", key: (fn) => fn.module, cell: (fn) => textCell(fn.module, "faint") },
  ];
}

/** The column of the state's sort. That of another event becomes `self` when that event is chosen. */
function sortedColumn() {
  const columns = functionColumns();
  return columns.find(({ id }) => id === state.sort.replace(/^-/, "")) || columns[1];
}

/** Numbers run from the largest, and text from A. */
function foundFunctions() {
  const { key } = sortedColumn();
  const direction = state.sort.startsWith("-") ? -1 : 1;
  return shown.functions
    .filter((fn) => (shown.now?.inclusive.has(fn) || shown.old?.inclusive.has(fn)) && matchesSearch(fn))
    .map((fn) => ({ fn, value: key(fn) }))
    .sort(({ value: a }, { value: b }) => (typeof a === "number" ? +b - a : Number(a > b) - Number(a < b)) * direction)
    .map(({ fn }) => fn);
}

function fillFunctionTable() {
  const [columns, sorted, found, { limit }] = [functionColumns(), sortedColumn(), foundFunctions(), functionTable];
  const body = findAll("#functions tbody")[0];
  const order = (sorted.kind === "number") === state.sort.startsWith("-") ? "ascending" : "descending";
  findAll("#functions thead th").forEach((cell, at) => {
    if (columns[at].id === sorted.id) cell.setAttribute("aria-sort", order);
    else cell.removeAttribute("aria-sort");
  });
  const showMore = () => {
    functionTable.limit += FUNCTIONS_AT_A_TIME;
    fillFunctionTable();
    markChosenFunction();
    takeTabStop(body, findAll("button", body)[limit]);
    findAll("button", body)[limit].focus();
  };
  const ending = found.length > limit
    ? element("button", { tabindex: -1, click: showMore }, `Show more of the other ${grouped(found.length - limit)}`)
    : !found.length && "No function matches.";
  fill(body, [
    ...found.slice(0, limit)
      .map((fn) => element("tr", { "data-function": fn.index }, ...columns.map(({ cell }) => cell(fn)))),
    ending && tableRow(element("td", { colspan: columns.length, class: "faint" }, ending)),
  ]);
  takeTabStop(body, findAll("button", body)[0]);
}

function settleFunctions() {
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  if (document.activeElement !== search) search.value = state.search;
  if (functionTable.filledFor === `${state.sort}\n${state.search}`) return;
  Object.assign(functionTable, { filledFor: `${state.sort}\n${state.search}`, limit: FUNCTIONS_AT_A_TIME });
  fillFunctionTable();
}

function drawFunctions() {
  if (!shown.now) return [];
  functionTable.filledFor = "";
  const titles = functionColumns().map(({ id, title, kind }) => {
    const click = () => choose({ sort: sortedColumn().id === id && !state.sort.startsWith("-") ? `-${id}` : id });
    return element("th", { class: kind, scope: "col" }, element("button", { "data-column": id, click }, title));
  });
  /** @type {HTMLInputElement} */
  const search = element("input", {
    id: "search",
    type: "search",
    placeholder: "Search (press /)",
    "aria-label": "Search functions and modules. Enter shows the first",
    input: () => choose({ search: search.value }),
    keydown: (event) => event.key === "Enter" && foundFunctions().length && showFunction(foundFunctions()[0]),
  });
  return [
    search,
    element("div", { class: "scroller" }, element("table", {},
      element("thead", {}, tableRow(...titles)), moveWithArrows(element("tbody"), "button"))),
    remark(`In ${eventName()}. ‘Self’ is a function's own code, without what is inlined into it.`),
  ];
}

panels.push({
  id: "functions",
  title: "Functions",
  order: 30,
  watches: ["event"],
  draw: drawFunctions,
  settle: settleFunctions,
});
