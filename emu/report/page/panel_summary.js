// The warnings, the totals, the cycles by cause, and the regions.

/** @param {number} cycles @param {number} frequency */
function duration(cycles, frequency) {
  const units = ["s", "ms", "µs", "ns"];
  let time = ratio(cycles, frequency);
  for (; time < 1 && units.length > 1; units.shift()) time *= 1000;
  const rate = frequency < 1e9 ? `${frequency / 1e6} MHz` : `${Number((frequency / 1e9).toFixed(2))} GHz`;
  return `${time.toFixed(time < 100 ? 2 : 0)} ${units[0]} at ${rate}`;
}

/** @param {Side} side */
function totalTiles({ total: counts, view, profile: { run } }) {
  /** @param {string[]} names */
  const total = (...names) => sumOfEvents(counts, ...names);
  const l1dMisses = total("l1d_read_misses", "l1d_write_misses");
  const pace = `${ratio(total("instructions"), total("cycles")).toFixed(2)} a cycle`;
  const elapsed = (view.elapsed || 0) / run.divisor;
  const busy = `${ratio(total("cycles"), elapsed).toFixed(2)} of ${run.cores.length} cores busy`;

  /** @type {([string, number, string] | false)[]} */
  const items = [
    elapsed > 0 && ["elapsed cycles", elapsed, duration(elapsed, run.frequency)],
    run.timed && ["cycles", total("cycles"), elapsed ? busy : duration(total("cycles"), run.frequency)],
    total("wait_cycles") > 0 && ["wait cycles", total("wait_cycles"), duration(total("wait_cycles"), run.frequency)],
    ["instructions", total("instructions"), run.timed ? pace : "untimed, so no cycles"],
    ["mispredicts", total("mispredicts"), `${percent(ratio(total("mispredicts"), total("branches")))} of branches`],
    ["L1D misses", l1dMisses, `${percent(ratio(l1dMisses, total("loads", "stores")))} of loads and stores`],
    run.hasL2 ? ["L2 misses", total("l2_misses"), `${grouped(total("l3_misses"))} went on to memory`]
      : ["L1I misses", total("l1i_misses"), "fetches that waited"],
    run.cores.length > 1 && ["coherence misses", total("coherence_misses"), "lines from other cores"],
  ];
  return tiles(items.flatMap((item) => (item ? [[item[0], grouped(item[1]), item[2]]] : [])));
}

/** @param {Side} side */
function sideWarnings({ profile: { run }, view }, whose = "") {
  return [
    !run.complete && `The profile is incomplete: ${run.ending}.`,
    ...view.warnings.map(({ name, text }) => `${text} [${name}]`),
  ].map((text) => text && warning(whose, text));
}

/** @param {Side} side */
function sideSummary(side, heading = "") {
  const { total, profile: { run } } = side;
  return element("div", {},
    heading && element("h3", {}, heading, " ", element("code", {}, run.command)),
    ...sideWarnings(side),
    totalTiles(side),
    run.timed && causeBar(total),
    run.timed && legend(...CAUSES.map((cause) => /** @type {[string, ...Child[]]} */ ([
      causeName(cause), `${causeName(cause)} `,
      element("b", {}, percent(ratio(amount(total, cause), amount(total, CYCLES))))]))));
}

function drawSummary() {
  const { now, old, subject } = shown;
  const problems = addressProblems().map((text) => warning(text));
  if (!now) return [...problems, ...(subject.warnings || []).map(({ name, text }) => warning(`${text} [${name}]`))];
  return [
    ...problems,
    subject.old && !old && warning("The old profile has no view of this region, so only the new one is shown."),
    old ? pair(sideSummary(old, "Old"), sideSummary(now, "New")) : sideSummary(now),
    now.profile.run.divisor > 1 && remark("Every figure is a mean, for one call, visit or iteration."),
  ];
}

/** @param {Side} side @param {Profile["regions"][0]} region */
function regionRow(side, { name, visits, total, least, most }, at = 0) {
  const { views, run } = side.profile;
  const click = async () => {
    await choose({ region: name === side.view.region ? "" : name });
    byId(`region-${at}`).focus();
  };
  const hasView = views.some(({ region }) => region === name);
  const [all, fewest, largest, whole] = [total, least, most, views[0].total].map((counts) => amount(side.real(counts)));
  return element("tr", { class: name === side.view.region && "chosen" },
    hasView ? buttonCell({ id: `region-${at}`, click }, name) : nameCell(name),
    numberCell(all),
    shareCell(ratio(all, whole)),
    ...[visits, fewest, all / visits, largest].map(numberCell),
    run.timed && textCell(causeBar(total)));
}

function drawRegions() {
  const { now } = shown;
  if (!now?.profile.regions.length) return [];
  const { regions, views, run } = now.profile;
  return [
    table([["region", "name"], ...numberHeadings(eventName(), "of the run", "visits", "least", "mean", "most"),
      run.timed && ["cycles by cause", ""]], regions.map((region, at) => regionRow(now, region, at))),
    regions.length >= views.length && remark(`Only the ${views.length - 1} largest have a view. For another: `,
      element("code", {}, "cyclometer export --format html --region NAME")),
  ];
}

panels.push(
  { id: "summary", title: "Summary", order: 10, watches: ["event"], isOutline: true, draw: drawSummary },
  { id: "regions", title: "Regions", order: 40, watches: ["event"], draw: drawRegions });
