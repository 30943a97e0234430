// What a run with --explain knows of the caches: the miss-ratio curve, and the pressure on each set.

const SMALLEST_CHARTED = 1024;
const PRESSURE_BANDS = 64;
const LABEL_ROOM = 44; // in pixels

/** @param {Caches} caches */
function curveChart({ levels, accesses, curve }) {
  const [flatFrom, firstUses] = curve[curve.length - 1];
  const largest = 2 * Math.max(flatFrom, ...levels.map(({ size }) => size));
  const points = [[SMALLEST_CHARTED, firstUses], [largest, firstUses]];
  if (flatFrom >= SMALLEST_CHARTED) points.splice(0, 1, ...curve.filter(([size]) => size >= SMALLEST_CHARTED));
  const most = points[0][1];
  const chart = new Chart("The miss ratio for each size of cache");
  /** @param {number} size */
  const x = (size) => chart.x(Math.log(size / SMALLEST_CHARTED) / Math.log(largest / SMALLEST_CHARTED));
  /** @param {number} misses */
  const y = (misses) => chart.y(ratio(misses, most));

  chart.grid((level) => percent(ratio(level * most, accesses)));
  const isWide = x(4 * SMALLEST_CHARTED) - chart.x(0) >= LABEL_ROOM;
  for (let size = SMALLEST_CHARTED; size <= largest; size *= isWide ? 4 : 32)
    chart.label(x(size), chart.y(0) + 17, "middle", sizeText(size));
  for (const { name, size } of levels.filter((level) => level.size >= SMALLEST_CHARTED)) {
    chart.add("path", { class: "level", d: `M${x(size)} ${chart.y(0)}V${chart.y(1)}` });
    chart.label(x(size), chart.y(1) - 7, "middle", name.toUpperCase() + (isWide ? ` ${sizeText(size)}` : ""));
  }
  chart.add("polyline", { points: points.map(([size, misses]) => `${x(size)},${y(misses)}`).join(" ") });
  for (const [size, misses] of points)
    chart.add("circle", { cx: x(size), cy: y(misses), r: 5 },
      `${sizeText(size)}: ${grouped(misses)} misses, ${percent(ratio(misses, accesses))}`);
  return chart.node;
}

function drawCurve() {
  const caches = shown.now?.costs.caches;
  if (!caches?.curve.length) return [];
  return [
    curveChart(caches),
    remark(`The share of ${grouped(caches.accesses)} accesses that would miss in a fully associative LRU cache `,
      `of each size, with no prefetching. The working set is ${sizeText(caches.workingSet)}.`),
  ];
}

/** @param {CacheLevel} level @param {PressureCell[]} cells @param {number} periods */
function pressureChart({ name, sets }, cells, periods) {
  const bandSets = Math.ceil(sets / PRESSURE_BANDS);
  const bands = Math.ceil(sets / bandSets);
  const most = Math.max(...cells.map(([, , misses]) => misses));
  const chart = new Chart(`${name} misses by set and time`);
  for (const [period, band, misses, conflicts] of cells) {
    const first = band * bandSets;
    const place = bandSets > 1 ? `sets ${first} to ${Math.min(sets, first + bandSets) - 1}` : `set ${first}`;
    chart.box([period / periods, band / bands, 1 / periods, 1 / bands], {
      "data-colour": 2 * conflicts > misses ? "conflict miss" : "capacity miss",
      "fill-opacity": (0.08 + 0.92 * Math.sqrt(misses / most)).toFixed(2),
    }, `${place}: ${grouped(misses)} misses, ${grouped(conflicts)} of them conflicts`);
  }
  chart.captions(`${name.toUpperCase()} sets`, "start of the run", "last miss");
  chart.label(chart.x(0) - 6, chart.y(0), "end", "0");
  chart.label(chart.x(0) - 6, chart.y(1) + 9, "end", String(sets - 1));
  return chart.node;
}

function drawPressure() {
  const caches = shown.now?.costs.caches;
  if (!caches?.pressure.length) return [];
  const periods = 1 + Math.max(0, ...caches.pressure.flat().map(([period]) => period));
  return [
    ...caches.pressure.map((cells, level) => pressureChart(caches.levels[level], cells, periods)),
    legend(["conflict miss", "mostly conflict misses"], ["capacity miss", "mostly cold and capacity misses"]),
    remark("Stronger is more. Time is counted in loads and stores."),
  ];
}

panels.push(
  { id: "curve", title: "Miss-ratio curve", order: 62, watches: ["width"], draw: drawCurve },
  { id: "pressure", title: "Set pressure", order: 63, watches: ["width"], draw: drawPressure });
