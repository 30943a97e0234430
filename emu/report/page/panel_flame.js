// The call paths as a flame graph, callers above callees. A frame's colour is the main cause of its cycles, or in a
// comparison, its change.

const NARROWEST_FRAME = 0.002; // of the graph's width
const LETTER_WIDTH = 7.3; // in pixels
const FLAME_HELP = "Click a frame to zoom in, and one above it to zoom out. By keyboard: arrows, Enter, Escape.";

/** @type {FlameGraph[]} */
let flameGraphs = [];

/** @param {Frame} frame @param {Side} side */
function describeFrame(frame, side) {
  const { calls, counts } = frame.costs.get(side) || { calls: 0, counts: [] };
  const moved = shown.comparison && changeOf(frame);
  return [
    `${grouped(amount(counts))} ${eventName()} (${percent(side.share(counts))} of the ${wholeName()})`,
    shown.comparison && (moved ? `${signed(moved.change)}${shown.old ? "" : " in the function's own code"}`
      : "too small for the other profile's graph"),
    calls && counted(calls, "call"),
    frame.fn?.inlined && "inlined",
    side.profile.run.timed && `mostly ${causeName(mainCause(counts))}`,
  ].filter(Boolean).join(", ") + `: ${frame.fn?.name ?? "all"}`;
}

/** @param {Frame} frame @param {Side} side @returns {Attributes} */
function frameColour(frame, side) {
  const counts = frame.costs.get(side)?.counts || [];
  if (!shown.comparison)
    return { "data-colour": Boolean(frame.fn) && side.profile.run.timed && causeName(mainCause(counts)) };
  const part = changeOf(frame)?.part || 0;
  return { "data-colour": part > 0 ? "more" : "less", "data-strength": Math.ceil(4 * Math.sqrt(Math.abs(part)) - 0.2) };
}

/**
 * With no room for its class, a method has just its own name.
 * @param {Frame} frame @param {number} pixels
 */
function frameLabel({ fn }, pixels) {
  if (pixels < 3 * LETTER_WIDTH) return "";
  return !fn ? "all" : fn.brief.length * LETTER_WIDTH < pixels ? fn.brief : splitBrief(fn)[1];
}

class FlameGraph {
  /** @param {Frame} root @param {Side} side @param {HTMLElement} status */
  constructor(root, side, status) {
    this.root = root;
    this.side = side;
    this.status = status;
    /** @type {Map<Frame, HTMLElement>} */
    this.buttons = new Map();
    /** @type {?Frame} */
    this.zoomed = null;
    this.rows = 0;
    this.pixels = 0;
    this.graph = element("div", { class: "flame" });
    this.scroller = element("div", { class: "scroller" }, this.graph);
  }

  /**
   * Gives the zoomed frame and its callers the whole width. Its height on the page never changes, and it never gets
   * shallower, so nothing moves from under the pointer.
   * @param {Frame} zoomed
   */
  layOut(zoomed) {
    this.buttons.clear();
    this.pixels = this.graph.clientWidth;
    const callers = framesTo(zoomed).slice(0, -1);
    callers.forEach((frame, depth) => this.addButton(frame, depth, 0, 1).classList.add("above"));
    const whole = frameAmount(zoomed, this.side);
    this.rows = Math.max(this.rows, whole ? this.addSubtree(zoomed, callers.length, 0, whole) : callers.length);
    this.graph.style.setProperty("--rows", String(this.rows));
    if (!this.zoomed) this.scroller.style.setProperty("--first-rows", String(this.rows));
    this.zoomed = zoomed;
  }

  settle() {
    const zoomed = zoomedFrame(this.root);
    if (zoomed !== this.zoomed) {
      const [hadFocus, isFirst] = [this.graph.contains(document.activeElement), !this.zoomed];
      if (isFirst) this.layOut(this.root);
      this.layOut(zoomed);
      fill(this.graph, [...this.buttons.values()]);
      const button = this.buttons.get(zoomed) || this.buttons.get(this.root);
      takeTabStop(this.graph, button);
      if (hadFocus) button?.focus({ preventScroll: true });
      const top = (button?.offsetTop || 0) - this.scroller.scrollTop;
      if (top < 0 || top > this.scroller.clientHeight) this.scroller.scrollTop += top;
    }
    for (const [{ fn }, button] of this.buttons)
      button.classList.toggle("unmatched", Boolean(fn && !matchesSearch(fn)));
  }

  /**
   * Returns the depth below the deepest frame.
   * @param {Frame} frame @param {number} depth @param {number} left @param {number} whole
   * @returns {number}
   */
  addSubtree(frame, depth, left, whole) {
    this.addButton(frame, depth, left, frameAmount(frame, this.side) / whole);
    let deepest = depth + 1;
    for (const child of childrenOf(frame)) {
      const width = frameAmount(child, this.side) / whole;
      if (width >= NARROWEST_FRAME) deepest = Math.max(deepest, this.addSubtree(child, depth + 1, left, whole));
      left += width;
    }
    return deepest;
  }

  /** @param {Frame} frame @param {number} depth @param {number} left @param {number} width */
  addButton(frame, depth, left, width) {
    const description = describeFrame(frame, this.side);
    const describe = () => fill(this.status, [description]);
    const button = element("button", {
      class: frame.fn?.inlined ? "frame inlined" : "frame",
      style: `--depth: ${depth}; left: ${100 * left}%; width: ${100 * width}%`,
      tabindex: -1,
      "aria-label": description,
      "data-function": frame.fn ? frame.fn.index : false,
      ...frameColour(frame, this.side),
      mouseenter: describe,
      focus: describe,
      click: (event) => event.detail < 2 && choose({ zoom: zoomOf(frame), ...(frame.fn && stateOfFunction(frame.fn)) }),
      keydown: (event) => this.press(frame, event),
    }, frameLabel(frame, width * this.pixels));
    this.buttons.set(frame, button);
    return button;
  }

  /** @param {Frame} frame @param {KeyboardEvent} event */
  press(frame, event) {
    /** @param {?Frame} parent */
    const drawnBelow = (parent) => (parent ? childrenOf(parent).filter((child) => this.buttons.has(child)) : []);
    const siblings = drawnBelow(frame.parent);
    /** @type {Record<string, ?Frame>} */
    const moves = {
      ArrowUp: frame.parent,
      ArrowDown: drawnBelow(frame)[0],
      ArrowLeft: siblings[siblings.indexOf(frame) - 1],
      ArrowRight: siblings[siblings.indexOf(frame) + 1],
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const button = this.buttons.get(moves[event.key] || frame);
    takeTabStop(this.graph, button);
    button?.focus();
  }
}

function zoomOut() {
  return choose({ zoom: "" });
}

function drawFlame() {
  const sides = /** @type {Side[]} */ ([shown.old, shown.now].filter(Boolean));
  flameGraphs = [];
  if (!shown.now) return [];
  if (!sides.some(({ total }) => amount(total))) return [remark(`There are no ${eventName()} here.`)];
  const [root, status] = [buildFrames(sides), element("p", { class: "status faint" }, FLAME_HELP)];
  const omitted = shown.now.costs.omittedFrames;
  flameGraphs = sides.map((side) => new FlameGraph(root, side, status));
  return [
    pair(...flameGraphs.map(({ side, scroller }) =>
      element("div", {}, shown.old && element("h3", {}, side === shown.old ? "Old" : "New"), scroller))),
    status,
    shown.comparison && legend(["more", `more ${eventName()}`], ["less", "fewer"],
      ["unchanged", shown.old ? "about the same, with its callees" : "about the same, in the function's own code"]),
    omitted > 0 && remark(`The ${grouped(omitted)} smallest frames are left out of the page. To see all: `,
      element("code", {}, "cyclometer report --tree --threshold 0")),
  ];
}

panels.push({
  id: "flame",
  title: "Call paths",
  order: 20,
  watches: ["event", "width"],
  draw: drawFlame,
  settle: () => flameGraphs.forEach((graph) => graph.settle()),
});
