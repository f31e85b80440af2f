// The failure browser: its form, and keeping the view in step with the address.
((ep) => {
  const { h } = ep;
  const FILTERS = ["q", "suite", "variant", "run", "from", "to", "layer", "type", "tag", "state", "outcome", "undated", "group", "score", "limit"];
  const FIRST_PAGES = { "groups.page": null, "failures.page": null, "items.page": null, "scored.page": null };

  function currentFilters() {
    const state = ep.state.read();
    return Object.fromEntries(FILTERS.map((name) => [name, state.get(name) ?? ""]));
  }

  /** Each menu's label and its [value, text] choices. Case types and tags grow as runs load. */
  function menus(catalog, index) {
    const plain = (values) => [...new Set(values)].filter(Boolean).sort().map((value) => [value, value]);
    return {
      suite: ["Suite", catalog.suites.length > 1 ? catalog.suites.map((suite) => [suite.slug, suite.name]) : []],
      variant: ["Variant", plain(catalog.runs.map((run) => run.variant))],
      run: ["Run", catalog.runs.filter((run) => run.failures || run.scores.length).reverse().map((run) => [run.slug, run.fullLabel])],
      layer: ["Layer", [...Object.entries(catalog.layers), ["none", "Not attributed"]]],
      type: ["Case type", plain(index.labels.caseType)],
      tag: ["Tag", plain(index.labels.tags)],
      outcome: ["Outcome", plain(["failed", "mixed", "errored"])],
      state: ["State", Object.entries(catalog.states)],
      score: ["Score", plain(catalog.runs.flatMap((run) => run.scores))],
    };
  }

  function makeForm(catalog, index, change) {
    const controls = {};
    const field = (name, label, control, attributes) => {
      controls[name] = control;
      control.name = name;
      ep.watchEdits(control, (value, isStep) => change({ [name]: value }, isStep));
      return h("label", attributes, label, control);
    };
    const search = h("input", { type: "search" });
    const element = h("div", { class: "ep-form", role: "search" },
      field("q", "Search", search, { class: "ep-query" }),
      Object.entries(menus(catalog, index)).map(([name, [label]]) => field(name, label, h("select"))),
      field("limit", "As bad as, or worse", h("input", { type: "number", step: "any" })),
      field("from", "From", h("input", { type: "date" })),
      field("to", "To", h("input", { type: "date" })));

    function fill(filters) {
      for (const [name, [, choices]] of Object.entries(menus(catalog, index))) {
        const isListed = !filters[name] || choices.some(([value]) => value === filters[name]);
        const all = [["", "All"], ...choices, ...(isListed ? [] : [[filters[name], filters[name]]])];
        if (controls[name].length !== all.length || !isListed) {
          controls[name].replaceChildren(...all.map(([value, text]) => h("option", { value }, text)));
        }
        controls[name].parentElement.hidden = all.length === 1;
      }
      controls.limit.parentElement.hidden = !filters.score;
      for (const name of ["layer", "outcome", "state"]) controls[name].parentElement.hidden ||= Boolean(filters.score);
      search.placeholder = filters.score ? "Part of an item's id" : 'Words or a "phrase" in an input, answer, reason or error';
      for (const [name, control] of Object.entries(controls)) {
        if (control.value !== filters[name] && !ep.isHalfTyped(control)) control.value = filters[name];
      }
    }
    return { element, fill };
  }

  const download = (text) => ep.download("failures.csv", text);

  ep.startFailures = async (element) => {
    const catalog = await ep.catalog();
    const index = new ep.FailureIndex(catalog);
    const status = h("p", { class: "ep-lead", role: "status" });
    const chosenGroup = h("p");
    const undatedNote = h("p");
    let isLoading = false;
    let terms = []; // of the query that is drawn

    function change(settings, isStep = true) {
      ep.state.write({ ...settings, ...FIRST_PAGES }, { isStep });
      update();
    }
    const form = makeForm(catalog, index, change);
    const views = ep.failureViews(catalog, {
      chooseGroup: (group) => change({ group, view: "items" }),
      shownRuns: () => index.wantedRuns(currentFilters(), catalog.runs),
      countItems: (failures) => index.countItems(failures),
      terms: () => terms,
      excerpts: (failure) => index.excerpts(failure, terms),
    });
    const viewName = () => (ep.state.read().get("view") === "items" ? "items" : "failures");
    const switches = [["failures", "Every failure"], ["items", "By item"]].map(([name, text]) =>
      h("button", { value: name, onclick: () => change({ view: name === "items" && name }) }, text));
    const exporter = h("button", { onclick: () => download(views[viewName()].csv()) }, "Download CSV");
    const groups = h("div", {}, h("h2", {}, "Shared messages"), views.groups.element);
    const results = h("div", {},
      groups,
      h("h2", {}, "Matches"),
      h("div", { class: "ep-controls" }, switches, exporter),
      views.failures.element,
      views.items.element);
    const byScore = ep.scoreFinder(index.labels, download);
    element.replaceChildren(form.element, status, undatedNote, chosenGroup, results, byScore.element);

    async function drawScore(filters) {
      results.hidden = true;
      chosenGroup.replaceChildren();
      form.fill(filters);
      const summary = await byScore.show(index.wantedRuns(filters, catalog.runs), filters).catch((error) => error.message);
      if (!summary || !currentFilters().score) return;
      status.textContent = summary;
      element.ariaBusy = "false";
      form.fill(filters);
    }

    function drawUndated(filters) {
      const among = filters.score ? catalog.runs : index.runs;
      const total = index.wantedRuns({ ...filters, undated: true }, among).filter((run) => !run.date).length;
      undatedNote.hidden = !total || !(filters.from || filters.to);
      const [are, them] = total === 1 ? ["is", "it"] : ["are", "them"];
      const [fate, offer] = filters.undated ? ["included", `Leave ${them} out`] : ["left out", `Include ${them}`];
      const toggle = h("button", { onclick: () => change({ undated: !filters.undated && "yes" }) }, offer);
      undatedNote.replaceChildren(`${ep.numbers.count(total, "run")} with no date ${are} ${fate}. `, toggle);
    }

    function draw(filters) {
      drawUndated(filters);
      byScore.element.hidden = !filters.score;
      if (filters.score) return drawScore(filters);
      terms = ep.query.parse(filters.q);
      const found = index.search(filters);
      const waiting = index.pending(filters).length;
      const { count } = ep.numbers;
      form.fill(filters);
      const summary = found.length ? `${count(found.length, "failure")} of ${count(index.countItems(found), "item")}` : "No failure matches";
      status.textContent = waiting ? `${summary} so far; ${count(waiting, "run")} still loading…` : `${summary}.`;
      if (!found.length && !waiting && catalog.runs.some((run) => run.scores.length)) status.append(" Choose a score to see its worst items.");
      element.ariaBusy = String((exporter.disabled = waiting > 0));
      const clear = h("button", { onclick: () => change({ group: null, view: null }) }, "Show all messages");
      chosenGroup.replaceChildren(...(filters.group ? ["With messages like ", h("code", {}, filters.group), " ", clear] : []));
      results.hidden = !found.length;
      groups.hidden = Boolean(filters.group);
      views.groups.show(ep.gatherFailures(found, "group"));
      for (const button of switches) {
        button.ariaPressed = String(button.value === viewName());
        views[button.value].element.hidden = button.value !== viewName();
      }
      views[viewName()].show(viewName() === "items" ? ep.gatherFailures(found, "item") : found);
    }

    async function update() {
      draw(currentFilters());
      if (isLoading) return;
      isLoading = true;
      try {
        while (!currentFilters().score && index.pending(currentFilters()).length) {
          await index.loadSome(currentFilters());
          draw(currentFilters());
        }
      } catch (error) {
        status.textContent = error.message;
      } finally {
        isLoading = false;
      }
    }

    ep.listen(window, "hashchange", update);
    await update();
  };
})(evalpages);
