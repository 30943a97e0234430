// What a run with --explain knows of data: its objects, and their fields.

/**
 * @typedef {{name: string, size: number, sets: number}} CacheLevel
 * @typedef {{name: string, bytes: number, fetched: number, lineUse: number, evictor: ?string,
 *            counts: Counts}} DataObject
 * @typedef {[period: number, band: number, misses: number, conflicts: number]} PressureCell
 *
 * @typedef {object} Caches
 * @property {CacheLevel[]} levels
 * @property {number} accesses
 * @property {number} workingSet in bytes
 * @property {[size: number, misses: number][]} curve up to the size from which it is flat
 * @property {DataObject[]} objects
 * @property {number} omittedObjects
 * @property {PressureCell[][]} pressure for L1D and L2, in the view of the whole run only
 */

const MISS_CLASSES = ["cold", "capacity", "conflict"];

/** @param {Counts} counts @param {string} level */
function classesCell(counts, level) {
  return textCell(splitBar(MISS_CLASSES.map((name) => [`${name} miss`, sumOfEvents(counts, `${level}_${name}`)])));
}

/** @param {Side} side @param {DataObject} object */
function dataRow(side, { name, bytes, fetched, lineUse, evictor, counts: slots }) {
  const counts = side.real(slots);
  return tableRow(
    nameCell(name),
    textCell(bytes ? sizeText(bytes) : "", "number"),
    numberCell(sumOfEvents(counts, "loads", "stores")),
    side.profile.run.timed && numberCell(sumOfEvents(counts, "stall_memory")),
    numberCell(fetched / side.profile.run.divisor),
    fetched ? shareCell(lineUse) : textCell(""),
    numberCell(sumOfEvents(counts, "l1d_read_misses", "l1d_write_misses")),
    classesCell(counts, "l1d"),
    numberCell(sumOfEvents(counts, "l2_misses")),
    classesCell(counts, "l2"),
    textCell(evictor === name ? "itself" : evictor, "faint"));
}

function drawData() {
  const { now } = shown;
  const caches = now?.costs.caches;
  if (!now || !caches?.objects.length) return [];
  return [
    table([
      ["data", "name"], ...numberHeadings("size", "accesses"), now.profile.run.timed && ["cycles waiting", "number"],
      ...numberHeadings("lines fetched", "line use", "L1D misses"), ["by class", ""],
      ["L2 misses", "number"], ["by class", ""], ["evicted from L1D most by", ""],
    ], caches.objects.map((object) => dataRow(now, object))),
    legend(...MISS_CLASSES.map((name) => /** @type {[string, string]} */ ([`${name} miss`, name]))),
    omissionRemark(caches.omittedObjects, "report --by data --threshold 0"),
  ];
}

/** @param {Side} side @param {Row} field */
function fieldRow(side, { name, data: object = "", counts: slots, late }) {
  const [counts, { timed, divisor }] = [side.real(slots), side.profile.run];
  return tableRow(
    nameCell(name),
    element("td", { class: "name faint", title: object }, object),
    ...[["loads"], ["stores"], ["l1d_read_misses", "l1d_write_misses"], ["l2_misses"]]
      .map((events) => numberCell(sumOfEvents(counts, ...events))),
    timed && numberCell(sumOfEvents(counts, "stall_memory")),
    timed && numberCell(late / divisor));
}

function drawFields() {
  const { now } = shown;
  const fields = now?.costs.by.field;
  if (!now || !fields?.rows.length) return [];
  const waits = now.profile.run.timed ? ["cycles waiting", "late prefetches"] : [];
  const numbers = numberHeadings("loads", "stores", "L1D misses", "L2 misses", ...waits);
  return [
    table([["field", "name"], ["data", "name"], ...numbers], fields.rows.map((field) => fieldRow(now, field))),
    omissionRemark(fields.omitted, "report --by field --threshold 0"),
  ];
}

panels.push(
  { id: "objects", title: "Data", order: 60, watches: [], draw: drawData },
  { id: "fields", title: "Fields", order: 61, watches: [], draw: drawFields });
