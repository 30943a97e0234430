// The page's data, as the exporter writes it. The outline is plain, and the rest is in compressed packs.

/**
 * @typedef {number[]} Counts by event number; zeros at the end are left out. Time is in slots until `Side.real`
 * @typedef {{name: string, text: string}} Warning
 *
 * @typedef {object} Subject a profile, a comparison of two, or a benchmark against its baseline
 * @property {string} [name]
 * @property {string} [verdict]
 * @property {?string} [failure]
 * @property {?string} [function] that was compared, as the user typed it
 * @property {Warning[]} [warnings]
 * @property {number} [comparison] a pack
 * @property {string} [lack] why it has no profile
 * @property {Profile} [profile]
 * @property {Profile} [old]
 *
 * @typedef {object} Profile
 * @property {{command: string, cpu: string, accuracy: string, version: string, ending: string, complete: boolean,
 *             timed: boolean, measured: ?string, width: number, frequency: number, divisor: number,
 *             cores: {instructions: number, cycles: number}[], hasL2: boolean,
 *             stacks: {name: string, top: number, bytes: number}[]}} run
 * @property {string[]} offered the events to choose from
 * @property {number} names a pack of Names
 * @property {{name: string, visits: number, total: Counts, least: Counts, most: Counts}[]} regions
 * @property {View[]} views
 *
 * @typedef {{region: ?string, warnings: Warning[], total: Counts, elapsed: ?number, pack: number}} View
 *
 * @typedef {{name: string, brief: string, key: string, module: string, file: string, inlined: boolean}} FunctionFacts
 * @typedef {{functions: ?FunctionFacts[], scopes: [id: number, parent: ?number][]}} Names
 *
 * @typedef {{name: string, counts: Counts, visits: number, late: number, data?: string, kind?: string,
 *            threads?: string, fields?: string}} Row
 *
 * @typedef {object} Costs the pack of a view
 * @property {[scope: number, host: number, calls: 0, counts: Counts][]} scopes
 * @property {[scope: number, callee: number, calls: number, counts: Counts][]} calls
 * @property {[id: number, caller: number, calls: 0, counts: Counts][]} callers
 * @property {[id: number, calls: number, counts: Counts][]} inclusive
 * @property {[parent: ?number, id: number, calls: number, inclusive: Counts][]} frames
 * @property {number} omittedFrames
 * @property {[host: number, pack: number][]} listings
 * @property {Record<string, {rows: Row[], omitted: number} | undefined>} by
 * @property {Caches} [caches]
 * @property {Finding[]} [findings]
 */

/**
 * @type {{events: {name: string, meaning: string, isTime: boolean, isCause: boolean}[], subjects: Subject[],
 *         packs: string[]}}
 */
const data = JSON.parse(byId("data").textContent || "");

const CYCLES = eventNamed("cycles");
const INSTRUCTIONS = eventNamed("instructions");
const CAUSES = data.events.flatMap((event, number) => (event.isCause ? [number] : []));

/** @type {Map<number, Promise<any>>} */
const openedPacks = new Map();

/** @param {number} number @returns {Promise<any>} */
function openPack(number) {
  if (!openedPacks.has(number)) {
    const text = atob(data.packs[number]);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    const inflater = new (/** @type {any} */ (window).DecompressionStream)("deflate");
    const stream = /** @type {any} */ (new Response(bytes).body).pipeThrough(inflater);
    openedPacks.set(number, new Response(stream).json());
  }
  return /** @type {Promise<any>} */ (openedPacks.get(number));
}

/** @param {string} name */
function eventNamed(name) {
  return data.events.findIndex((event) => event.name === name);
}

/** @param {Counts | undefined} counts */
function amount(counts, event = shown.event) {
  return counts?.[event] || 0;
}

/** @param {Counts} counts @param {string[]} names */
function sumOfEvents(counts, ...names) {
  return names.reduce((sum, name) => sum + amount(counts, eventNamed(name)), 0);
}

/** @param {(Counts | undefined)[]} parts */
function sumCounts(parts) {
  const sum = data.events.map(() => 0);
  for (const counts of parts) counts?.forEach((count, event) => (sum[event] += count));
  return sum;
}

/** @template Key @param {Map<Key, Counts>} sums @param {Key} key @param {Counts} counts */
function addCounts(sums, key, counts) {
  sums.set(key, sumCounts([sums.get(key), counts]));
}

/** @param {number} part @param {number} whole */
function ratio(part, whole) {
  return whole ? part / whole : 0;
}

/** @template Item @param {Item[]} items @param {(item: Item) => string} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
