// The twin of analysis/paired.py and analysis/ratio.py, tested against the same reference cases.
((ep) => {
  const Z = 1.959963984540054;
  const Z_POWER = 0.8416212335729143;
  const EPSILON = 1e-9;
  const ZERO = 1e-12;

  /** Neumaier's compensated sum, to match Python's fsum. */
  function sum(values) {
    let total = 0;
    let lost = 0;
    for (const value of values) {
      const next = total + value;
      lost += Math.abs(total) >= Math.abs(value) ? total - next + value : value - next + total;
      total = next;
    }
    return total + lost;
  }

  /** From the all-positive series for erf, which is good to about 1e-15. */
  function pValue(z) {
    const x = Math.abs(z) / Math.SQRT2;
    if (x > 6) return 0;
    let series = 0;
    for (let n = 0, term = x; term > series * 1e-17; n++) {
      series += term;
      term *= (2 * x * x) / (2 * n + 3);
    }
    return Math.max(0, 1 - (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * series);
  }

  function bisect(holds, inside, outside) {
    for (let step = 0; step < 60; step++) {
      const middle = (inside + outside) / 2;
      if (holds(middle)) inside = middle;
      else outside = middle;
    }
    return inside;
  }

  function verdict(z, lo, hi, margin) {
    const mayDrop = lo <= -margin + EPSILON;
    const mayRise = hi >= margin - EPSILON;
    if (z < -Z) return mayDrop ? "worse" : "slightly_worse";
    if (z > Z) return mayRise ? "better" : "slightly_better";
    return mayDrop || mayRise ? "unclear" : "no_meaningful_change";
  }

  function score(attempts) {
    const passes = attempts.split("P").length - 1;
    const graded = passes + attempts.split("F").length - 1;
    return graded ? passes / graded : null;
  }

  /** The changes added up within each group. One without a group is a group of its own. */
  function sumsByGroup(changes, groups) {
    const sums = new Map();
    changes.forEach((d, index) => {
      const group = groups[index] ?? -1 - index;
      sums.set(group, (sums.get(group) ?? 0) + d);
    });
    return [...sums.values()];
  }

  function paired(itemChanges, margin, groups = [], step = 1) {
    const n = itemChanges.length;
    const changes = groups.length ? sumsByGroup(itemChanges, groups) : itemChanges;
    if (!n) return { n, diff: null, lo: null, hi: null, p: null, noise: null, verdict: "not_comparable" };
    const up = sum(changes.filter((d) => d > 0));
    const down = sum(changes.filter((d) => d < 0).map((d) => -d));
    const w = (sum(changes.map((d) => d * d)) + step ** 2) / (up + down + step);
    const [b, c, size] = [up / w, down / w, n / w];
    const inside = (t) => {
      const linear = (2 * size - b + c) * t - b - c;
      const q = (Math.sqrt(Math.max(0, linear * linear + 8 * size * c * t * (1 - t))) - linear) / (4 * size);
      return (b - c - size * t) ** 2 <= Z ** 2 * size * (2 * q + t * (1 - t));
    };
    const diff = (up - down) / n;
    const [lo, hi] = [bisect(inside, diff, -1), bisect(inside, diff, 1)];
    const z = b + c ? (b - c) / Math.sqrt(b + c) : 0;
    const noise = (2 * w * Math.min(up, down)) / n;
    return { n, diff, lo, hi, p: pValue(z), noise, verdict: verdict(z, lo, hi, margin) };
  }

  function sensitivity(n, noise, margin) {
    const need = (drop) =>
      ((Z + Z_POWER * Math.sqrt(1 - 0.75 * (drop / (noise + drop)) ** 2)) ** 2 * (noise + drop)) / drop ** 2;
    return {
      detectable: need(1) > n ? null : bisect((drop) => need(drop) <= n, 1, 0),
      items_needed: margin > EPSILON ? Math.ceil(need(margin)) : null,
    };
  }

  /** One test for each list of changes, adjusted together by Holm's method. */
  function slices(changeLists, margin, fewestItems, groupLists = []) {
    const tests = changeLists.map((changes, index) => ({ ...paired(changes, margin, groupLists[index]), p_holm: null }));
    const tested = tests.filter((test) => test.n && test.n >= fewestItems).sort((a, b) => a.p - b.p);
    let adjusted = 0;
    tested.forEach((test, rank) => {
      test.p_holm = adjusted = Math.max(adjusted, Math.min(1, (tested.length - rank) * test.p));
      if (adjusted < 0.05 - EPSILON) return;
      test.isDiscounted = ["worse", "better"].includes(test.verdict);
      if (test.isDiscounted) test.verdict = "unclear";
      else if (test.verdict.startsWith("slightly")) test.verdict = "no_meaningful_change";
    });
    for (const test of tests) if (test.p_holm === null) test.verdict = "not_tested";
    return tests;
  }

  function median(values) {
    const ordered = Float64Array.from(values).sort();
    const below = ordered[Math.floor((ordered.length - 1) / 2)];
    return below + (ordered[Math.floor(ordered.length / 2)] - below) / 2;
  }

  function ratio(before, after, margin) {
    const pairs = before.map((x, index) => [x, after[index]]).filter(([x, y]) => x !== null && y !== null);
    const n = pairs.length;
    const result = { n, missing: before.length - n, margin, ratio: null, lo: null, hi: null, p: null };
    if (!n) return { ...result, verdict: "not_comparable" };
    const sides = [pairs.map(([x]) => x), pairs.map(([, y]) => y)];
    const [X, Y] = sides.map(sum);
    Object.assign(result, { means: [X / n, Y / n], medians: sides.map(median) });
    if (X < ZERO) return { ...result, verdict: Y >= ZERO ? "was_zero" : "no_meaningful_change" };
    const total = (term) => sum(pairs.map(([x, y]) => term(x, y)));
    const r = (result.ratio = Y / X);
    const a = X ** 2 - Z ** 2 * total((x) => x * x);
    if (a <= 0) return { ...result, verdict: "unclear" };
    const b = Z ** 2 * total((x, y) => x * (y - r * x));
    const root = Math.sqrt(b * b + a * Z ** 2 * total((x, y) => (y - r * x) ** 2));
    const [lo, hi] = [Math.max(0, r + (-b - root) / a), r + (-b + root) / a];
    const spread = Math.sqrt(total((x, y) => (y - x) ** 2));
    const z = spread ? (Y - X) / spread : 0;
    return { ...result, lo, hi, p: pValue(z), verdict: verdict(-z, 1 - hi, 1 - lo, margin) };
  }

  ep.statistics = { EPSILON, Z, pValue, verdict, sum, score, paired, sensitivity, slices, ratio };
})(evalpages);
