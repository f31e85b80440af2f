// Two runs' scores: the twin of Comparison.scores, model/scores.py and leading_scores.py.
((ep) => {
  const USUAL_SCALES = [[0, 1], [1, 5], [0, 5], [1, 10], [0, 10], [0, 100]];
  const ROUNDING = 1e-9;
  const MARGIN_SHARE = 0.05;
  const SCALE_FACTOR = 2;
  const LEAST_STEP = 0.25;
  const TURNED = { worse: "better", better: "worse", slightly_worse: "slightly_better", slightly_better: "slightly_worse" };
  const TAKEN_BACK = { worse: "unclear", better: "unclear", slightly_worse: "no_meaningful_change", slightly_better: "no_meaningful_change" };

  const mean = (values) => ep.statistics.sum(values) / values.length;

  function knownScale({ min, max }, [low, high]) {
    const scales = USUAL_SCALES.map(([lowest, highest]) => [min ?? lowest, max ?? highest]);
    return scales.find(([lowest, highest]) => lowest < highest && lowest - ROUNDING <= low && high <= highest + ROUNDING);
  }

  function scaleFromRange({ min, max }, seen) {
    const ends = [...seen, min, max].filter((end) => end !== null);
    const lowest = Math.min(...ends);
    const highest = Math.max(...ends);
    if (highest - lowest < ROUNDING) return [Math.min(lowest, 0), Math.max(highest, 0) || 1];
    return [lowest, highest];
  }

  /** The twin of is_rescaled in analysis/scales.py. */
  function isRescaled(...scores) {
    const [first, second] = scores;
    if (first.hasDirection && second.hasDirection && first.sign !== second.sign) return true;
    if (scores.every(({ min, max }) => min !== null && max !== null)) return first.min !== second.min || first.max !== second.max;
    const tops = scores.map((score) => (knownScale(score, score.own) ?? scaleFromRange(score, score.own))[1]);
    const sizes = scores.map((score) => Math.max(...score.own.map(Math.abs)));
    return tops[0] !== tops[1] && Math.max(...sizes) >= SCALE_FACTOR * Math.min(...sizes);
  }

  /** The head's score, on a scale that holds the base's values too. */
  function measureOf(before, after) {
    const ends = [...after.seen, ...before.own];
    const seen = [Math.min(...ends), Math.max(...ends)];
    const known = knownScale(after, seen);
    const [lowest, highest] = known ?? scaleFromRange(after, seen);
    const width = highest - lowest;
    let margin = after.margin ?? MARGIN_SHARE * width;
    if (!known && after.margin === null) {
      margin = MARGIN_SHARE * Math.abs(mean(before.values.filter((value) => value !== null))) || margin;
    }
    return { ...after, width, margin, isRescaled: isRescaled(before, after), digits: Math.max(0, 2 - Math.floor(Math.log10(width))) };
  }

  function boundedTest(pairs, { width, margin, sign }) {
    const shares = pairs.map(({ before, after }) => Math.min(1, Math.max(-1, (after - before) / width)));
    const largest = shares.reduce((most, share) => Math.max(most, Math.abs(share)), 0);
    const step = largest > 0 ? Math.max(LEAST_STEP, largest) : 1;
    const groups = pairs.map((pair) => pair.group);
    const test = ep.statistics.paired(shares, Math.min(1, margin / width), groups, step);
    if (sign < 0) test.verdict = TURNED[test.verdict] ?? test.verdict;
    return { ...test, diff: test.diff * width, lo: test.lo * width, hi: test.hi * width };
  }

  /** Holm's adjustment over the gated scores, taking back the verdicts that do not survive it. */
  function adjustTogether(changes) {
    const gated = changes.filter((change) => change.measure.isGated).sort((a, b) => a.test.p - b.test.p);
    let adjusted = 0;
    for (const [rank, { test }] of gated.entries()) {
      adjusted = Math.max(adjusted, Math.min(1, (gated.length - rank) * test.p));
      test.p_adjusted = adjusted;
      test.isDiscounted = adjusted >= 0.05 - ep.statistics.EPSILON && test.verdict in TAKEN_BACK;
      if (test.isDiscounted) test.verdict = TAKEN_BACK[test.verdict];
    }
  }

  /** Sorts the worst news first, then gains, then the rest. */
  function urgency({ measure, test, isReal, isPossibleLoss }) {
    const loss = (-measure.sign * test.diff) / measure.width;
    if (test.verdict === "worse") return [0, -loss];
    if (isPossibleLoss) return [1, -loss];
    if (test.verdict === "slightly_worse") return [2, -loss];
    return isReal ? [3, loss] : [4, 0];
  }

  function byUrgency(a, b) {
    const [first, second] = [urgency(a), urgency(b)];
    return b.measure.isGated - a.measure.isGated || first[0] - second[0] || first[1] - second[1];
  }

  function pairsOf(base, head, earlier, later) {
    const pairs = [];
    for (const [position, id] of head.ids.entries()) {
      const before = earlier.values[base.positions.get(id)] ?? null;
      const after = later.values[position];
      if (before !== null && after !== null) pairs.push({ id, before, after, group: head.itemGroups[position] ?? null });
    }
    return pairs;
  }

  ep.boundedTest = boundedTest;

  /** The change in each score that both runs have, the worst news first. */
  ep.compareScores = (base, head, isUnpaired) => {
    const changes = [];
    for (const later of head.scores) {
      const earlier = base.scores.find((score) => score.name === later.name);
      if (!earlier || (earlier.isVerdict && !later.isShown)) continue;
      const pairs = pairsOf(base, head, earlier, later);
      if (!pairs.length && !isUnpaired) continue;
      const measure = measureOf(earlier, later);
      if (isUnpaired) {
        const test = ep.samples.test(earlier.mean, later.mean, measure.margin);
        if (measure.sign < 0) test.verdict = TURNED[test.verdict] ?? test.verdict;
        if (test.n) changes.push({ measure, pairs, means: [earlier.mean.rate, later.mean.rate], test });
        continue;
      }
      const means = [mean(pairs.map((pair) => pair.before)), mean(pairs.map((pair) => pair.after))];
      changes.push({ measure, pairs, means, test: boundedTest(pairs, measure) });
    }
    adjustTogether(changes);
    for (const change of changes) {
      const { measure, test } = change;
      const isLarge = -measure.sign * test.diff >= measure.margin - ep.statistics.EPSILON;
      change.isReal = test.verdict in TURNED;
      change.isPossibleLoss = measure.hasDirection && test.verdict === "unclear" && isLarge;
    }
    return changes.sort(byUrgency);
  };
})(evalpages);
