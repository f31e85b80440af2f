// Changes in scores, in words and tables: the twin of outputs/wording/score_words.py.
((ep) => {
  const { h } = ep;
  const TOLD = 3;
  const MOST_DIGITS = 6;
  const NAMED = 3;
  const FALLS_SCORES = 5;
  const FALLS_ITEMS = 5;
  const BRIEF_VERDICTS = {
    worse: "Worse",
    slightly_worse: "Slightly worse",
    better: "Better",
    slightly_better: "Slightly better",
    no_meaningful_change: "No meaningful change",
    unclear: "Could be noise",
  };

  const HOW_TO_READ_CHANGES = "The true change is very likely within the range in brackets (a 95% interval). p is how often luck alone would give a change this large: under 0.05 counts as more than noise. It is adjusted upwards where several scores count towards the decision.";

  const subject = ({ name }) => (name === "score" ? "The score" : `The score ${name}`);
  const text = (measure, value) => (measure.isPercent ? ep.numbers.percent(value) : ep.numbers.fixed(value, measure.digits));

  function magnitude(measure, change) {
    if (measure.isPercent) return `${ep.numbers.points(Math.abs(change)).replace("+", "")} points`;
    let size = text(measure, Math.abs(change));
    if (!/[1-9]/.test(size)) {
      const digits = Math.max(1, Math.min(MOST_DIGITS, -Math.floor(Math.log10(Math.abs(change)))));
      size = ep.numbers.fixed(Math.abs(change), digits).replace(/0+$/, "");
    }
    return /[1-9]/.test(size) ? size : text(measure, 0);
  }

  function signed(measure, change) {
    const size = magnitude(measure, change);
    return size === magnitude(measure, 0) ? size : (change < 0 ? "-" : "+") + size;
  }

  function briefVerdict({ measure, test, isReal }) {
    if (Math.abs(test.diff) < ep.statistics.EPSILON * measure.width) return "Unchanged";
    if (isReal && !measure.hasDirection) return test.diff > 0 ? "Up" : "Down";
    return BRIEF_VERDICTS[test.verdict];
  }

  function verdict(change) {
    const { measure, test, isReal } = change;
    const name = briefVerdict(change);
    const margin = magnitude(measure, measure.margin);
    if (test.verdict.startsWith("slightly")) return `${name}: more than noise, but under the margin of ${margin}.`;
    if (isReal) return `${name}: more than noise.`;
    if (test.verdict === "no_meaningful_change") return `${name}: any difference is under ${margin}.`;
    return test.isDiscounted ? `${name}, given how many scores were checked.` : `${name}.`;
  }

  function movement(change, comparison) {
    const { measure, test, means } = change;
    const found = ep.causes.qualified(comparison, verdict(change)).replace(":", ", by");
    const moved = `${test.diff < 0 ? "fell" : "rose"} by ${magnitude(measure, test.diff)}`;
    const ends = `from ${text(measure, means[0])} to ${text(measure, means[1])}`;
    return `${subject(measure)} ${moved}, ${ends}: ${found[0].toLowerCase()}${found.slice(1)}`;
  }

  /** Which scores moved, by how much, and whether it is noise. */
  function findings(comparison) {
    const { scores, test } = comparison;
    const { whole } = ep.numbers;
    const moved = scores.filter((change) => change.isReal || change.isPossibleLoss);
    const sentences = moved.slice(0, TOLD).map((change) => movement(change, comparison));
    const names = moved.slice(TOLD).map((change) => change.measure.name);
    if (names.length) {
      const more = names.length > NAMED ? ` and ${whole(names.length - NAMED)} more` : "";
      sentences.push(`Also moved: ${names.slice(0, NAMED).join(", ")}${more}.`);
    }
    const calm = scores.length - moved.length;
    if (calm === 1 && !moved.length) sentences.push(`${subject(scores[0].measure)} moved no more than noise.`);
    else if (calm === 2 && !moved.length) sentences.push("Neither score moved by more than noise.");
    else if (calm && !moved.length) sentences.push(`None of the ${whole(calm)} scores moved by more than noise.`);
    else if (calm && !test.n) sentences.push(`The other ${calm === 1 ? "score" : `${whole(calm)} scores`} moved no more than noise.`);
    return sentences.join(" ");
  }

  function changeRow(change, comparison) {
    const { measure, test, means } = change;
    const span = `${signed(measure, test.lo)} to ${signed(measure, test.hi)}`.replaceAll(" points", "");
    const figures = `${signed(measure, test.diff)} (${span}), ${ep.numbers.p(test.p_adjusted ?? test.p)}`;
    const averages = means.map((each) => text(measure, each)).join(" → ");
    return [measure.name, averages, figures, ep.causes.qualified(comparison, verdict(change)), ep.numbers.whole(test.n)];
  }

  function fallRows({ scores, head }) {
    const rows = [];
    const lost = scores.filter(({ measure, test }) => measure.hasDirection && measure.sign * test.diff < -ep.statistics.EPSILON);
    for (const { measure, pairs } of lost.slice(0, FALLS_SCORES)) {
      const loss = (pair) => measure.sign * (pair.before - pair.after);
      const falls = pairs.filter((pair) => loss(pair) > 0).sort((a, b) => loss(b) - loss(a));
      for (const { id, before, after } of falls.slice(0, FALLS_ITEMS)) {
        const values = [text(measure, before), text(measure, after), signed(measure, after - before)];
        rows.push([ep.link(head.address(id), id), measure.name, ...values]);
      }
    }
    return rows;
  }

  /** The sections on scores, as pages/comparison.html has them. */
  function sections(comparison) {
    if (!comparison.scores.length) return [];
    const changeHeadings = ["Score", "Average", "Change (95% interval)", "Verdict", "Items"];
    const label = "Items whose scores worsened most";
    const falls = ep.tables.plain("falls-items", label, ["Item", "Score", "#Before", "#After", "#Change"], fallRows(comparison));
    return [
      h("h2", {}, "Scores"),
      ep.tables.plain("scores", "Scores", changeHeadings, comparison.scores.map((change) => changeRow(change, comparison))),
      ep.words.explained(HOW_TO_READ_CHANGES),
      falls && h("h2", {}, label),
      falls,
    ];
  }

  /** The verdict that colours a comparison: a worse score's, else the pass rate's or the first score's. */
  function leadingVerdict({ scores: [first], test }) {
    if (first?.measure.isGated && first.measure.hasDirection && (first.test.verdict === "worse" || !test.n)) return first.test.verdict;
    return test.verdict;
  }

  ep.scoreWords = { signed, findings, sections, leadingVerdict };
})(evalpages);
