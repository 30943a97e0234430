// The call paths as a flame graph, callers above callees. A frame's colour is the main cause of its cycles.

/** @typedef {{id: ?number, calls: number, counts: Counts, parent: ?Frame, children: Frame[]}} Frame */

const NARROWEST_FRAME = 0.002; // of the graph's width
const NARROWEST_LABEL = 0.02;

/** The frames of the current view under one root, the largest child first. */
function buildFrames() {
  /** @type {Frame} */
  const root = { id: null, calls: 0, counts: currentView().total, parent: null, children: [] };
  /** @type {Frame[]} */
  const frames = [];
  for (const [position, id, calls, counts] of currentView().frames) {
    const parent = position === null ? root : frames[position];
    const frame = { id, calls, counts, parent, children: [] };
    parent.children.push(frame);
    frames.push(frame);
  }
  for (const { children } of [root, ...frames]) children.sort((a, b) => amount(b.counts) - amount(a.counts));
  return root;
}

/** @param {Frame} frame */
function describeFrame({ id, calls, counts }) {
  const name = id === null ? "all" : profile.functions[id].name;
  const cost = `${grouped(amount(counts))} ${profile.events[state.event].name} (${percent(share(counts))})`;
  const called = calls ? `, ${grouped(calls)} ${calls === 1 ? "call" : "calls"}` : "";
  const inlined = id !== null && profile.functions[id].inlined ? ", inlined" : "";
  const cause = profile.run.timed ? `, mostly ${causeName(mainCause(counts))}` : "";
  return `${cost}${called}${inlined}${cause}: ${name}`;
}

class FlameGraph {
  /** @param {Frame} root */
  constructor(root) {
    this.root = root;
    /** @type {Map<Frame, HTMLElement>} */
    this.buttons = new Map();
    this.graph = element("div", { class: "flame" });
    this.status = element("p", { class: "status faint" },
      "Click a frame to zoom in, and one above it to zoom out. By keyboard: arrows, Enter, Escape.");
    this.layOut(root);
    takeTabStop(this.graph, /** @type {HTMLElement} */ (this.buttons.get(root)));
  }

  /**
   * Gives `zoomed` and its callers the whole width.
   * @param {Frame} zoomed
   */
  layOut(zoomed) {
    this.buttons.clear();
    const callers = [];
    for (let frame = zoomed.parent; frame; frame = frame.parent) callers.unshift(frame);
    callers.forEach((frame, depth) => this.addButton(frame, depth, 0, 1).classList.add("above"));
    const depth = this.addSubtree(zoomed, callers.length, 0, amount(zoomed.counts));
    this.graph.style.setProperty("--rows", String(depth));
    fill(this.graph, [...this.buttons.values()]);
  }

  /**
   * Returns the depth below the deepest frame.
   * @param {Frame} frame @param {number} depth @param {number} left @param {number} whole
   * @returns {number}
   */
  addSubtree(frame, depth, left, whole) {
    this.addButton(frame, depth, left, amount(frame.counts) / whole);
    let deepest = depth + 1;
    for (const child of frame.children) {
      const width = amount(child.counts) / whole;
      if (width < NARROWEST_FRAME) break;
      deepest = Math.max(deepest, this.addSubtree(child, depth + 1, left, whole));
      left += width;
    }
    return deepest;
  }

  /** @param {Frame} frame @param {number} depth @param {number} left @param {number} width */
  addButton(frame, depth, left, width) {
    const description = describeFrame(frame);
    const describe = () => fill(this.status, [description]);
    const button = element("button", {
      class: frame.id !== null && profile.functions[frame.id].inlined ? "frame inlined" : "frame",
      style: `--depth: ${depth}; left: ${100 * left}%; width: ${100 * width}%`,
      tabindex: -1,
      "aria-label": description,
      "data-cause": frame.id !== null && causeName(mainCause(frame.counts)),
      "data-function": frame.id !== null && frame.id,
      mouseenter: describe,
      focus: describe,
      click: () => this.zoom(frame),
      keydown: (event) => this.press(frame, event),
    }, width >= NARROWEST_LABEL && (frame.id === null ? "all" : profile.functions[frame.id].brief));
    this.buttons.set(frame, button);
    return button;
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.layOut(frame);
    this.focus(frame);
    choose({ chosen: frame.id });
    markMatchingFrames();
  }

  /** @param {?Frame | undefined} frame */
  focus(frame) {
    const button = frame && this.buttons.get(frame);
    if (!button) return;
    takeTabStop(this.graph, button);
    button.focus();
  }

  /** @param {Frame} frame @param {KeyboardEvent} event */
  press(frame, event) {
    const siblings = frame.parent ? frame.parent.children : [];
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.focus(frame.parent),
      ArrowDown: () => this.focus(frame.children.find((child) => this.buttons.has(child))),
      ArrowLeft: () => this.focus(siblings[siblings.indexOf(frame) - 1]),
      ArrowRight: () => this.focus(siblings[siblings.indexOf(frame) + 1]),
      Escape: () => this.zoom(this.root),
    };
    if (!(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  }
}

/** Dims the frames that the search of the function table does not find. */
function markMatchingFrames() {
  for (const frame of document.querySelectorAll(".frame[data-function]"))
    frame.classList.toggle("unmatched", !matchesSearch(Number(frame.getAttribute("data-function"))));
}

function drawFlame() {
  if (!amount(currentView().total))
    return [element("p", { class: "faint" }, `There are no ${profile.events[state.event].name} here.`)];
  const { graph, status } = new FlameGraph(buildFrames());
  return [element("div", { class: "scroller" }, graph), status];
}

panels.push({
  id: "flame",
  title: "Call paths",
  order: 20,
  watches: ["view", "event"],
  draw: drawFlame,
  shown: markMatchingFrames,
});
