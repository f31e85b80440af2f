// In a comparison's lists, a button on each row opens both results side by side.
((ep) => {
  const { h } = ep;

  async function side(heading, run, id) {
    const numbers = await ep.runNumbers(run);
    return h("div", { class: "ep-side" },
      h("p", { class: "ep-side-head" }, `${heading}: `, ep.runLink(run)),
      numbers.has(id) ? await ep.result(run, numbers.chunk(id), id) : h("p", { class: "ep-note" }, "Not in this run."));
  }

  /** Of each side's pooled runs, the latest one that shows which way the item went. */
  async function tellingRuns({ base, head, basePool, headPool }, id) {
    const catalog = await ep.catalog();
    const pools = basePool ? [basePool, headPool].map((pool) => JSON.parse(pool)) : [[base], [head]];
    const [before, after] = await Promise.all(pools.map((slugs) => Promise.all(slugs.map((slug) => ep.runNumbers(catalog.find(slug))))));
    const share = (...runs) => ep.statistics.score(runs.map((run) => run.attemptsAt(id)).join(""));
    const way = Math.sign(share(...after) - share(...before));
    function furthest(runs, sign) {
      const graded = runs.filter((run) => share(run) !== null);
      return (graded.sort((a, b) => sign * (share(a) - share(b))).at(-1) ?? runs.at(-1)).run;
    }
    return [furthest(before, -way), furthest(after, way)];
  }

  async function fill(cell, slugs, id) {
    const [base, head] = await tellingRuns(slugs, id);
    const sides = await Promise.all([side("Before", base, id), side("After", head, id)]);
    const pair = h("div", { class: "ep-pair" }, sides);
    ep.markDifferences(pair);
    const results = [...pair.querySelectorAll(".ep-result")];
    for (const result of results) ep.traces.start(result);
    const traces = results.map((result) => ep.traces.telling(result).querySelector(".ep-trace")).filter(Boolean);
    cell.replaceChildren(pair);
    if (traces.length < 2) return;
    const { sentence } = ep.markDivergence(traces, ["the run before", "the run after"]);
    pair.before(h("p", { class: "ep-divergence" }, sentence));
  }

  function addOpener(row, slugs) {
    const id = row.querySelector("a").textContent;
    row.opener ??= row.insertCell().appendChild(h("button", {
      class: "ep-opener",
      "aria-label": `Side by side: ${id}`,
      onclick() {
        const wasOpen = this.ariaExpanded === "true";
        this.ariaExpanded = String(!wasOpen);
        if (wasOpen) return row.nextElementSibling.remove();
        const cell = h("td", { colspan: row.cells.length }, "Loading…");
        row.after(h("tr", { class: "ep-opened" }, cell));
        return fill(cell, slugs, id).catch((error) => ep.showError(cell, error));
      },
    }, "Side by side"));
    row.opener.ariaExpanded = "false";
  }

  /** `element` holds a comparison, whether the build wrote it or the browser made it. */
  ep.startComparison = (element) => {
    for (const table of element.querySelectorAll(".ep-table")) {
      const isOfItems = table.dataset.name.endsWith("-items");
      ep.tables.enliven(table, isOfItems ? (row) => addOpener(row, element.dataset) : null);
      if (isOfItems) table.querySelector("thead tr").insertCell();
    }
    // The pairs written out for readers without JavaScript would only repeat the buttons.
    for (const written of element.querySelectorAll(".ep-written:not([open])")) written.remove();
  };
})(evalpages);
