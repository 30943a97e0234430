// The call paths as one tree, with the costs that each profile has on them.

/**
 * @typedef {object} Frame
 * @property {?Fn} fn null for the root
 * @property {?Frame} parent
 * @property {Map<Fn, Frame>} children
 * @property {Map<Side, {calls: number, counts: Counts}>} costs
 */

/** @param {Side[]} sides */
function buildFrames(sides) {
  /** @type {Frame} */
  const root = { fn: null, parent: null, children: new Map(), costs: new Map() };
  for (const side of sides) {
    root.costs.set(side, { calls: 0, counts: side.total });
    /** @type {Frame[]} */
    const frames = [];
    for (const [position, id, calls, counts] of side.costs.frames) {
      const [parent, fn] = [position === null ? root : frames[position], side.functions[id]];
      const frame = parent.children.get(fn) || { fn, parent, children: new Map(), costs: new Map() };
      frame.costs.set(side, { calls: calls / side.profile.run.divisor, counts: side.real(counts) });
      parent.children.set(fn, frame);
      frames.push(frame);
    }
  }
  return root;
}

/** @param {Frame} frame @param {?Side} side */
function frameAmount(frame, side) {
  return side ? amount(frame.costs.get(side)?.counts) : 0;
}

/**
 * Largest first, and in the same order in both graphs of a comparison.
 * @param {Frame} frame
 */
function childrenOf(frame) {
  /** @param {Frame} child */
  const size = (child) => frameAmount(child, shown.now) + frameAmount(child, shown.old);
  return [...frame.children.values()].sort((a, b) => size(b) - size(a));
}

/** @param {Frame} frame @returns {Frame[]} from the root */
function framesTo(frame) {
  return frame.parent ? [...framesTo(frame.parent), frame] : [frame];
}

/** @param {Frame} frame */
function zoomOf(frame) {
  return framesTo(frame).slice(1).map(({ fn }) => fn?.index).join(".");
}

/**
 * As far along the state's path as this view and event have any cost.
 * @param {Frame} root
 */
function zoomedFrame(root) {
  let frame = root;
  for (const index of state.zoom ? state.zoom.split(".") : []) {
    const child = frame.children.get(shown.functions[+index]);
    if (!child || !(frameAmount(child, shown.now) + frameAmount(child, shown.old))) break;
    frame = child;
  }
  return frame;
}

/**
 * The change in its cost, and that as a part of the larger cost; or null if the other side's is unknown.
 * @param {Frame} frame
 */
function changeOf(frame) {
  const { now, old } = shown;
  if (!old) {
    const row = shown.comparison?.functions.find(({ name }) => name === frame.fn?.key);
    const [change, before, after] = [row?.change, row?.old, row?.new].map((figures) => figures?.[eventName()] || 0);
    return { change, part: ratio(change, Math.max(before, after)) };
  }
  if ([now, old].some((side) => side?.costs.omittedFrames && !frame.costs.has(side))) return null;
  const [before, after] = [frameAmount(frame, old), frameAmount(frame, now)];
  return { change: after - before, part: ratio(after - before, Math.max(before, after)) };
}
