// What the user has chosen. All of it is in the page's address, so that a link, a reload and Back each show the same.

/**
 * Each is "" for the default.
 * @typedef {object} State
 * @property {string} benchmark
 * @property {string} region
 * @property {string} event
 * @property {string} function its name
 * @property {string} copy which of that name, from 1
 * @property {string} zoom the indexes of the functions on the path to a frame, between dots
 * @property {string} search
 * @property {string} sort a column's id, after a minus if it is reversed
 *
 * @typedef {object} Shown what the state stands for
 * @property {Subject} subject
 * @property {?Side} now
 * @property {?Side} old
 * @property {number} event
 * @property {Promise<void>} loaded the next two are empty until then, and the sides have only their totals
 * @property {Fn[]} functions
 * @property {?Comparison} comparison
 */

/** @type {State} */
const state = { benchmark: "", region: "", event: "", function: "", copy: "", zoom: "", search: "", sort: "" };
const STATE_KEYS = /** @type {(keyof State)[]} */ (Object.keys(state));

let shown = /** @type {Shown} */ ({});

/** @type {Map<Subject, Promise<Functions>>} */
const functionsOfSubjects = new Map();

function stateInAddress() {
  const link = new URLSearchParams(location.hash.slice(1));
  return /** @type {State} */ (Object.fromEntries(STATE_KEYS.map((key) => [key, link.get(key) || ""])));
}

/**
 * A change that the user asked for. Back undoes those that go somewhere, and not each letter of a search.
 * @param {Partial<State>} changes
 */
function choose(changes) {
  const wanted = { ...state, ...changes };
  const changed = STATE_KEYS.filter((key) => wanted[key] !== state[key]);
  const link = `#${new URLSearchParams(Object.entries(wanted).filter(([, value]) => value))}`;
  try {
    if (changed.some((key) => key !== "search" && key !== "sort")) history.pushState(null, "", link);
    else if (changed.length) history.replaceState(null, "", link);
  } catch (_) {
    // Viewers of attachments may forbid it, and browsers limit its rate.
  }
  return update(wanted);
}

/** @param {?Fn} fn */
function stateOfFunction(fn) {
  return { function: fn ? fn.name : "", copy: fn && fn.copy > 1 ? String(fn.copy) : "" };
}

/** @param {Fn} fn */
async function showFunction(fn) {
  await choose(stateOfFunction(fn));
  goTo("code");
}

/** @param {string} id a panel's */
function goTo(id) {
  byId(id).focus({ preventScroll: true });
  byId(id).scrollIntoView();
}

/** Undefined if the state names one that the page lacks. */
function chosenFunction() {
  const { now, old, subject, functions } = shown;
  if (state.function) return functions.find(({ name, copy }) => name === state.function && copy === +(state.copy || 1));
  const named = functions.filter(({ name, brief }) => name === subject.function || brief === subject.function);
  /** @param {Fn} fn */
  const weight = (fn) => (old ? Math.abs(amount(now?.own.get(fn)) - amount(old.own.get(fn)))
    : baselineChangeOf(fn) ?? 0) * 1e6 + amount(now?.own.get(fn));
  return (named.length ? named : functions).reduce((best, fn) => (weight(fn) > weight(best) ? fn : best));
}

/** @param {Fn} fn */
function matchesSearch({ name, module }) {
  return `${name} ${module}`.toLowerCase().includes(state.search.trim().toLowerCase());
}

/** @param {Shown} target */
async function load(target) {
  const { subject, now, old } = target;
  if (!functionsOfSubjects.has(subject)) functionsOfSubjects.set(subject, readFunctions(subject));
  const { all, ofNew, ofOld } = await /** @type {Promise<Functions>} */ (functionsOfSubjects.get(subject));
  await Promise.all([now?.load(ofNew), old?.load(ofOld)]);
  const comparison = subject.comparison === undefined ? null : await openPack(subject.comparison);
  Object.assign(target, { functions: all, comparison });
}

function showView() {
  const { subjects } = data;
  const subject = subjects.find(({ name }) => name === state.benchmark) || subjects.find(({ failure }) => failure) ||
    subjects[0];
  const views = subject.profile?.views || [];
  const view = views.find(({ region }) => region === state.region) || views[0];
  const oldView = subject.old?.views.find(({ region }) => region === view.region);
  shown = {
    subject,
    now: subject.profile ? new Side(subject.profile, view) : null,
    old: subject.old && oldView ? new Side(subject.old, oldView) : null,
    event: CYCLES,
    loaded: Promise.resolve(),
    functions: [],
    comparison: null,
  };
  shown.loaded = load(shown);
}

function offeredEvents() {
  const { profile, old } = shown.subject;
  return (profile?.offered || data.events.map(({ name }) => name)).filter((name) => !old || old.offered.includes(name));
}

/** What the address names and the page lacks, as sentences. */
function addressProblems() {
  /** @type {[string, string, boolean][]} */
  const parts = [
    ["benchmark", state.benchmark, shown.subject.name === state.benchmark],
    ["view of the region", state.region, shown.now?.view.region === state.region],
    ["event", state.event, eventName() === state.event],
  ];
  return parts.filter(([, name, isShown]) => name && !isShown)
    .map(([kind, name]) => `The link names ‘${name}’, but this page has no such ${kind}. It shows the default.`);
}
