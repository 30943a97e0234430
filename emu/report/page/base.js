// Making elements, and moving among them by keyboard. The scripts are joined in the order of their names, and share
// one scope. Users' text reaches the page only as text nodes and attributes.

/**
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | ((event: any) => void)>} Attributes
 *
 * @typedef {object} Panel
 * @property {string} id
 * @property {string} title
 * @property {number} order its place on the page
 * @property {(keyof State | "width")[]} watches besides a change of view, what it is drawn again for
 * @property {boolean} [isOutline] it needs no pack, and so is drawn at once
 * @property {() => Child[] | Promise<Child[]>} draw its content; with none, the panel is hidden
 * @property {() => void} [settle] runs once its content is on the page, and after every change of state
 */

/** @type {Panel[]} */
const panels = [];

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} selector @param {ParentNode} within */
function findAll(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/** @param {Element} node @param {Child[]} children */
function fill(node, children) {
  node.replaceChildren();
  for (const child of children) if (child) node.append(child);
}

/**
 * An attribute whose value is a function is a listener; a false one is left out.
 * @template {Element} Made
 * @param {Made} node @param {Attributes} attributes @param {Child[]} children
 */
function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, String(value));
  }
  fill(node, children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
function element(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/** @param {Child[]} children */
function remark(...children) {
  return element("p", { class: "remark" }, ...children);
}

/** @param {Child[]} children */
function warning(...children) {
  return element("p", { class: "warning" }, ...children);
}

/**
 * A table that scrolls under its headings. A heading is its title, and the class of its column.
 * @param {([string, string] | false)[]} headings @param {Child[]} rows
 */
function table(headings, rows, label = "") {
  const cells = headings.map((heading) => heading && element("th", { class: heading[1], scope: "col" }, heading[0]));
  return element("div", { class: "scroller", role: "group", "aria-label": label || false },
    element("table", {},
      element("thead", {}, element("tr", {}, ...cells)),
      furnish(element("tbody"), {}, rows)));
}

/** @param {Child[]} cells */
function tableRow(...cells) {
  return element("tr", {}, ...cells);
}

/**
 * Side by side, where there is room.
 * @param {Child[]} parts
 */
function pair(...parts) {
  return element("div", { class: "pair" }, ...parts);
}

/** @param {(string | false | number | undefined)[]} names */
function classes(...names) {
  return names.filter(Boolean).join(" ");
}

/** @param {string[]} titles @returns {[string, string][]} */
function numberHeadings(...titles) {
  return titles.map((title) => [title, "number"]);
}

/**
 * Lets Tab stop at just one of the `items` in a container, and the arrow keys move among them.
 * @param {HTMLElement} container
 * @param {string} items a selector
 */
function moveWithArrows(container, items) {
  container.addEventListener("keydown", (event) => {
    const list = findAll(items, container);
    const at = list.indexOf(/** @type {HTMLElement} */ (event.target));
    /** @type {Record<string, number>} */
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: list.length - 1 };
    const next = at >= 0 && list[moves[event.key]];
    if (!next) return;
    event.preventDefault();
    takeTabStop(container, next);
    next.focus();
  });
  takeTabStop(container, findAll(items, container)[0]);
  return container;
}

/**
 * The buttons inside the item come after it.
 * @param {HTMLElement} container @param {HTMLElement | undefined} item
 */
function takeTabStop(container, item) {
  for (const old of findAll("[tabindex='0']", container)) old.tabIndex = -1;
  for (const stop of item ? [item, ...findAll("button", item)] : []) stop.tabIndex = 0;
}
