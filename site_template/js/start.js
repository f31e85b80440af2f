// Runs on every page load, and again whenever a host site's instant navigation swaps the page in.
((ep) => {
  const root = document.querySelector(".ep");
  ep.controller?.abort();
  ep.controller = new AbortController();
  ep.signal = ep.controller.signal;
  ep.root = new URL(root.dataset.root || ".", location.href);

  // Instant navigation would swallow changes of the address's hash, which these pages live on.
  ep.listen(root, "click", (event) => event.target.closest("a") && event.stopPropagation());

  const each = (selector, start) => document.querySelectorAll(selector).forEach(async (element) => {
    try {
      await start(element);
    } catch (error) {
      ep.showError(element, error);
      throw error;
    }
  });

  each(".ep-toolbar > a", (link) => (link.ariaCurrent = link.pathname === location.pathname ? "page" : null));
  each(".ep-search", ep.startSearch);
  each(".ep-table:not(.ep-comparison *)", (element) => ep.tables.enliven(element));
  each(".ep-grid", ep.startGrid);
  each(".ep-comparison", ep.startComparison);
  each(".ep-pair", ep.markDifferences);
  each(".ep-compare", ep.startCompare);
  each(".ep-failures", ep.startFailures);
  each(".ep-shown", (shown) => ep.startItem(root.querySelector(".ep-history"), shown));
  each(".ep-copyable pre", (text) => text.before(ep.h("button", {
    async onclick() {
      getSelection().selectAllChildren(text);
      await navigator.clipboard?.writeText(text.textContent).then(() => (this.textContent = "Copied"), () => {});
    },
  }, "Copy")));
  // Material opens every fold for printing, so a score remembers how its reader left it.
  each(".ep-score > summary", (line) => ep.listen(line, "click", () => line.parentNode.toggleAttribute("data-folded", line.parentNode.open)));
  ep.startJumps();
  ep.tables.start(root);
  ep.startCharts(root);
})(evalpages);
