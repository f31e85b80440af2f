// A comparison in words: the twin of outputs/comparison_words.py.
((ep) => {
  const { count, whole, trimmed, points, p } = ep.numbers;
  const NAMES = {
    worse: "Worse",
    slightly_worse: "Slightly worse",
    better: "Better",
    slightly_better: "Slightly better",
    no_meaningful_change: "No meaningful change",
    unclear: "Too few items to tell",
    not_tested: "Too small to test",
  };
  const HOW_TO_READ_A_CHANGE = "A point is one percentage point, as from 80% to 81%. The true change is very likely within the range in brackets (a 95% interval). p is how often luck alone would give a change this large: under 0.05 counts as more than noise.";
  const HOW_TO_READ_SLICES = "A slice is the items that share a tag or a case type. Points is the change in its pass rate. p is how often luck alone would give a change this large. It is adjusted upwards, since among many slices one is likely to move by luck.";

  const span = (lo, hi, margin) => `${points(lo, margin)} to ${points(hi, margin)}`;

  function mattering(name, lo, hi, margin) {
    const isLarge = Math.min(Math.abs(lo), Math.abs(hi)) >= margin - ep.statistics.EPSILON;
    const noun = lo + hi < 0 ? "drop" : "rise";
    return `${NAMES[name]}: the ${noun} is more than noise, and ${isLarge ? "" : "may be "}large enough to matter.`;
  }

  const explained = (text) => ep.h("details", { class: "ep-aside" }, ep.h("summary", {}, "What do these numbers mean?"), ep.h("p", {}, text));

  const hasEnoughItems = ({ test, sensitivity: { items_needed: needed } }) => needed !== null && needed <= test.n;

  function counts({ broke, fixed, test, isUnpaired, base, head }) {
    if (!test.n) return "";
    const sample = ({ rate }) => `${ep.numbers.percent(rate.rate)} of ${whole(rate.n)}`;
    if (isUnpaired) return `The items are another sample, so the rates are compared unpaired: ${sample(base)} before, ${sample(head)} now.`;
    if (!broke.length && !fixed.length) return `No item changed, of the ${whole(test.n)} in both runs.`;
    const were = fixed.length === 1 ? "was" : "were";
    return `${count(broke.length, "item")} broke, ${whole(fixed.length)} ${were} fixed, of the ${whole(test.n)} in both runs.`;
  }

  function verdict(comparison) {
    const { test, margin } = comparison;
    if (!test.n) return "These runs share no graded items.";
    const [name, size] = [NAMES[test.verdict], trimmed(100 * margin)];
    if (test.verdict === "unclear") {
      return `${hasEnoughItems(comparison) ? "Too close to call" : name}: this could be ordinary noise, or a change of ${span(test.lo, test.hi, margin)} points.`;
    }
    if (test.verdict === "no_meaningful_change") return `${name}: any difference is under ${size} points.`;
    if (test.verdict.startsWith("slightly")) return `${name}: more than noise, but under the ${size}-point margin.`;
    return mattering(test.verdict, test.lo, test.hi, margin);
  }

  const figures = ({ test, margin }) =>
    test.n ? `${points(test.diff)} points (${span(test.lo, test.hi, margin)}), ${p(test.p)}` : "";

  const rates = (comparison) => comparison.rates.map(ep.numbers.percent).join(" → ");

  function reach(comparison) {
    const { sensitivity: { detectable, items_needed: needed }, margin } = comparison;
    const start = detectable === null
      ? "This suite is too small to detect any drop reliably"
      : `This suite reliably detects only drops of about ${trimmed(100 * detectable, detectable < 0.1 ? 1 : 0)} points or more`;
    return `${start}${needed && !hasEnoughItems(comparison) ? `; a ${trimmed(100 * margin)}-point drop takes about ${whole(needed)} items` : ""}.`;
  }

  function caveats(comparison) {
    const { added, dropped, ungraded, broke, fixed } = comparison;
    if (comparison.isUnpaired) return comparison.test.verdict === "unclear" ? [reach(comparison)] : [];
    const leftOut = [[added, "added"], [dropped, "dropped"], [ungraded, "errored or unscored"], [comparison.corrected, "corrected in only one run"]]
      .filter(([items]) => items.length)
      .map(([items, why]) => `${whole(items.length)} ${why}`);
    const edited = new Set(comparison.edited);
    const moved = [...broke, ...fixed].filter((id) => edited.has(id)).length;
    return [
      comparison.test.verdict === "unclear" && reach(comparison),
      leftOut.length && `Items left out of the test: ${leftOut.join(", ")}.`,
      edited.size && `Edited between the runs: ${count(edited.size, "item")}, with ${whole(moved)} of the fixes and breaks.`,
    ].filter(Boolean);
  }

  function ratioVerdict({ verdict: name, lo, hi, margin }) {
    const size = `${trimmed(100 * margin)}%`;
    if (name === "was_zero") return "Was zero before.";
    if (name === "no_meaningful_change") return `No meaningful change: any difference is under ${size}.`;
    if (lo === null) return "Too few items to tell: a few items dominate the total.";
    if (name === "unclear") return "Too few items to tell: this could be ordinary noise.";
    if (name.startsWith("slightly")) return `${NAMES[name]}: more than noise, but under ${size}.`;
    return mattering(name, lo - 1, hi - 1, margin);
  }

  function ratioRow([metric, ratio, hasNoUnit]) {
    const name = metric[0].toUpperCase() + metric.slice(1);
    if (!ratio.n) return [name, "", "", "", "Not recorded in both runs."];
    const both = (values) => values.map(hasNoUnit ? ep.numbers.steps : ep.numbers[metric]).join(" → ");
    const interval = ratio.lo === null ? "" : ` (${span(ratio.lo - 1, ratio.hi - 1, ratio.margin)}%)`;
    const change = ratio.ratio === null ? "" : `${points(ratio.ratio - 1)}%${interval}`;
    const missing = ratio.missing ? ` Left out, as not recorded: ${count(ratio.missing, "item")}.` : "";
    return [name, both(ratio.means), both(ratio.medians), change, ratioVerdict(ratio) + missing];
  }

  function sliceRow({ name, kind, broke, fixed, test }, tested) {
    let found = NAMES[test.verdict];
    if (test.isDiscounted) found = `Could be noise, given ${tested} slices were checked`;
    else if (test.verdict === "unclear" && !broke && !fixed) found = "No item changed";
    const adjusted = test.p_holm === null ? "" : p(test.p_holm);
    return [`${name} (${kind})`, ...[test.n, broke, fixed].map(whole), points(test.diff), adjusted, found];
  }

  function sliceRows(comparison) {
    const { slices } = comparison;
    const tested = slices.filter((slice) => slice.test.p_holm !== null).length;
    return slices.map((slice) => sliceRow(slice, tested)).map((row) => row.with(-1, ep.causes.qualified(comparison, row.at(-1))));
  }

  ep.words = { HOW_TO_READ_A_CHANGE, HOW_TO_READ_SLICES, explained, counts, verdict, rates, figures, caveats, ratioRow, sliceRows };
})(evalpages);
