// The page's data and state, and what every panel uses. The scripts are joined in the order of their
// names, so this one comes first. Users' text reaches the page only as text nodes and attributes.

/**
 * @typedef {number[]} Counts by event number, with time in slots; zeros at the end are left out
 * @typedef {[id: number, calls: number, counts: Counts]} FunctionCost
 * @typedef {[parent: ?number, id: number, calls: number, inclusive: Counts]} FrameRow
 * @typedef {[address: string, text: string, scope: number, file: ?number, line: number,
 *            counts: Counts, calls: FunctionCost[]]} InstructionRow
 * @typedef {[head: number, tail: number, lane: number]} Loop
 * @typedef {{host: number, code: InstructionRow[], loops: Loop[]}} Listing
 *
 * @typedef {object} View the whole run, or one region
 * @property {?string} region
 * @property {{name: string, text: string}[]} warnings
 * @property {Counts} total
 * @property {FunctionCost[]} own
 * @property {FunctionCost[]} inclusive
 * @property {FrameRow[]} frames
 * @property {Listing[]} listings
 * @property {Record<string, any>} panels
 *
 * @typedef {object} Profile
 * @property {{command: string, cpu: string, accuracy: string, version: string, ending: string,
 *             complete: boolean, timed: boolean, width: number, frequency: number}} run
 * @property {{name: string, meaning: string, isTime: boolean, isCause: boolean}[]} events
 * @property {number[]} offered the events to choose from
 * @property {{name: string, brief: string, module: string, inlined: boolean}[]} functions
 * @property {[id: number, parent: ?number][]} scopes
 * @property {{name: string, state?: string, lines: Record<number, string>}[]} files
 * @property {{name: string, visits: number, total: Counts, least: Counts, most: Counts}[]} regions
 * @property {View[]} views
 *
 * @typedef {{view: number, event: number, chosen: ?number}} State `chosen` is a function
 *
 * @typedef {object} Panel
 * @property {string} id
 * @property {string} title
 * @property {number} order its place on the page
 * @property {(keyof State)[]} watches it is drawn again when one of these changes
 * @property {() => Child[]} draw its content; with none, the panel is hidden
 * @property {(section: HTMLElement) => void} [shown] runs once the content is on the page
 *
 * @typedef {Node | string | false | null | undefined} Child
 */

/** @type {Profile} */
const profile = JSON.parse(byId("data").textContent || "");

/** @type {State} */
const state = { view: 0, event: profile.offered[0], chosen: null };

/** @type {Panel[]} */
const panels = [];

const CYCLES = eventNamed("cycles");
const CAUSES = profile.events.flatMap((event, number) => (event.isCause ? [number] : []));
const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Makes an element. An attribute whose value is a function is a listener; a false one is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | ((event: any) => void)>} attributes
 * @param {Child[]} children
 */
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, String(value));
  }
  fill(node, children);
  return node;
}

/** @param {Element} node @param {Child[]} children */
function fill(node, children) {
  node.replaceChildren();
  for (const child of children) if (child) node.append(child);
}

function currentView() {
  return profile.views[state.view];
}

/** @param {string} name */
function eventNamed(name) {
  return profile.events.findIndex((event) => event.name === name);
}

/**
 * In cycles or counts.
 * @param {Counts} counts
 */
function amount(counts, event = state.event) {
  return (counts[event] || 0) / (profile.events[event].isTime ? profile.run.width : 1);
}

/**
 * Of the current view's total.
 * @param {Counts} counts
 */
function share(counts, event = state.event) {
  return ratio(amount(counts, event), amount(currentView().total, event));
}

/** @param {number} part @param {number} whole */
function ratio(part, whole) {
  return whole ? part / whole : 0;
}

/** @param {Counts[]} parts */
function sumCounts(parts) {
  return profile.events.map((_, event) => parts.reduce((sum, counts) => sum + (counts[event] || 0), 0));
}

/** @param {number} number */
function grouped(number) {
  return number > 0 && number < 0.5 ? "<1" : GROUPED.format(number);
}

/** @param {number} fraction */
function percent(fraction) {
  return fraction > 0 && fraction < 0.0005 ? "<0.1%" : `${(100 * fraction).toFixed(1)}%`;
}

/** @param {number} cause */
function causeName(cause) {
  return profile.events[cause].name.replace("stall_", "");
}

/** @param {Counts} counts */
function mainCause(counts) {
  return CAUSES.reduce((best, cause) => (amount(counts, cause) > amount(counts, best) ? cause : best));
}

/**
 * A bar of the cycles in `counts`, split by cause.
 * @param {Counts} counts
 */
function causeBar(counts) {
  const parts = CAUSES.filter((cause) => counts[cause]).map((cause) => {
    const fraction = ratio(counts[cause], counts[CYCLES]);
    const title = `${causeName(cause)} ${percent(fraction)}`;
    return element("span", { "data-cause": causeName(cause), style: `flex: ${100 * fraction}`, title });
  });
  const label = parts.map((part) => part.title).join(", ");
  return element("div", { class: "causes", role: "img", "aria-label": label }, ...parts);
}

/**
 * A table's cell.
 * @param {number} number
 */
function numberCell(number) {
  return element("td", { class: number ? "number" : "number faint" }, number ? grouped(number) : "·");
}

/**
 * A table's cell, with a bar behind it.
 * @param {number} fraction
 */
function shareCell(fraction) {
  return element("td", { class: "number share", style: `--share: ${fraction}` }, percent(fraction));
}

/**
 * Lets Tab stop at just one of the `items` in a container, and the arrow keys move among them.
 * @param {HTMLElement} container
 * @param {string} items a selector
 */
function moveWithArrows(container, items) {
  const all = () => /** @type {HTMLElement[]} */ ([...container.querySelectorAll(items)]);
  container.addEventListener("keydown", (event) => {
    const list = all();
    const at = list.indexOf(/** @type {HTMLElement} */ (event.target));
    /** @type {Record<string, number>} */
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: list.length - 1 };
    const next = at >= 0 && list[moves[event.key]];
    if (!next) return;
    event.preventDefault();
    takeTabStop(container, next);
    next.focus();
  });
  return container;
}

/** @param {HTMLElement} container @param {HTMLElement} item */
function takeTabStop(container, item) {
  container.querySelectorAll("[tabindex='0']").forEach((old) => old.setAttribute("tabindex", "-1"));
  item.tabIndex = 0;
}
