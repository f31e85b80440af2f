// Whether the cheaper one is good enough: the twin of analysis/compare/no_worse.py and no_worse_words.py.
((ep) => {
  const { h } = ep;
  const GRAVEST_FIRST = ["no", "not_shown", "yes"];
  const TONES = { no: "failed", not_shown: "", yes: "passed" };
  const LEAST_COVERAGE = 0.8;
  const ITEMS = 1000;
  const DOUBTS = {
    errors: "with its errors counted as failures, it may be worse by more than that",
    coverage: "it measured too few of the same items",
    grading: "the two were graded differently",
    scale: "the two seem to have it on different scales",
  };

  function scoreWithErrorsAsFails(run, id) {
    let attempts = run.attemptsAt(id);
    const gradersOwn = run.graderErrors.find(([item]) => item === id)?.[1] ?? 0;
    for (let left = gradersOwn; left > 0; left--) attempts = attempts.replace("E", "");
    return ep.statistics.score(attempts.replaceAll("E", "F"));
  }

  function lowestWithErrorsAsFails({ base, head, margin, corrected }) {
    const rows = head.ids
      .map((id, at) => [corrected.includes(id) ? null : scoreWithErrorsAsFails(base, id), scoreWithErrorsAsFails(head, id), head.itemGroups[at]])
      .filter(([before, after]) => before !== null && after !== null);
    return ep.statistics.paired(rows.map(([before, after]) => after - before), margin, rows.map((row) => row[2])).lo;
  }

  function forMeasure(comparison, score, test, margin) {
    const { EPSILON } = ep.statistics;
    const { base } = comparison;
    const found = { answer: "not_shown", score, margin };
    if (!test.n) return found;
    const sign = score?.sign ?? 1;
    const gain = sign * test.diff;
    const [least, most] = [sign * test.lo, sign * test.hi].sort((a, b) => a - b);
    const baseValues = score ? base.scores.find(({ name }) => name === score.name).values : base.attempts.map(ep.statistics.score);
    if (score && !score.hasDirection && Math.max(-least, most) >= margin - EPSILON) found.doubt = "direction";
    else if (most < -margin - EPSILON) found.answer = "no";
    else if (least <= -margin + EPSILON) {
      if (gain > -margin + EPSILON) found.itemsNeeded = Math.max(Math.ceil(test.n * ((gain - least) / (gain + margin)) ** 2), test.n + 1);
    } else if (comparison.isUnpaired) found.doubt = "sample";
    else if (test.n < LEAST_COVERAGE * baseValues.filter((value) => value !== null).length) found.doubt = "coverage";
    else if (!score && lowestWithErrorsAsFails(comparison) <= -margin) found.doubt = "errors";
    else if (comparison.hasOtherGrading) found.doubt = "grading";
    else if (score?.isRescaled) found.doubt = "scale";
    else found.answer = "yes";
    return found;
  }

  /** Over the pass rate and every gated score. `margin` is a share of each one's scale, or null for its own. */
  function noWorse(comparison, margin) {
    const gated = comparison.scores.filter((change) => change.measure.isGated).sort((a, b) => (a.measure.name < b.measure.name ? -1 : 1));
    const found = gated.map(({ measure, test }) => forMeasure(comparison, measure, test, margin === null ? measure.margin : margin * measure.width));
    if (comparison.test.n || !gated.length) found.unshift(forMeasure(comparison, null, comparison.test, margin ?? comparison.margin));
    return found.sort((a, b) => GRAVEST_FIRST.indexOf(a.answer) - GRAVEST_FIRST.indexOf(b.answer))[0];
  }

  function answerText({ answer, score, margin, doubt, itemsNeeded }) {
    const { trimmed, whole } = ep.numbers;
    const [what, size] = score ? [`the score ${score.name}`, trimmed(margin, 4)] : ["the pass rate", `${trimmed(100 * margin)} points`];
    if (answer === "yes") return `Yes: ${what} is not worse by more than ${size}.`;
    if (answer === "no") return `No: ${what} is worse by more than ${size}.`;
    if (doubt === "direction") return `Not shown: ${what} may differ by more than ${size}, and nothing says which way is better.`;
    if (doubt === "sample") return `Not shown: ${what} is within ${size}, but the two ran different items.`;
    if (doubt) return `Not shown: ${what} is within ${size} on the shared items, but ${DOUBTS[doubt]}.`;
    const more = itemsNeeded ? ` At this difference, about ${whole(itemsNeeded)} items would show that it is not.` : "";
    return `Not shown: ${what} may be worse by more than ${size}.${more}`;
  }

  function savingText({ ratios }) {
    const { cost, trimmed, whole } = ep.numbers;
    const [, ratio] = ratios.find(([metric]) => metric === "cost");
    if (!ratio.n) return "The costs cannot be compared: one is missing, or only estimated.";
    const [before, after] = ratio.means;
    const change = Math.abs(after - before);
    if (change < ep.statistics.EPSILON) return "The cost is the same.";
    const way = after < before ? "less" : "more";
    const share = before ? `${trimmed((100 * change) / before, 1)}% ` : "";
    return `It costs ${share}${way}: ${cost(after)} an item against ${cost(before)}, or ${cost(ITEMS * change)} ${way} per ${whole(ITEMS)} items.`;
  }

  /** The answer, with a box for the margin, which the address keeps in percent. */
  ep.noWorseView = (comparison) => {
    const [base, head] = [comparison.base.run, comparison.head.run];
    const answer = h("div", { "aria-live": "polite" });
    const usual = ep.numbers.trimmed(100 * comparison.margin);
    const box = h("input", { type: "number", min: 0, max: 100, step: "any", placeholder: usual, value: ep.state.read().get("margin") });
    function show() {
      const isValid = box.valueAsNumber > 0 && box.valueAsNumber < 100;
      if (box.value && !isValid) return answer.replaceChildren(h("p", { class: "ep-notice" }, "Give a margin above 0 and below 100."));
      const found = noWorse(comparison, isValid ? box.valueAsNumber / 100 : null);
      return answer.replaceChildren(h("div", { class: `ep-verdict ${TONES[found.answer]}` },
        h("p", { class: "ep-lead" }, h("b", {}, answerText(found))),
        h("p", {}, savingText(comparison))));
    }
    box.addEventListener("input", () => {
      ep.state.write({ margin: box.value });
      show();
    });
    show();
    return h("div", { class: "ep-no-worse" },
      h("h2", {}, "Is the second good enough?"),
      h("div", { class: "ep-form" }, h("label", {}, "Loss to accept, in points of 100", box)),
      answer,
      base.line !== head.line && [base, head].map((run) =>
        run.unpooled && (run.isPool || !run.pooled) && h("p", { class: "ep-note" }, run.unpooled)));
  };
})(evalpages);
