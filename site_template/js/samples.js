// Two runs of different samples: the twin of fair_comparison, Measured and unpaired_test.
((ep) => {
  const FRESH_SIZE = 0.8;
  const FRESH_LACK = 0.2;
  const LEAST_SHARED = 0.2;

  /** Newcombe's interval, made from the two means' own. */
  function test(before, after, margin) {
    const { Z, pValue, verdict, paired } = ep.statistics;
    if (before.rate === null || after.rate === null) return paired([], margin);
    const diff = after.rate - before.rate;
    const reachDown = Math.hypot(after.rate - after.lo, before.hi - before.rate);
    const reachUp = Math.hypot(after.hi - after.rate, before.rate - before.lo);
    const [lo, hi] = [diff - reachDown, diff + reachUp];
    const z = diff ? (Z * diff) / (diff < 0 ? reachUp : reachDown) : 0;
    const noise = before.rate * (1 - before.rate) + after.rate * (1 - after.rate);
    return { n: after.n, diff, lo, hi, p: pValue(z), noise, verdict: verdict(z, lo, hi, margin) };
  }

  function measuredItems(run) {
    const unmeasured = new Set(run.unmeasured);
    return run.ids.filter((id) => !unmeasured.has(id));
  }

  /** The changes that the rules watch. */
  function gated({ test: rate, margin, scores }) {
    const watched = scores.filter(({ measure }) => measure.isGated && measure.hasDirection);
    return rate.n ? [{ test: rate, measure: { sign: 1, margin } }, ...watched] : watched;
  }

  function isBeyondMargin({ test: { lo, hi }, measure }) {
    const leastLoss = measure.sign > 0 ? -hi : lo;
    return leastLoss > measure.margin + ep.statistics.EPSILON;
  }

  /** Item by item, or by the runs' means where the head is another sample. */
  function fairComparison(base, head) {
    const paired = ep.compareRuns(base, head, false);
    const [before, after] = [measuredItems(base), new Set(measuredItems(head))];
    const absent = before.filter((id) => !head.has(id));
    const isFresh = after.size >= FRESH_SIZE * before.length && absent.length > FRESH_LACK * before.length;
    if (!isFresh || base.run.suite !== head.run.suite) return paired;
    const unpaired = ep.compareRuns(base, head, true);
    if (before.filter((id) => after.has(id)).length < LEAST_SHARED * before.length) return unpaired;
    const isSeen = gated(paired).some((change) => change.test.verdict === "worse");
    return gated(unpaired).some(isBeyondMargin) && !isSeen ? unpaired : paired;
  }

  ep.samples = { test, fairComparison };
})(evalpages);
