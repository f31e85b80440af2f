// Any two runs, compared in the browser and laid out like pages/comparison.html.
((ep) => {
  const { h } = ep;
  const LISTS = {
    broke: "Broke",
    fixed: "Fixed",
    still_failing: "Still failing",
    ungraded: "Errored or unscored in either run",
    corrected: "Corrected in only one run",
    added: "Added",
    dropped: "Dropped",
    edited: "Edited",
  };
  const POOLED = "~pooled";
  const TONES = { worse: "failed", slightly_worse: "errored", better: "passed", slightly_better: "passed" };

  function itemList(comparison, name, edited) {
    const { base, head } = comparison;
    const isFlip = ["broke", "fixed"].includes(name);
    const flag = (word) => [" ", h("b", { class: "ep-new" }, word)];
    const rows = comparison[name].map((id) => [
      [ep.link((head.has(id) ? head : base).address(id), id), head.corrected.includes(id) && flag("corrected"), edited.has(id) && flag("edited"), isFlip && comparison.regraded.has(id) && flag("regraded")],
      ep.marks.outcome(base.attemptsAt(id)),
      ep.marks.outcome(head.attemptsAt(id)),
      head.what(id) ?? base.what(id) ?? "",
    ]);
    const about = ["fixed", "dropped"].includes(name) ? "What had gone wrong" : "What went wrong";
    return rows.length > 0 && [
      h("h2", {}, `${LISTS[name]} (${ep.numbers.whole(rows.length)})`),
      ep.tables.plain(`${name}-items`, LISTS[name], ["Item", "Before", "After", about], rows),
    ];
  }

  /** One line, where there is no table. */
  function section(heading, table, note) {
    if (table) return [h("h2", {}, heading), table];
    return h("div", { class: "ep-empty" }, h("h2", {}, heading), " ", h("p", { class: "ep-note" }, note));
  }

  /** pages/comparison.html says the same. */
  function recordNote(head) {
    return !head.isPool && head.judgedByRecord && h("p", { class: "ep-note ep-alone" },
      "These are the two runs alone. ", ep.link(`runs/${head.slug}.html`, `The decision on ${head.label}`),
      " goes by how each item usually does, so it can differ.");
  }

  function view(comparison) {
    const { words, tables } = ep;
    const [base, head] = [comparison.base.run, comparison.head.run];
    const edited = new Set(comparison.edited);
    const fact = (label, run) => h("div", {}, h("dt", {}, label), h("dd", {}, ep.runLink(run), run.title && ` · ${run.title}`));
    const poolOf = (run) => JSON.stringify(run.isPool ? run.pooled : [run.slug]);
    const ratioHeadings = ["Per item", "Average", "Median", "Change (95% interval)", "Verdict"];
    const sliceHeadings = ["Slice", "#Items", "#Broke", "#Fixed", "#Points", "#Adjusted p", "Verdict"];
    const setUp = tables.plain("set-up", "Set-up", ["What", "Before", "After"], comparison.differences);
    const ratios = comparison.ratios.some(([, ratio]) => ratio.n) &&
      tables.plain("ratios", "Cost, latency and steps", ratioHeadings, comparison.ratios.map(words.ratioRow));
    return h("div", { class: "ep-comparison", "data-base": base.slug, "data-head": head.slug, "data-base-pool": poolOf(base), "data-head-pool": poolOf(head) },
      h("dl", { class: "ep-facts" }, fact("Before", base), fact("After", head)),
      recordNote(head),
      h("div", { class: `ep-verdict ${TONES[ep.scoreWords.leadingVerdict(comparison)] ?? ""}` },
        (comparison.test.n > 0 || !comparison.scores.length) && h("p", { class: "ep-lead" }, `${words.counts(comparison)} `, h("b", {}, ep.causes.qualified(comparison, words.verdict(comparison)))),
        comparison.test.n > 0 && !comparison.isUnpaired && h("p", {}, "Pass rate on the items in both runs: ", h("b", { class: "ep-rates" }, words.rates(comparison))),
        comparison.scores.length > 0 && h("p", { class: !comparison.test.n && "ep-lead" }, ep.scoreWords.findings(comparison)),
        words.caveats(comparison).map((caveat) => h("p", { class: "ep-note" }, caveat)),
        comparison.test.n > 0 && h("details", { class: "ep-sure" },
          h("summary", {}, "How sure is this?"),
          h("p", {}, `The pass rate changed by ${words.figures(comparison)}.`),
          h("p", { class: "ep-note" }, words.HOW_TO_READ_A_CHANGE))),
      ep.causes.view(comparison),
      !comparison.broke.length && ep.scoreWords.sections(comparison),
      section("What differs in the set-up", setUp, "Nothing that the runs record."),
      Object.keys(LISTS).map((name) => itemList(comparison, name, edited)),
      comparison.broke.length > 0 && ep.scoreWords.sections(comparison),
      section("Cost, latency and steps", ratios, "Not recorded in both runs."),
      comparison.slices.length > 0 && h("h2", {}, "Slices"),
      tables.plain("slice", "Slices", sliceHeadings, words.sliceRows(comparison)),
      comparison.slices.length > 0 && words.explained(words.HOW_TO_READ_SLICES));
  }

  /** A run, or the variant whose runs are pooled with it. No slug has this ending. */
  function choiceNamed(catalog, name) {
    const run = catalog.find(name);
    if (run) return { ...run, value: run.slug };
    const latest = catalog.find(name.slice(0, -POOLED.length));
    if (!name.endsWith(POOLED) || !latest?.pooled) return undefined;
    const label = `${latest.line ?? "default"}, ${latest.pooled.length} runs pooled`;
    return { ...latest, value: name, isPool: true, label, fullLabel: label, title: null, day: "" };
  }

  function picker(catalog) {
    const option = (run) => h("option", { value: run.value }, [run.fullLabel, run.title, run.day].filter(Boolean).join(" · "));
    const names = [...catalog.runs.map((run) => run.slug), ...catalog.runs.filter((run) => run.pooled).map((run) => run.slug + POOLED)];
    const choices = names.map((name) => choiceNamed(catalog, name));
    return h("select", {}, catalog.suites.map((suite) =>
      h("optgroup", { label: suite.name }, choices.filter((run) => run.suite === suite).reverse().map(option))));
  }

  ep.startCompare = async (element) => {
    const catalog = await ep.catalog();
    const [basePicker, headPicker] = [picker(catalog), picker(catalog)];
    const result = h("div");

    async function show() {
      const state = ep.state.read();
      const newest = catalog.runs.findLast((run) => run.against && !run.branch) ?? catalog.runs.at(-1);
      const headName = state.get("head") ?? newest.slug;
      const baseName = state.get("base") ?? catalog.find(headName)?.against ?? headName;
      const [base, head] = [baseName, headName].map((name) => choiceNamed(catalog, name));
      if (!base || !head) throw new Error(`No run is named ${base ? headName : baseName}. Choose two runs above.`);
      [basePicker.value, headPicker.value] = [base.value, head.value];
      ep.state.write({ base: base.value, head: head.value });
      const numbers = await Promise.all([base, head].map(ep.runNumbers));
      if (basePicker.value !== base.value || headPicker.value !== head.value) return;
      const comparison = ep.samples.fairComparison(...numbers);
      const [details, goodEnough] = [view(comparison), ep.noWorseView(comparison)];
      // Between two variants that is the question, and between two runs of one it is an afterthought.
      const isAsked = state.has("margin") || base.line !== head.line;
      result.replaceChildren(...(isAsked ? [goodEnough, details] : [details, goodEnough]));
      ep.startComparison(details);
    }

    const update = () => show().catch((error) => ep.showError(result, error));
    function choose(base, head) {
      const tableSettings = Object.fromEntries([...ep.state.read().keys()].map((key) => [key, null]));
      ep.state.write({ ...tableSettings, base, head, margin: ep.state.read().get("margin") }, { isStep: true });
      update();
    }
    element.replaceChildren(
      h("div", { class: "ep-form", onchange: () => choose(basePicker.value, headPicker.value) },
        h("label", {}, "Before", basePicker),
        h("button", { onclick: () => choose(headPicker.value, basePicker.value) }, "⇄ Swap"),
        h("label", {}, "After", headPicker)),
      result);
    ep.listen(window, "hashchange", update);
    await update();
  };
})(evalpages);
