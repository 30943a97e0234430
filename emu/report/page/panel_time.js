// Costs over time: by period for the whole run, and by visit for a region.

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {Side} side @param {Row[]} rows @param {boolean} areVisits */
function timeChart(side, rows, areVisits, whose = "") {
  const { divisor } = side.profile.run;
  // A bar is a rate, so that one with fewer visits or instructions is not lower for that.
  const bars = rows.map(({ name, counts, visits }) => {
    const real = side.real(counts).map((count) => count * divisor);
    const size = areVisits ? visits : amount(real, INSTRUCTIONS);
    return { name, size, real, rates: real.map((count) => ratio(count, size)) };
  });
  const all = bars.reduce((sum, { size }) => sum + size, 0);
  const most = Math.max(...bars.map(({ rates }) => amount(rates)));
  const chart = new Chart(`${eventName()} over time`);
  chart.grid((level) => COMPACT.format(level * most));
  let left = 0;
  for (const { name, size, real, rates } of bars) {
    let bottom = 0;
    for (const event of shown.event === CYCLES ? CAUSES : [shown.event]) {
      const height = ratio(amount(rates, event), most);
      const colour = shown.event === CYCLES ? causeName(event) : "running";
      const title = `${areVisits ? "visit " : ""}${name}: ${grouped(amount(real))} ${eventName()}`;
      if (height) chart.box([left, bottom, size / all, height], { "data-colour": colour }, title);
      bottom += height;
    }
    left += size / all;
  }
  chart.captions(`${whose}${eventName()} for each ${areVisits ? "visit" : "instruction"}`,
    areVisits ? "visit 0" : "start", areVisits ? grouped(all - 1) : `${grouped(all)} instructions`);
  return chart.node;
}

function drawTime() {
  const charts = [shown.old, shown.now].map((side) => {
    const { visit, time } = side?.costs.by || {};
    const rows = (visit || time)?.rows || [];
    const whose = !shown.old ? "" : side === shown.old ? "old " : "new ";
    return side && rows.length > 1 && timeChart(side, rows, Boolean(visit), whose);
  });
  return [...charts, charts.some(Boolean) && shown.event === CYCLES &&
    legend(...CAUSES.map((cause) => /** @type {[string, string]} */ ([causeName(cause), causeName(cause)])))];
}

panels.push({ id: "time", title: "Over time", order: 45, watches: ["event", "width"], draw: drawTime });
