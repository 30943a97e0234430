// The table of functions: sorted by any column, searched, and a page of rows at a time.

/**
 * @typedef {{id: number, calls: number, own: Counts, inclusive: Counts}} FunctionRow
 * @typedef {{title: string, kind: string, key: (row: FunctionRow) => number | string,
 *            cell: (row: FunctionRow) => HTMLElement}} FunctionColumn
 */

const FUNCTIONS_AT_A_TIME = 100;
const functionTable = { search: "", sortedBy: 1, reversed: false, limit: FUNCTIONS_AT_A_TIME };

/** @param {number} id */
function matchesSearch(id) {
  const { name, module } = profile.functions[id];
  return `${name} ${module}`.toLowerCase().includes(functionTable.search.trim().toLowerCase());
}

/** @returns {FunctionRow[]} */
function functionRows() {
  const own = new Map(currentView().own.map(([id, , counts]) => [id, counts]));
  return currentView().inclusive.map(([id, calls, inclusive]) => ({ id, calls, inclusive, own: own.get(id) || [] }));
}

/** @param {FunctionRow} row */
function functionNameCell({ id }) {
  const { name, inlined } = profile.functions[id];
  const click = () => {
    choose({ chosen: id });
    byId("code").scrollIntoView({ block: "nearest" });
  };
  return element("th", { scope: "row", class: "name" },
    element("button", { tabindex: -1, title: name, click }, name),
    inlined && element("span", { class: "tag" }, "inlined"));
}

/** @returns {FunctionColumn[]} */
function functionColumns() {
  /** @param {string} title @param {(row: FunctionRow) => number} key @returns {FunctionColumn} */
  const numbers = (title, key) => ({ title, kind: "number", key, cell: (row) => numberCell(key(row)) });
  /** @param {string} title @param {(row: FunctionRow) => number} key @returns {FunctionColumn} */
  const shares = (title, key) => ({ title, kind: "number", key, cell: (row) => shareCell(key(row)) });
  /** @param {FunctionRow} row */
  const moduleOf = ({ id }) => profile.functions[id].module;

  /** @type {FunctionColumn} */
  const causes = {
    title: "cycles by cause",
    kind: "",
    key: ({ own }) => causeName(mainCause(own)),
    cell: ({ own }) => element("td", {}, causeBar(own)),
  };
  const others = ["cycles", "instructions", "mispredicts", "l2_misses"].map(eventNamed)
    .filter((event) => event !== state.event && (event !== CYCLES || profile.run.timed)).slice(0, 3);
  return [
    { title: "function", kind: "name", key: ({ id }) => profile.functions[id].name, cell: functionNameCell },
    numbers(profile.events[state.event].name, ({ own }) => amount(own)),
    shares("self", ({ own }) => share(own)),
    shares("inclusive", ({ inclusive }) => share(inclusive)),
    numbers("calls", ({ calls }) => calls),
    ...others.map((event) => numbers(profile.events[event].name, ({ own }) => amount(own, event))),
    ...(profile.run.timed ? [causes] : []),
    { title: "module", kind: "", key: moduleOf, cell: (row) => element("td", { class: "faint" }, moduleOf(row)) },
  ];
}

/**
 * Numbers run from the largest, and text from A.
 * @param {number | string} a
 * @param {number | string} b
 */
function compareKeys(a, b) {
  if (typeof a === "number" && typeof b === "number") return b - a;
  return Number(a > b) - Number(a < b);
}

/** @param {HTMLTableElement} table */
function fillFunctionTable(table) {
  const columns = functionColumns();
  const { sortedBy, reversed, limit } = functionTable;
  const { key, kind } = columns[sortedBy];
  const rows = functionRows().filter(({ id }) => matchesSearch(id));
  rows.sort((a, b) => compareKeys(key(a), key(b)) * (reversed ? -1 : 1));

  [...table.rows[0].cells].forEach((cell, column) => {
    if (column !== sortedBy) cell.removeAttribute("aria-sort");
    else cell.setAttribute("aria-sort", (kind === "number") === reversed ? "ascending" : "descending");
  });

  const showMore = () => {
    functionTable.limit += FUNCTIONS_AT_A_TIME;
    fillFunctionTable(table);
    table.tBodies[0].getElementsByTagName("button")[limit].focus();
  };
  const ending = rows.length > limit
    ? element("button", { click: showMore }, `Show more of the other ${grouped(rows.length - limit)}`)
    : !rows.length && "No function matches.";
  fill(table.tBodies[0], [
    ...rows.slice(0, limit).map((row) =>
      element("tr", { "data-function": row.id }, ...columns.map(({ cell }) => cell(row)))),
    ending && element("tr", {}, element("td", { colspan: columns.length, class: "faint" }, ending)),
  ]);
  if (rows.length) table.tBodies[0].getElementsByTagName("button")[0].tabIndex = 0;
  markChosenFunction();
}

function drawFunctions() {
  const table = element("table");
  const titles = functionColumns().map(({ title, kind }, column) => {
    const click = () => {
      functionTable.reversed = functionTable.sortedBy === column && !functionTable.reversed;
      functionTable.sortedBy = column;
      fillFunctionTable(table);
    };
    return element("th", { class: kind }, element("button", { click }, title));
  });
  table.append(element("thead", {}, element("tr", {}, ...titles)), moveWithArrows(element("tbody"), "button"));
  fillFunctionTable(table);

  const search = element("input", {
    id: "search",
    type: "search",
    placeholder: "Search (press /)",
    "aria-label": "Search functions and modules",
    value: functionTable.search,
    input: () => {
      Object.assign(functionTable, { search: search.value, limit: FUNCTIONS_AT_A_TIME });
      fillFunctionTable(table);
      markMatchingFrames();
    },
  });
  return [search, element("div", { class: "scroller" }, table)];
}

panels.push({ id: "functions", title: "Functions", order: 30, watches: ["view", "event"], draw: drawFunctions });
