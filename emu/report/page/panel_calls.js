// The chosen function's callers and callees, each with what its calls cost.

/** @param {string} kind @param {(side: Side) => Relation[]} relationsOf @param {Side} now */
function relationsTable(kind, relationsOf, now) {
  const { old } = shown;
  const [before, after] = [old, now]
    .map((side) => new Map((side ? relationsOf(side) : []).map((each) => [each.fn, each])));
  /** @param {?Fn} fn */
  const weight = (fn) => amount(after.get(fn)?.counts) + amount(before.get(fn)?.counts);
  const rows = [...new Set([...after.keys(), ...before.keys()])].sort((a, b) => weight(b) - weight(a)).map((fn) => {
    const { calls, counts, inlined } = after.get(fn) || { calls: 0, counts: [], inlined: false };
    return tableRow(
      fn ? functionCell(fn, inlined) : nameCell("(self)"),
      numberCell(calls),
      numberCell(amount(counts)),
      old ? changeCell(amount(counts) - amount(before.get(fn)?.counts)) : shareCell(now.share(counts)));
  });
  const count = rows.length - Number(after.has(null) || before.has(null));
  const headings = numberHeadings("calls", eventName(), old ? "change" : `of the ${wholeName()}`);
  return moveWithArrows(table([[counted(count, kind), "name"], ...headings], rows, `${kind}s`), "tbody button");
}

function drawCalls() {
  const { now } = shown;
  const fn = now && shown.functions.length > 0 && chosenFunction();
  if (!now || !fn) return [];
  const { measured } = now.profile.run;
  return [
    pair(relationsTable("caller", (side) => side.callersOf(fn), now),
      relationsTable("callee", (side) => side.calleesOf(fn), now)),
    remark("Of ", element("code", {}, fn.brief), ", with all that each call costs. Recursion adds calls, and no cost.",
      measured !== null && ` Call paths begin where ‘${measured}’ does, so callers further out are unknown.`),
  ];
}

panels.push({
  id: "calls",
  title: "Callers and callees",
  order: 36,
  watches: ["event", "function", "copy"],
  draw: drawCalls,
});
