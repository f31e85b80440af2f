// A change split by its cause: the twin of analysis/compare/causes.py and outputs/wording/cause_words.py.
((ep) => {
  const { h } = ep;
  const CAUSES = {
    system: { name: "The system", meaning: "another answer", kind: "item" },
    grading: { name: "The grading", meaning: "same answer, another grade", kind: "regraded item" },
    dataset: { name: "The dataset", meaning: "item edited", kind: "edited item" },
  };
  const EITHER = { name: "The system or the grading", meaning: "another answer, graded another way", kind: "item" };
  const MOST_SPLITS = 3;
  const MOST_ITEMS = 10;

  /** The pass rate and each gated score, with every shared item's change and a way to test such changes. */
  function gatedMeasures({ base, head, scores, margin }) {
    const { score, paired } = ep.statistics;
    const pairs = head.ids
      .map((id, at) => ({ id, before: score(base.attemptsAt(id)), after: score(head.attempts[at]), group: head.itemGroups[at] ?? null }))
      .filter((pair) => pair.before !== null && pair.after !== null);
    const test = (some) => paired(some.map((pair) => pair.after - pair.before), margin, some.map((pair) => pair.group));
    const measures = pairs.length ? [{ score: null, sign: 1, width: 1, margin, pairs, test }] : [];
    const gated = scores.filter((change) => change.measure.isGated).sort((a, b) => (a.measure.name < b.measure.name ? -1 : 1));
    for (const { measure, pairs: own } of gated) {
      measures.push({ ...measure, score: measure, pairs: own, test: (some) => ep.boundedTest(some, measure) });
    }
    return measures;
  }

  function split(measure, causeOf) {
    const parts = {};
    for (const cause of Object.keys(CAUSES)) {
      const moved = measure.pairs.filter((pair) => pair.after !== pair.before && causeOf(pair.id) === cause);
      const idsGoing = (way) => moved.filter((pair) => way * measure.sign * (pair.after - pair.before) > 0).map((pair) => pair.id);
      const share = ep.statistics.sum(moved.map((pair) => pair.after - pair.before)) / measure.pairs.length;
      parts[cause] = { worse: idsGoing(-1), better: idsGoing(1), items: moved.length, share };
    }
    return { measure, parts };
  }

  function isMovedByRegrading({ measure, parts }, causeOf, measureCount) {
    const { EPSILON } = ep.statistics;
    if (!parts.grading.items || Math.abs(parts.grading.share) < measure.margin - EPSILON) return false;
    const regradedAlone = measure.pairs.map((pair) => (causeOf(pair.id) === "grading" ? pair : { ...pair, after: pair.before }));
    return measure.test(regradedAlone).p * measureCount < 0.05 - EPSILON;
  }

  /** What a comparison gains by knowing the answers: its splits, and whether the grading changed. */
  function of(comparison) {
    const { base, head } = comparison;
    const edited = new Set(comparison.edited);
    const answerIn = (run, id) => run.answers[run.positions.get(id)];
    function causeOf(id) {
      if (edited.has(id)) return "dataset";
      return answerIn(head, id) && answerIn(head, id) === answerIn(base, id) ? "grading" : "system";
    }
    const all = !comparison.isUnpaired && base.answers.length && head.answers.length ? gatedMeasures(comparison).map((measure) => split(measure, causeOf)) : [];
    const foreign = ({ measure, parts }) => ((Math.abs(parts.grading.share) + Math.abs(parts.dataset.share)) / measure.width).toFixed(9);
    const hasOtherGrading = Object.entries(head.grading).some(([part, checksum]) => (base.grading[part] ?? checksum) !== checksum);
    const splits = all.filter(({ parts }) => parts.grading.items || parts.dataset.items || (hasOtherGrading && parts.system.items));
    splits.sort((a, b) => !!a.measure.score - !!b.measure.score || foreign(b) - foreign(a));
    return {
      splits,
      regraded: new Set(splits.flatMap(({ parts }) => [...parts.grading.worse, ...parts.grading.better])),
      hasOtherGrading,
      isGradingChanged: hasOtherGrading || all.some((each) => isMovedByRegrading(each, causeOf, all.length)),
    };
  }

  const size = ({ score }, change) => (score ? ep.scoreWords.signed(score, change) : ep.numbers.points(change));

  function sentence({ measure, parts }, labels) {
    const total = size(measure, ep.statistics.sum(Object.values(parts).map((part) => part.share)));
    const start = measure.score ? `The score ${measure.name} moved ${total}` : `The pass rate moved ${total} points`;
    const shares = Object.entries(parts)
      .filter(([, part]) => part.items)
      .map(([cause, part]) => `${size(measure, part.share)} from ${labels[cause].name.toLowerCase()} (${ep.numbers.count(part.items, labels[cause].kind)})`);
    if (!parts.system.items) shares.push("nothing from the system");
    const listed = [shares.slice(0, -1).join(", "), shares.at(-1)].filter(Boolean).join(" and ");
    const doubt = labels.system === EITHER ? " Where the answer and the grading both changed, the two cannot be told apart." : "";
    return `${start}: ${listed}.${doubt}`;
  }

  function someItems(head, label, ids) {
    const links = ids.slice(0, MOST_ITEMS).flatMap((id, index) => [index > 0 && ", ", ep.link(head.address(id), id)]);
    const more = ids.length > MOST_ITEMS && ` and ${ep.numbers.whole(ids.length - MOST_ITEMS)} more`;
    return ids.length > 0 && h("p", {}, `${label}: `, links, more);
  }

  function splitView({ measure, parts }, { head, isGradingChanged }) {
    const labels = isGradingChanged && parts.system.items ? { ...CAUSES, system: EITHER } : CAUSES;
    const largest = Math.max(...Object.values(parts).map((part) => Math.abs(part.share))) || 1;
    const rows = Object.entries(parts).map(([cause, { share, worse, better }]) => {
      const style = `${share > 0 ? "left" : "right"}:50%;width:${(50 * Math.abs(share)) / largest}%`;
      return h("div", {},
        h("p", {}, h("b", {}, labels[cause].name), " ", h("small", {}, labels[cause].meaning)),
        h("div", { class: "ep-pull", "aria-hidden": "true" }, h("i", { class: share * measure.sign > 0 ? "gain" : "loss", style })),
        h("p", {}, size(measure, share)),
        h("div", {}, someItems(head, "Worse", worse), someItems(head, "Better", better)));
    });
    return h("div", { class: "ep-split" }, h("p", {}, sentence({ measure, parts }, labels)), rows);
  }

  ep.causes = {
    of,
    view: (comparison) => comparison.splits.slice(0, MOST_SPLITS).map((each) => splitView(each, comparison)),
    qualified: ({ isGradingChanged }, verdict) =>
      isGradingChanged && /^(Better|Slightly better)/.test(verdict) ? verdict.replace(/\.?$/, ", though the grading changed$&") : verdict,
  };
})(evalpages);
