// One profile's costs in one view, by function.

/** @typedef {{fn: ?Fn, calls: number, counts: Counts, inlined: boolean}} Relation its `fn` is null for its own code */

class Side {
  /** @param {Profile} profile @param {View} view */
  constructor(profile, view) {
    this.profile = profile;
    this.view = view;
    this.total = this.real(view.total);
    /** @type {Map<Fn, Counts>} */ this.own = new Map();
    /** @type {Map<Fn, Counts>} */ this.withInlined = new Map();
    /** @type {Map<Fn, Counts>} */ this.inclusive = new Map();
    /** @type {Map<Fn, number>} */ this.calls = new Map();
    /** @type {Fn[]} */ this.functions = [];
    /** @type {Names["scopes"]} */ this.scopes = [];
    this.costs = /** @type {Costs} */ ({});
  }

  /** @param {Fn[]} functions by this profile's ids */
  async load(functions) {
    this.functions = functions;
    this.scopes = (await openPack(this.profile.names)).scopes;
    this.costs = await openPack(this.view.pack);
    for (const [scope, , , slots] of this.costs.scopes) {
      const [counts, nest] = [this.real(slots), this.nestOf(scope)];
      addCounts(this.own, nest[0], counts);
      for (const fn of new Set(nest)) addCounts(this.withInlined, fn, counts);
    }
    for (const [id, calls, counts] of this.costs.inclusive) {
      this.inclusive.set(functions[id], this.real(counts));
      this.calls.set(functions[id], calls / this.profile.run.divisor);
    }
  }

  /**
   * With time in cycles, and for one call or iteration if that is what is compared.
   * @param {Counts} counts
   */
  real(counts) {
    const { width, divisor } = this.profile.run;
    return counts.map((count, event) => count / (data.events[event].isTime ? width : 1) / divisor);
  }

  /** @param {Counts | undefined} counts */
  share(counts) {
    return ratio(amount(counts), amount(this.total));
  }

  /**
   * The scope's function, and then those that it is inlined into.
   * @param {?number} scope
   */
  nestOf(scope) {
    const nest = [];
    for (; scope !== null; scope = this.scopes[scope][1]) nest.push(this.functions[this.scopes[scope][0]]);
    return nest;
  }

  /**
   * What its copy in each out-of-line function costs, by that one's id.
   * @param {Fn} fn
   */
  hostsOf(fn) {
    /** @type {Map<number, Counts>} */
    const hosts = new Map();
    for (const [scope, host, , counts] of this.costs.scopes)
      if (this.nestOf(scope).includes(fn)) addCounts(hosts, host, this.real(counts));
    return hosts;
  }

  /**
   * @param {Map<?Fn, Relation>} relations @param {?Fn} fn @param {number} calls @param {Counts} counts
   * @param {boolean} inlined
   */
  relate(relations, fn, calls, counts, inlined) {
    const known = relations.get(fn);
    relations.set(fn, {
      fn,
      calls: (known?.calls || 0) + calls / this.profile.run.divisor,
      counts: sumCounts([known?.counts, this.real(counts)]),
      inlined: inlined && (!known || known.inlined),
    });
  }

  /**
   * As for `report --callers`: recursion adds calls, and no cost.
   * @param {Fn} fn
   */
  callersOf(fn) {
    /** @type {Map<?Fn, Relation>} */
    const callers = new Map();
    for (const [id, caller, , counts] of this.costs.callers)
      if (this.functions[id] === fn) this.relate(callers, this.functions[caller], 0, counts, false);
    for (const [scope, id, calls] of this.costs.calls)
      if (this.functions[id] === fn && calls) this.relate(callers, this.nestOf(scope)[0], calls, [], false);
    return [...callers.values()];
  }

  /**
   * As for `report --callees`: an inlined one has the calls that it makes.
   * @param {Fn} fn
   */
  calleesOf(fn) {
    /** @type {Map<?Fn, Relation>} */
    const callees = new Map();
    /** @param {number} scope @param {?Fn} callee @param {number} calls @param {Counts} counts */
    const add = (scope, callee, calls, counts) => {
      const nest = this.nestOf(scope);
      const depth = nest.indexOf(fn);
      const cost = callee === fn ? [] : counts;
      if (depth > 0) this.relate(callees, nest[depth - 1], 0, cost, true);
      if (depth === 0) this.relate(callees, callee, calls, cost, false);
    };
    for (const [scope, , , counts] of this.costs.scopes) add(scope, null, 0, counts);
    for (const [scope, id, calls, counts] of this.costs.calls) add(scope, this.functions[id], calls, counts);
    return [...callees.values()];
  }
}
