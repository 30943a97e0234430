// Figures as text, and as the cells of tables.

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} number */
function grouped(number) {
  return number > 0 && number < 0.5 ? "<1" : GROUPED.format(number);
}

/** @param {number} number @param {string} noun */
function counted(number, noun, plural = `${noun}s`) {
  return `${grouped(number)} ${number === 1 ? noun : plural}`;
}

/** @param {number} fraction */
function percent(fraction) {
  return fraction > 0 && fraction < 0.0005 ? "<0.1%" : `${(100 * fraction).toFixed(1)}%`;
}

/** @param {number} change @param {(size: number) => string} text */
function signed(change, text = grouped) {
  return Math.abs(change) < 1e-9 ? "0" : `${change > 0 ? "+" : "−"}${text(Math.abs(change))}`;
}

/** @param {number} bytes */
function sizeText(bytes) {
  const units = ["B", "K", "M", "G"];
  for (; bytes >= 1024 && units.length > 1; units.shift()) bytes /= 1024;
  return `${Number(bytes.toPrecision(4))}${units[0]}`;
}

function eventName() {
  return data.events[shown.event].name;
}

/** What the view's shares are of. */
function wholeName() {
  return shown.now?.view.region ? "region" : "run";
}

/** @param {number} cause */
function causeName(cause) {
  return data.events[cause].name.replace("stall_", "");
}

/** @param {Counts} counts */
function mainCause(counts) {
  return CAUSES.reduce((best, cause) => (amount(counts, cause) > amount(counts, best) ? cause : best));
}

/** @param {[name: string, size: number][]} parts each coloured by its name */
function splitBar(parts) {
  const total = parts.reduce((sum, [, size]) => sum + size, 0);
  const spans = parts.filter(([, size]) => size).map(([name, size]) => element("span",
    { "data-colour": name, style: `flex: ${100 * size / total}`, title: `${name} ${percent(size / total)}` }));
  const label = spans.map((span) => span.title).join(", ");
  return element("div", { class: "split", role: "img", "aria-label": label }, ...spans);
}

/** @param {Counts} counts */
function causeBar(counts) {
  return splitBar(CAUSES.map((cause) => [causeName(cause), amount(counts, cause)]));
}

/** @param {[colour: string, ...text: Child[]][]} keys */
function legend(...keys) {
  return element("ul", { class: "legend" }, ...keys.map(([colour, ...text]) =>
    element("li", {}, element("span", { class: "swatch", "data-colour": colour }), ...text)));
}

/** @param {[name: string, figure: string, note: string][]} items */
function tiles(items) {
  return element("dl", { class: "tiles" }, ...items.map(([name, figure, note]) => element("div", {},
    element("dt", {}, name), element("dd", { class: "figure" }, figure), element("dd", { class: "faint" }, note))));
}

/** @param {Child} text */
function textCell(text, kind = "") {
  return element("td", { class: kind || false }, text);
}

/** @param {string} name */
function nameCell(name) {
  return element("th", { scope: "row", class: "name", title: name }, name);
}

/** @param {Attributes} attributes @param {string} name */
function buttonCell(attributes, name) {
  return element("th", { scope: "row", class: "name" }, element("button", attributes, name));
}

/** @param {number} number */
function numberCell(number) {
  return number ? textCell(grouped(number), "number") : textCell("·", "number faint");
}

/** @param {number} fraction */
function shareCell(fraction) {
  return element("td", { class: "number share", style: `--share: ${fraction}` }, percent(fraction));
}

/** @param {number} change @param {(size: number) => string} [text] */
function changeCell(change, text) {
  const kind = signed(change) === "0" ? "faint" : change > 0 ? "more" : "less";
  return textCell(signed(change, text), `number ${kind}`);
}

/** @param {number} old @param {number} now */
function changeCells(old, now) {
  return [numberCell(old), numberCell(now), changeCell(now - old),
    old ? changeCell(now / old - 1, percent) : textCell(now ? "new" : "", "number more")];
}

/** @param {number} count @param {string} command */
function omissionRemark(count, command) {
  return count > 0 && remark(`${counted(count, "smaller row")} left out of the page. To see all: `,
    element("code", {}, `cyclometer ${command}`));
}
