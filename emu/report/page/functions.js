// The functions of a subject. One that is in both profiles of a comparison is here once.

/**
 * @typedef {FunctionFacts & {index: number, copy: number, detail: string}} Fn `copy` counts those of one name from
 *   1, and `detail` tells apart those of one brief name
 * @typedef {{all: Fn[], ofNew: Fn[], ofOld: Fn[]}} Functions the last two are by each profile's ids
 */

/** @param {Fn[]} alike */
function tellApart(alike) {
  const names = alike.map(({ name }) => name).sort();
  const [first, last] = [names[0], names[names.length - 1]];
  let common = 0;
  while (common < first.length && first[common] === last[common]) common++;
  const start = first.slice(0, common).search(/[\w:]*$/);
  for (const fn of alike) {
    const twins = alike.filter(({ name }) => name === fn.name);
    const place = twins.every(({ file }) => file === fn.file) ? fn.module : fn.file;
    fn.copy = twins.indexOf(fn) + 1;
    fn.detail = [first !== last && `…${fn.name.slice(start)}`, twins.length > 1 && `in ${place}`]
      .filter(Boolean).join(" ");
  }
}

/** @param {Subject} subject @returns {Promise<Functions>} */
async function readFunctions({ profile, old }) {
  /** @type {Fn[]} */
  const all = [];
  /** @param {Profile | undefined} side @returns {Promise<FunctionFacts[]>} with a gap for each function's other rows */
  const factsOf = async (side) => (side ? (await openPack(side.names)).functions : []);
  /** @param {FunctionFacts} facts */
  const add = (facts) => (all[all.length] = { ...facts, index: all.length, copy: 1, detail: "" });
  const ofNew = (await factsOf(profile)).map((facts) => facts && add(facts));

  // A rebuild may rename a clone, so those that no name matches go by their keys. Stripped code has none.
  const oldFacts = await factsOf(old);
  const byName = groupBy(all, ({ key, name }) => `${key}\n${name}`);
  const matched = oldFacts.map((facts) => facts && byName.get(`${facts.key}\n${facts.name}`)?.shift());
  const byKey = groupBy([...byName.values()].flat().filter(({ key }) => !key.endsWith("[unnamed]")), ({ key }) => key);
  const ofOld = oldFacts.map((facts, id) => facts && (matched[id] || byKey.get(facts.key)?.shift() || add(facts)));

  for (const alike of groupBy(all, ({ brief }) => brief).values()) if (alike.length > 1) tellApart(alike);
  return { all, ofNew, ofOld };
}

/** @param {Fn} fn */
function splitBrief({ brief }) {
  const cut = brief.includes("::") ? brief.lastIndexOf("::") + 2 : 0;
  return [brief.slice(0, cut), brief.slice(cut)];
}

/**
 * Its own name stays whole where there is no room for its class or its types.
 * @param {Fn} fn @param {Attributes} attributes
 */
function functionButton(fn, attributes = {}) {
  const [scope, leaf] = splitBrief(fn);
  return element("button", { class: "function", title: fn.name, click: () => showFunction(fn), ...attributes },
    scope && element("span", { class: "scope" }, scope),
    element("span", { class: "leaf" }, leaf),
    fn.detail && element("span", { class: "detail" }, ` ${fn.detail}`));
}

/** @param {Fn} fn */
function functionCell(fn, inlined = fn.inlined) {
  return element("th", { scope: "row", class: "name" },
    element("div", {}, functionButton(fn, { tabindex: -1 }), inlined && element("span", { class: "tag" }, "inlined")));
}
