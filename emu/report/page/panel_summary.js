// The totals, the cycles by cause, and the regions.

/** @param {number} cycles */
function duration(cycles) {
  const units = ["s", "ms", "µs", "ns"];
  let time = ratio(cycles, profile.run.frequency);
  for (; time < 1 && units.length > 1; units.shift()) time *= 1000;
  return `${time.toFixed(time < 100 ? 2 : 0)} ${units[0]} at ${Number((profile.run.frequency / 1e9).toFixed(2))} GHz`;
}

function totalTiles() {
  /** @param {string} name */
  const total = (name) => amount(currentView().total, eventNamed(name));
  const l1dMisses = total("l1d_read_misses") + total("l1d_write_misses");
  const { timed } = profile.run;
  const pace = ratio(total("instructions"), total("cycles"));

  /** @type {[string, number, string][]} */
  const tiles = [
    ["instructions", total("instructions"), timed ? `${pace.toFixed(2)} a cycle` : "untimed, so no cycles"],
    ["mispredicts", total("mispredicts"), `${percent(ratio(total("mispredicts"), total("branches")))} of branches`],
    ["L1D misses", l1dMisses, `${percent(ratio(l1dMisses, total("loads") + total("stores")))} of loads and stores`],
    ["L2 misses", total("l2_misses"), `${grouped(total("l3_misses"))} went on to memory`],
  ];
  const waiting = total("wait_cycles");
  if (waiting) tiles.unshift(["wait cycles", waiting, duration(waiting)]);
  if (timed) tiles.unshift(["cycles", total("cycles"), duration(total("cycles"))]);
  return element("dl", { class: "tiles" }, ...tiles.map(([name, count, remark]) =>
    element("div", {},
      element("dt", {}, name),
      element("dd", { class: "figure" }, grouped(count)),
      element("dd", { class: "faint" }, remark))));
}

function causeLegend() {
  const { total } = currentView();
  return element("ul", { class: "legend" }, ...CAUSES.map((cause) =>
    element("li", { title: profile.events[cause].meaning },
      element("span", { class: "swatch", "data-cause": causeName(cause) }),
      `${causeName(cause)} `,
      element("b", {}, percent(ratio(total[cause] || 0, total[CYCLES]))))));
}

function warnings() {
  const { complete, ending } = profile.run;
  const texts = [
    !complete && `The profile is incomplete: ${ending}.`,
    ...currentView().warnings.map(({ name, text }) => `${text} [${name}]`),
  ];
  return texts.map((text) => (text ? element("p", { class: "warning" }, text) : null));
}

panels.push({
  id: "summary",
  title: "Summary",
  order: 10,
  watches: ["view"],
  draw: () => [
    ...warnings(),
    totalTiles(),
    ...(profile.run.timed ? [causeBar(currentView().total), causeLegend()] : []),
  ],
});

/** @param {Profile["regions"][0]} region */
function regionRow({ name, visits, total, least, most }) {
  const view = profile.views.findIndex(({ region }) => region === name);
  const click = () => {
    choose({ view: view === state.view ? 0 : view, chosen: null });
    byId(`region-${view}`).focus();
  };
  return element("tr", { class: view === state.view ? "chosen" : "" },
    element("th", { scope: "row", class: "name" },
      view < 0 ? name : element("button", { id: `region-${view}`, click }, name)),
    numberCell(amount(total)),
    shareCell(ratio(amount(total), amount(profile.views[0].total))),
    ...[visits, amount(least), amount(total) / visits, amount(most)].map(numberCell),
    profile.run.timed ? element("td", {}, causeBar(total)) : null);
}

function drawRegions() {
  if (!profile.regions.length) return [];
  const numbers = [profile.events[state.event].name, "share", "visits", "least", "mean", "most"];
  const head = element("tr", {},
    element("th", { class: "name" }, "region"),
    ...numbers.map((title) => element("th", { class: "number" }, title)),
    profile.run.timed ? element("th", {}, "cycles by cause") : null);
  const table = element("table", {},
    element("thead", {}, head),
    element("tbody", {}, ...profile.regions.map(regionRow)));
  return [element("div", { class: "scroller" }, table)];
}

panels.push({ id: "regions", title: "Regions", order: 40, watches: ["view", "event"], draw: drawRegions });
