// Two runs, item by item: the twin of analysis/comparison.py.
((ep) => {
  /** A run's numbers, with look-ups by item id. */
  ep.runNumbers = async (run) => {
    const numbers = await ep.runData(run, run.isPool ? "pooled" : "numbers");
    numbers.positions ??= new Map(numbers.ids.map((id, position) => [id, position]));
    const [slugs, whats] = [new Map(numbers.slugs), new Map(numbers.whats)];
    return {
      ...numbers,
      run,
      has: (id) => numbers.positions.has(id),
      attemptsAt: (id) => numbers.attempts[numbers.positions.get(id)] ?? "",
      what: (id) => whats.get(numbers.positions.get(id)),
      address: (id) => ep.itemAddress(run.suite, slugs.get(id) ?? id, run),
      chunk: (id) => numbers.chunkStarts.findLastIndex((start) => start <= numbers.positions.get(id)),
    };
  };

  /** "edited", "reframed" where only the text that all inputs share changed, or null. */
  function redefinition(base, head, id) {
    const [before, after] = [base, head].map((run) => run.editions.slice(4 * run.positions.get(id), 4 * run.positions.get(id) + 4));
    const [input, golden, condition] = before.map((edition, field) => edition && after[field] && edition !== after[field]);
    const isSameQuestion = after[3] && after[3] === before[3];
    if (golden || condition || (input && !isSameQuestion)) return "edited";
    return input ? "reframed" : null;
  }

  /** The twin of cost_of in model/measures/cost.py; null without tokens. */
  function costByTokens(run, id, price) {
    const tokens = run.pricing.tokens.map((column) => column[run.positions.get(id)] ?? 0);
    if (!tokens.some(Boolean)) return null;
    const [given, written, read, cached] = tokens;
    const total = Math.max(0, given - read - cached) * price.input + written * price.output +
      read * (price.cache_read ?? price.input) + cached * (price.cache_write ?? price.input);
    return Number((total / 1e6).toFixed(10));
  }

  function slices(head, changes, shared, settings) {
    const groups = head.groups
      .map(([name, kind, gaps]) => {
        let position = 0;
        const compared = gaps.map((gap) => (position += gap)).filter((at) => changes[at] !== null);
        return { name, kind, changes: compared.map((at) => changes[at]), itemGroups: compared.map((at) => head.itemGroups[at]) };
      })
      .filter((group) => group.changes.length && group.changes.length < shared);
    const tests = ep.statistics.slices(groups.map((group) => group.changes), settings.margin, settings.sliceItems, groups.map((group) => group.itemGroups));
    return groups.map((group, index) => ({
      ...group,
      broke: group.changes.filter((d) => d < 0).length,
      fixed: group.changes.filter((d) => d > 0).length,
      test: tests[index],
    }));
  }

  function differences(base, head) {
    const [before, after] = [new Map(base.setUp), new Map(head.setUp)];
    return [...new Set([...after.keys(), ...before.keys()])]
      .filter((name) => before.get(name) !== after.get(name))
      .map((name) => [name, before.get(name) || "not recorded", after.get(name) || "not recorded"]);
  }

  /** The twin of Comparison.corrected: items that are left out of the test. */
  function correctedInOne(base, head) {
    const [before, after, failed] = [base.overruled, head.overruled, head.failedByPeople].map((ids) => new Set(ids));
    return new Set(head.ids.filter((id, position) => {
      if (before.has(id) === after.has(id)) return false;
      const shares = [base, head].map((run) => ep.statistics.score(run.attemptsAt(id)));
      const isSameAnswer = head.answers[position] && head.answers[position] === base.answers[base.positions.get(id)];
      return !shares.includes(null) && shares[0] !== shares[1] && !(failed.has(id) && !isSameAnswer);
    }));
  }

  ep.compareRuns = (base, head, isUnpaired) => {
    const { score, paired, sensitivity, ratio } = ep.statistics;
    const settings = head.run.suite;
    const corrected = correctedInOne(base, head);
    const changes = head.ids.map((id, position) => {
      const [before, after] = [score(base.attemptsAt(id)), score(head.attempts[position])];
      return before === null || after === null || corrected.has(id) ? null : after - before;
    });
    const where = (holds) => head.ids.filter((id, position) => holds(changes[position], id));
    const shared = head.ids.filter(base.has);
    const test = isUnpaired ? ep.samples.test(base.rate, head.rate, settings.margin) : paired(changes.filter((d) => d !== null), settings.margin, head.itemGroups.filter((_, at) => changes[at] !== null));
    const graded = where((d) => d !== null);
    const rate = (run) => graded.reduce((sum, id) => sum + score(run.attemptsAt(id)), 0) / graded.length;
    const isOnlyScored = (id) => [base, head].every((run) => /^U*S[SU]*$/.test(run.attemptsAt(id)));
    // The twin of like_with_like.py: an estimate, or a number with no unit, faces no recorded value.
    function column(run, metric) {
      const [before, after] = [base, head].map((side) => new Set(side.unlike[metric].map((position) => side.ids[position])));
      return shared.map((id) => {
        const value = run.metrics[metric][run.positions.get(id)];
        if (value === null || before.has(id) === after.has(id)) return value;
        const { prices } = (before.has(id) ? base : head).pricing;
        const canReprice = metric === "cost" && "input" in prices && base.pricing.model === head.pricing.model;
        return canReprice ? costByTokens(run, id, prices) : null;
      });
    }
    const comparison = {
      base,
      head,
      test,
      isUnpaired,
      rates: [base, head].map(rate),
      margin: settings.margin,
      sensitivity: sensitivity(test.n, test.noise ?? 0, settings.margin),
      broke: where((d) => !isUnpaired && d < 0),
      fixed: where((d) => !isUnpaired && d > 0),
      still_failing: where((d, id) => d === 0 && head.what(id) !== undefined),
      ungraded: where((d, id) => d === null && base.has(id) && !isOnlyScored(id) && !corrected.has(id)),
      corrected: [...corrected],
      added: head.ids.filter((id) => !base.has(id)),
      dropped: base.ids.filter((id) => !head.has(id)),
      edited: shared.filter((id) => redefinition(base, head, id) === "edited"),
      ratios: Object.entries(settings.margins).map(([metric, margin]) => [
        metric,
        ratio(column(base, metric), column(head, metric), margin),
        metric === "latency" && head.unlike.latency.length > 0,
      ]),
      scores: ep.compareScores(base, head, isUnpaired),
      slices: isUnpaired ? [] : slices(head, changes, test.n, settings),
      differences: differences(base, head),
    };
    if (shared.some((id) => redefinition(base, head, id) === "reframed")) {
      comparison.differences.push(["prompt around each input", "one text", "another text"]);
    }
    return { ...comparison, ...ep.causes.of(comparison) };
  };
})(evalpages);
