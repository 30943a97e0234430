// Who ran: processes, threads and cores; and the lines that cores shared.

/** @param {Side} side @param {string} by @returns {Child} */
function ownersTable(side, by) {
  const [owners, { timed }] = [side.costs.by[by], side.profile.run];
  if (!owners || owners.rows.length < 2) return false;
  const rows = [...owners.rows].sort((a, b) => amount(b.counts) - amount(a.counts)).map(({ name, counts: slots }) => {
    const counts = side.real(slots);
    return tableRow(nameCell(name), numberCell(amount(counts)), shareCell(side.share(counts)),
      timed && textCell(causeBar(counts)));
  });
  const numbers = numberHeadings(eventName(), `of the ${wholeName()}`);
  return element("div", {},
    table([[by, "name"], ...numbers, timed && ["cycles by cause", ""]], rows, by),
    omissionRemark(owners.omitted, `report --by ${by}`));
}

/**
 * Of the whole run.
 * @param {Side} side @returns {Child}
 */
function coresTable({ profile: { run }, view }) {
  if (run.cores.length < 2 || view.region) return false;
  const rows = run.cores.map(({ instructions, cycles }, core) => tableRow(nameCell(`core ${core}`),
    numberCell(instructions), run.timed && shareCell(Math.min(ratio(cycles, view.elapsed || 0), 1))));
  return table([["core", "name"], ...numberHeadings("instructions"), run.timed && ["busy", "number"]], rows, "core");
}

function drawThreads() {
  const { now } = shown;
  if (!now) return [];
  const hasThreads = now.costs.by.thread?.rows.length !== now.costs.by.process?.rows.length;
  const tables = [ownersTable(now, "process"), hasThreads && ownersTable(now, "thread"), coresTable(now)];
  return [tables.some(Boolean) && pair(...tables)];
}

function drawSharing() {
  const { now } = shown;
  const lines = now?.costs.by.sharing;
  if (!now || !lines?.rows.length) return [];
  const total = sumOfEvents(now.total, "coherence_misses");
  const rows = lines.rows.map(({ name, counts, kind, threads, fields }) => {
    const misses = sumOfEvents(now.real(counts), "coherence_misses");
    return tableRow(nameCell(name), numberCell(misses), shareCell(ratio(misses, total)),
      textCell(kind, kind === "false" ? "more" : ""), textCell(threads), textCell(element("code", {}, fields)));
  });
  const numbers = numberHeadings("coherence misses", "of all");
  return [
    table([["line", "name"], ...numbers, ["sharing", ""], ["threads", ""], ["fields", ""]], rows),
    omissionRemark(lines.omitted, "report --by sharing"),
  ];
}

panels.push(
  { id: "threads", title: "Processes and cores", order: 50, watches: ["event"], draw: drawThreads },
  { id: "sharing", title: "Shared lines", order: 55, watches: [], draw: drawSharing });
