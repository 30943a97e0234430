// What `explain` finds: causes, tested advice, the layouts of structs, and timelines.

/**
 * @typedef {{type: string, size: number, hot_bytes: number, line_size: number,
 *            members: {name: ?string, offset: number, size: number, use: string}[]}} Layout
 * @typedef {{text: string, place: string, begins_round: boolean, renamed: number, started: number, finished: number,
 *            retired: number, ports: string[], events: string[]}} Passage
 * @typedef {{instructions: Passage[], ports: {name: string, cycles_per_round: number, busy: number}[]}} Timeline
 *
 * @typedef {object} Finding
 * @property {string} heading
 * @property {string[]} facts
 * @property {{text: string, saves_at_most?: number, share: number, ideal: string}[]} advice
 * @property {string} [function]
 * @property {string} [verdict]
 * @property {Layout[]} [layouts]
 * @property {Timeline} [timeline]
 */

const MOST_LAYOUT_LINES = 16;

/**
 * What is between backquotes is code.
 * @param {string} text
 */
function prose(text) {
  return text.split("`").map((part, at) => (at % 2 ? element("code", {}, part) : part));
}

/** @param {Layout} layout @param {number} start */
function layoutLine({ members, line_size: size }, start) {
  const parts = members.flatMap(({ name, offset, size: bytes, use }) => {
    const [from, to] = [Math.max(offset, start) - start, Math.min(offset + bytes, start + size) - start];
    return from >= to ? [] : element("span", {
      "data-colour": use,
      style: `left: ${100 * from / size}%; width: ${100 * (to - from) / size}%`,
      title: `${name ?? "hole"}: ${counted(bytes, "byte")} at +${offset}, ${use}`,
    }, name);
  });
  return element("div", { class: "layout" },
    element("span", { class: "faint" }, `+${start}`), element("div", {}, ...parts));
}

/** @param {Layout} layout */
function layoutFigure(layout) {
  const { type, size, hot_bytes: hot, line_size: lineSize } = layout;
  const lines = Math.ceil(size / lineSize);
  return element("figure", {},
    element("figcaption", {}, `It uses ${hot} of the ${size} bytes of each `, element("code", {}, type), ":"),
    ...Array.from({ length: Math.min(lines, MOST_LAYOUT_LINES) }, (_, line) => layoutLine(layout, line * lineSize)),
    lines > MOST_LAYOUT_LINES && remark(`And ${lines - MOST_LAYOUT_LINES} more lines.`),
    legend(["hot", "hot"], ["cold", "cold"], ["unused", "unused"], ["hole", "hole"]));
}

/** @param {Passage} passage @param {number} last the cycle at which all have retired */
function passageRow(passage, last) {
  const { text, renamed, started, finished, retired, ports, events } = passage;
  /** @param {string} colour @param {number} from @param {number} to */
  const stretch = (colour, from, to) => to > from && element("span",
    { "data-colour": colour, style: `left: ${100 * from / last}%; width: ${100 * (to - from) / last}%` });
  const ran = Math.max(finished, started + 1);
  return element("tr", { class: passage.begins_round && "after-gap", title: passage.place },
    textCell(element("code", {}, text)),
    ...[renamed, started, retired].map((cycle) => textCell(grouped(cycle), "number")),
    textCell(events.join(", "), "more"),
    textCell(ports.join(" "), "faint"),
    textCell(element("div", {}, stretch("dependency", renamed, started), stretch("unused", ran, retired + 1),
      stretch("running", started, ran)), "passage"));
}

/** @param {Timeline} timeline */
function timelineFigure({ instructions, ports }) {
  const last = 1 + Math.max(...instructions.map(({ retired }) => retired));
  const pressure = ports.filter((port) => port.cycles_per_round >= 0.005).map((port) =>
    tableRow(nameCell(port.name), textCell(port.cycles_per_round.toFixed(2), "number"), shareCell(port.busy)));
  return element("details", {}, element("summary", {}, "Timeline, and the pressure on each port"),
    table([["instruction", ""], ...numberHeadings("rename", "start", "retire"), ["misses", ""], ["ports", ""],
      [`${last} cycles`, "passage"]], instructions.map((passage) => passageRow(passage, last)), "Timeline"),
    legend(["dependency", "waits to start"], ["running", "runs"], ["unused", "waits to retire"]),
    table([["port", "name"], ...numberHeadings("cycles a round", "busy")], pressure, "Ports"));
}

/** @param {Finding} finding */
function findingArticle({ heading, facts, advice, verdict, layouts = [], timeline, function: name }) {
  const fn = shown.functions.find((each) => each.name === name && shown.now?.withInlined.has(each));
  return element("article", {},
    element("h3", {},
      fn ? element("button", { click: () => showFunction(fn) }, heading.replace(fn.name, () => fn.brief)) : heading),
    element("ul", {}, ...facts.map((fact) => element("li", {}, ...prose(fact)))),
    ...layouts.map(layoutFigure),
    ...advice.map(({ text, saves_at_most: saving, share, ideal }) => element("p", { class: "advice" },
      element("b", {}, "Try: "), ...prose(text), saving !== undefined && element("span", { class: "faint" },
        ...prose(` That saves at most ${grouped(saving)} cycles, ${percent(share)} of all: the gain ${ideal}.`)))),
    verdict && element("p", { class: "advice" }, verdict),
    timeline && timelineFigure(timeline));
}

function drawAdvice() {
  if (!shown.now?.profile.run.timed) return [];
  const { costs: { findings }, profile: { run } } = shown.now;
  if (!findings) return [remark("The page has advice for only the largest regions. For this one: ",
    element("code", {}, "cyclometer explain --region NAME"))];
  return [
    (shown.old || run.divisor > 1) && remark("This is of all of the new run."),
    ...findings.map(findingArticle),
  ];
}

panels.push({ id: "advice", title: "Advice", order: 38, watches: [], draw: drawAdvice });
