// A function's old and new code in one listing, with what was added, removed or changed marked.

/**
 * Without the addresses and offsets that any rebuild moves.
 * @param {Instruction} instruction
 */
function instructionKey({ text, calls }) {
  return text.replace(/(rip [+-] |^(j\w+|call|b|bl|b\.\w+|adrp? \w+,|[ct]bn?z .*,) #?)0x[0-9a-f]+/, "$1") +
    (calls.length === 1 ? calls[0].fn.index : "");
}

/**
 * @template {{counts: Counts, called: Counts, file: ?SourceFile, line: number}} Item
 * @param {Pair<Item>[]} pairs @param {(item: Item, isOld: boolean) => HTMLElement[]} cells
 * @param {number} whole
 * @returns {PaneItem[]}
 */
function changeItems(pairs, cells, whole) {
  /** @param {Pair<Item>} both */
  const sizeOf = ({ old, now }) => Math.abs(amount(now?.counts) - amount(old?.counts));
  const largest = pairs.reduce((most, both) => Math.max(most, sizeOf(both)), 0);
  /** @param {Item | undefined} item @param {boolean} isOld */
  const sideCells = (item, isOld) => (item ? cells(item, isOld) : [textCell(""), textCell("")]);
  return pairs.map((both) => {
    const { old, now, isSame } = both;
    const [before, after] = [amount(old?.counts), amount(now?.counts)];
    const called = amount(now?.called) - amount(old?.called);
    const draw = () => element("tr", {
      class: classes(after > before ? "grew" : "shrank", largest && sizeOf(both) === largest && "hottest"),
      style: `--heat: ${Math.sqrt(ratio(sizeOf(both), largest)).toFixed(2)}`,
      "data-place": now ? placeOf(now) : false,
      tabindex: -1,
    },
    old ? numberCell(before) : textCell(""),
    now ? numberCell(after) : textCell(""),
    changeCell(after - before),
    called ? changeCell(called) : textCell(""),
    textCell(isSame ? "" : !old ? "+" : !now ? "−" : "≠", "mark"),
    ...sideCells(old, true),
    ...sideCells(now, false));
    return { warmth: ratio(Math.max(before, after, Math.abs(called)), whole), figures: [before, after], draw };
  });
}

/** @param {string} place @param {string} content @returns {[string, string][]} */
function changeHeadings(place, content) {
  return [...numberHeadings("old", "new", "change", "in calls"), ["", "mark"],
    [place, "number"], [`old ${content}`, "text"], [place, "number"], [`new ${content}`, "text"]];
}

/**
 * Groups of one side and of the other that have the same name.
 * @template Item
 * @param {[string, Item[]][]} old @param {[string, Item[]][]} now @returns {[string, Item[], Item[]][]}
 */
function pairGroups(old, now) {
  /** @param {[string, Item[]][]} groups @param {string} wanted */
  const itemsOf = (groups, wanted) => groups.flatMap(([name, items]) => (name === wanted ? items : []));
  const names = new Set([...now, ...old].map(([name]) => name));
  return [...names].map((name) => [name, itemsOf(old, name), itemsOf(now, name)]);
}

/**
 * An edit overwrites the old source, and then its lines are known only by their instructions.
 * @param {Fn} fn @param {Code} old @param {Code} now @param {number} whole
 */
function sourceChanges(fn, old, now, whole) {
  /** @param {Code} code @returns {[string, Line[]][]} */
  const byFile = (code) => linesOf(code, fn).map((lines, at) => [(!at && fn.file) || lines[0].file.name, lines]);
  /** @param {Line} line @param {boolean} isOld */
  const cells = ({ file, line }, isOld) => [textCell(String(line), "number faint"),
    textCell(isOld && file.state !== "current" ? "" : file.lines[line], "text")];
  const files = pairGroups(byFile(old), byFile(now));
  return codePane("Source", changeHeadings("line", "source"), files.map(([name, before, after]) => {
    const hasText = [...before, ...after].every(({ file }) => file.state === "current");
    /** @param {Line} line */
    const keyOf = ({ file, line, code }) => (hasText ? (file.lines[line] || "").trim()
      : code.map(({ text }) => text.split(" ")[0]).sort().join());
    return [name, changeItems(align(before, after, keyOf), cells, whole)];
  }));
}

/** @param {Fn} fn @param {Code} old @param {Code} now @param {number} whole */
function assemblyChanges(fn, old, now, whole) {
  /** @param {Code} code @returns {[string, Instruction[]][]} */
  const byCopy = ({ copies }) => copies.map((copy) => [copyCaption(copy, fn), copy.code]);
  /** @param {Instruction} instruction */
  const cells = ({ address, text, calls }) => [textCell(address, "number faint"),
    element("td", { class: "text" }, text,
      calls.length === 1 ? calleeLink(calls[0]) : calls.length > 1 && ` (${calls.length} targets)`)];
  return codePane("Assembly", changeHeadings("address", "instruction"), pairGroups(byCopy(old), byCopy(now))
    .map(([caption, before, after]) => [caption, changeItems(align(before, after, instructionKey), cells, whole)]));
}

/** @param {Fn} fn @param {Code} old @param {Code} now */
function codeChanges(fn, old, now) {
  const whole = Math.max(...[old, now].map(({ copies }) => amount(sumCounts(copies.map(({ counts }) => counts)))));
  const isOverwritten = old.files.some((file) => file.state !== "current");
  const panes = partnerPanes(old.files.length + now.files.length > 0 && sourceChanges(fn, old, now, whole),
    assemblyChanges(fn, old, now, whole));
  panes.classList.add("stacked");
  return [
    omissionNotice(old, "Old: "),
    ...codeNotices(now),
    panes,
    remark("Only code that ran is listed. + is new, − is gone, and ≠ differs.",
      isOverwritten && " The old source is overwritten or gone, so its lines are matched by their instructions."),
  ];
}
