// A function's instructions and source lines, from the packs that hold its copies.

/**
 * @typedef {[head: number, tail: number, lane: number]} Loop
 * @typedef {{name: string, path: string, state: string, lines: Record<number, string>}} SourceFile
 * @typedef {[step: number, text: string, scope: number, file: ?number, line: number, counts: Counts,
 *            calls: [id: number, calls: number, counts: Counts][]]} PackedInstruction `step` is from the last address
 * @typedef {{listings: {host: number, code: PackedInstruction[], loops: Loop[]}[],
 *            files: Record<number, SourceFile>}} CodePack
 *
 * @typedef {{fn: Fn, calls: number, counts: Counts}} Call
 * @typedef {{at: number, address: string, text: string, file: ?SourceFile, line: number, counts: Counts,
 *            calls: Call[], called: Counts}} Instruction `called` is what its calls cost
 * @typedef {{host: Fn, code: Instruction[], loops: Loop[], counts: Counts}} Copy
 * @typedef {{file: SourceFile, line: number, code: Instruction[], counts: Counts, called: Counts}} Line
 * @typedef {{copies: Copy[], files: SourceFile[], omitted: Counts[]}} Code the last has the cost of each copy left out
 */

/**
 * @param {Side} side @param {Fn} fn @param {CodePack["listings"][0]} listing
 * @param {(id: number) => SourceFile} fileOf
 * @returns {Copy}
 */
function unpackCopy(side, fn, { host, code: packed, loops }, fileOf) {
  let address = 0;
  const code = packed.flatMap(([step, text, scope, file, line, counts, targets], at) => {
    address += step;
    if (!side.nestOf(scope).includes(fn)) return [];
    const calls = targets.map(([id, count, cost]) =>
      ({ fn: side.functions[id], calls: count / side.profile.run.divisor, counts: side.real(cost) }));
    return [{ at, address: address.toString(16), text, file: file === null ? null : fileOf(file), line,
      counts: side.real(counts), calls, called: sumCounts(calls.map((call) => call.counts)) }];
  });
  return { host: side.functions[host], code, loops, counts: sumCounts(code.map(({ counts }) => counts)) };
}

/**
 * Its copies come hottest first.
 * @param {Side} side @param {Fn} fn @returns {Promise<Code>}
 */
async function readCode(side, fn) {
  const hosts = side.hostsOf(fn);
  const kept = side.costs.listings.filter(([host]) => hosts.has(host));
  /** @type {CodePack[]} */
  const packs = await Promise.all([...new Set(kept.map(([, pack]) => pack))].map(openPack));
  /** @type {Map<number, SourceFile>} */
  const files = new Map();
  /** @param {number} id */
  const fileOf = (id) => {
    const parts = files.has(id) ? [] : packs.flatMap((pack) => pack.files[id] || []);
    if (parts.length) files.set(id, { ...parts[0], lines: Object.assign({}, ...parts.map(({ lines }) => lines)) });
    return /** @type {SourceFile} */ (files.get(id));
  };
  const copies = packs.flatMap(({ listings }) => listings.filter(({ host }) => hosts.has(host)))
    .map((listing) => unpackCopy(side, fn, listing, fileOf))
    .filter(({ code }) => code.length)
    .sort((a, b) => amount(b.counts) - amount(a.counts));
  for (const [host] of kept) hosts.delete(host);
  return { copies, files: [...files.values()], omitted: [...hosts.values()] };
}

/**
 * The lines that ran, in order, for each file. The function's own file comes first.
 * @param {Code} code @param {Fn} fn @returns {Line[][]}
 */
function linesOf({ copies, files }, fn) {
  const all = copies.flatMap(({ code }) => code);
  return [...files].sort((a, b) => Number(b.name === fn.file) - Number(a.name === fn.file)).map((file) =>
    [...groupBy(all.filter((instruction) => instruction.file === file), ({ line }) => String(line)).values()]
      .map((code) => ({ file, line: code[0].line, code, counts: sumCounts(code.map(({ counts }) => counts)),
        called: sumCounts(code.map(({ called }) => called)) }))
      .sort((a, b) => a.line - b.line));
}
