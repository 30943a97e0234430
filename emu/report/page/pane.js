// A pane of code. Its cold stretches fold, and a row points out its partners in the other pane.

/**
 * @typedef {object} PaneItem
 * @property {number} warmth its largest share of what matters; past COLD_SHARE it is never folded away
 * @property {number[]} figures that a fold adds up, one for each of the first columns; NaN for a share
 * @property {() => HTMLElement} draw
 */

const LONG_LISTING = 200; // In one with more rows, cold stretches fold.
const COLD_SHARE = 0.002;
const WARM_MARGIN = 6;

/** @param {PaneItem[]} items */
function foldedRow(items) {
  const click = () => {
    const [pane, rows] = [/** @type {HTMLElement} */ (row.closest(".pane")), items.map(({ draw }) => draw())];
    const hadFocus = row.contains(document.activeElement);
    for (const opened of rows) row.before(opened);
    row.remove();
    takeTabStop(pane, rows[0]);
    if (hadFocus) rows[0].focus({ preventScroll: true });
  };
  const sums = items[0].figures.map((_, column) => items.reduce((sum, { figures }) => sum + figures[column], 0));
  /** @type {HTMLElement} */
  const row = element("tr", { class: "fold", tabindex: -1 },
    ...sums.map((sum) => (isNaN(sum) ? textCell("") : numberCell(sum))),
    element("td", { colspan: 9 },
      element("button", { tabindex: -1, click }, `⋯ show ${grouped(items.length)} colder rows`)));
  return row;
}

/**
 * @param {[caption: string, items: PaneItem[]][]} parts
 */
function foldedRows(parts) {
  const isShort = parts.reduce((sum, [, items]) => sum + items.length, 0) <= LONG_LISTING;
  return parts.flatMap(([caption, items]) => {
    const isShown = items.map(() => isShort);
    items.forEach(({ warmth }, at) => {
      if (warmth > COLD_SHARE) isShown.fill(true, Math.max(0, at - WARM_MARGIN), at + WARM_MARGIN + 1);
    });
    /** @type {HTMLElement[]} */
    const rows = [element("tr", { class: "caption" }, element("td", { colspan: 9 }, caption))];
    for (let at = 0; at < items.length;) {
      const next = isShown.indexOf(true, at);
      const end = next < 0 ? items.length : next;
      const folds = end - at > WARM_MARGIN;
      rows.push(folds ? foldedRow(items.slice(at, end)) : items[at].draw());
      at = folds ? end : at + 1;
    }
    return rows;
  });
}

/**
 * @param {string} label @param {([string, string] | false)[]} headings
 * @param {[caption: string, items: PaneItem[]][]} parts
 */
function codePane(label, headings, parts) {
  const pane = table(headings, foldedRows(parts), label);
  pane.classList.add("pane");
  pane.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLTableRowElement)) return;
    event.preventDefault();
    event.target.querySelector("button")?.click();
  });
  pane.addEventListener("focusin", ({ target }) => target instanceof HTMLTableRowElement && takeTabStop(pane, target));
  return moveWithArrows(pane, "tr[tabindex]");
}

/** @param {HTMLElement} pane @param {HTMLElement | undefined} row */
function scrollPaneTo(pane, row) {
  if (row) pane.scrollTop = row.offsetTop - pane.clientHeight / 2;
}

/** @param {Event} event */
function pointOutPartners({ target, type }) {
  const row = /** @type {?HTMLElement} */ (/** @type {HTMLElement} */ (target).closest("[data-place]"));
  if (!row) return;
  for (const other of findAll("#code [data-place]"))
    other.classList.toggle("partner", other.dataset.place === row.dataset.place);
  for (const pane of type === "focusin" ? findAll("#code .pane") : [])
    if (!pane.contains(row)) scrollPaneTo(pane, findAll(".partner", pane)[0]);
}

/** @param {Child[]} panes */
function partnerPanes(...panes) {
  return element("div", { class: "pair", mouseover: pointOutPartners, focusin: pointOutPartners }, ...panes);
}

function showHottestRows() {
  for (const pane of findAll("#code .pane:not([data-settled])")) {
    const row = findAll(".hottest", pane)[0] || findAll("tr[tabindex]", pane)[0];
    pane.dataset.settled = "";
    takeTabStop(pane, row);
    scrollPaneTo(pane, row);
  }
}

/** @param {{file: ?SourceFile, line: number}} where */
function placeOf({ file, line }) {
  return file ? `${file.name}:${line}` : false;
}
