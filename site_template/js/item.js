// The item page: shows the result of whichever run the address names, at the place that it names.
((ep) => {
  const { h } = ep;
  const SHOWN_DOTS = 200; // about five rows; years of runs would push the result out of reach

  /** Hides all but the latest dots behind a button. */
  function foldOlder(dots) {
    const older = dots.slice(0, -SHOWN_DOTS);
    if (!older.length) return;
    const button = h("button", { class: "ep-unfold" }, `Show ${ep.numbers.count(older.length, "older run")}`);
    button.addEventListener("click", () => {
      for (const dot of older) dot.hidden = false;
      if (document.activeElement === button) older[0].focus();
      button.remove();
    });
    for (const dot of older) dot.hidden = true;
    dots[0].before(button);
  }

  ep.startItem = async (history, shown) => {
    const latest = [...shown.childNodes];
    // The dots come without addresses, which only this script could follow.
    for (const dot of history.querySelectorAll(".ep-dots a")) dot.href = `#${dot.id}`;
    const catalog = await ep.catalog();
    const places = history.dataset.places.split(",");
    const runs = catalog.runs.filter((run) => run.suite.slug === history.dataset.suite);
    const placeOf = new Map(runs.map((run, index) => [run, places[index]]));

    for (const line of history.children) {
      const belongs = (run) => ("branches" in line.dataset ? run.branch : !run.branch && run.line === (line.dataset.line ?? null));
      const own = runs.filter((run) => belongs(run) && placeOf.get(run));
      const dots = own.map((run) => ep.marks.dot(placeOf.get(run)[0], `#${run.slug}`, run.label, { id: run.slug }));
      line.querySelector(".ep-dots").replaceChildren(...dots);
      foldOlder(dots);
      line.querySelector(".ep-older")?.remove();
    }

    const showMarking = ep.startMarking(shown);

    async function contentFor(name) {
      const run = catalog.find(name);
      if (!placeOf.get(run)) {
        return [h("p", { class: "ep-notice" }, `This item has no result in a run named ${name}.`), ...latest];
      }
      if (run.slug === shown.dataset.run) return latest;
      const about = [run.title, run.day].filter(Boolean).join(" · ");
      return [
        h("h2", { id: "_result" }, "Result in ", ep.runLink(run), " ", h("small", {}, about)),
        await ep.result(run, placeOf.get(run).slice(1), shown.dataset.item),
      ];
    }

    /** The latest earlier run of the same variant in which an attempt passed. */
    const lastPass = (run) => runs.findLast((other) =>
      other.order < run.order && other.line === run.line && !other.branch && /^[PM]/.test(placeOf.get(other)));

    async function passBeside(run, result) {
      const attempts = [...result.querySelectorAll(".ep-attempt")];
      const number = (attempt) => `attempt ${attempts.indexOf(attempt) + 1}`;
      const failing = ep.traces.telling(result);
      const own = result.querySelector("[data-passed]");
      if (own) return ep.beside([`✓ Passed: ${number(own)}`, own], [`✗ Failed: ${number(failing)}`, failing]);
      const earlier = lastPass(run);
      const other = await ep.result(earlier, placeOf.get(earlier).slice(1), shown.dataset.item);
      const passing = other.querySelector("[data-passed]") ?? other;
      return ep.beside([["✓ Last pass: ", ep.runLink(earlier)], passing], [["✗ Failure: ", ep.runLink(run)], failing]);
    }

    /** Offers a pass beside a failure, or shows them if `isOpen`. Says whether it showed them. */
    async function offerPass(run, result, isOpen) {
      result.querySelector(".ep-beside")?.remove();
      const hasOwn = result.querySelector("[data-passed]");
      const canCompare = /^[FME]/.test(placeOf.get(run)) && (hasOwn || lastPass(run));
      if (!canCompare || !result.querySelector(".ep-trace, .ep-output")) return false;
      const words = `Show beside ${hasOwn ? "a passing attempt" : "the last pass"}`;
      const link = h("a", { href: `#${run.slug}${isOpen ? "" : "/beside"}` }, isOpen ? "Close the side-by-side view" : words);
      const box = h("div", { class: "ep-beside" }, h("p", {}, link));
      const outcome = result.querySelector(":scope > p:first-child");
      if (outcome) outcome.after(box);
      else result.prepend(box);
      if (isOpen) box.append(...(await passBeside(run, result)));
      if (isOpen) box.scrollIntoView({ block: "start" });
      return isOpen;
    }

    async function goToPlace(run, { attempt, place }) {
      const result = shown.querySelector(".ep-result");
      ep.traces.start(result, run.slug);
      if (await offerPass(run, result, place === "beside")) return true;
      if (!place && !attempt) return false;
      const attempts = [...result.querySelectorAll(".ep-attempt")];
      const meant = attempts[attempt - 1];
      if (meant) for (const each of attempts) each.open = each === meant;
      if (!place && meant) {
        for (let box = meant; box; box = box.parentElement.closest("details")) box.open = true;
        meant.querySelector("summary").focus({ preventScroll: true });
        meant.scrollIntoView({ block: "start" });
        return true;
      }
      if (place && place !== "beside" && ep.traces.show(result, attempt, place)) return true;
      let missing = place === "beside" ? "no pass to show beside it" : "no such turn, or its trace is not published";
      if (!place) missing = "no such attempt";
      result.before(h("p", { class: "ep-notice" }, `This result has ${missing}.`));
      return false;
    }

    async function show() {
      const { hash } = location;
      const decoded = (text) => new URLSearchParams(`run=${text.replace(/[+&]/g, encodeURIComponent)}`).get("run");
      // A run's own id may end as a place does.
      const address = catalog.find(decoded(hash.slice(1))) ? { run: hash.slice(1) } : ep.traces.parse(hash.slice(1));
      const typed = decoded(address.run);
      // The page's own anchors start with an underscore, which no run's address does.
      const isOwnAnchor = typed.startsWith("_") && !catalog.find(typed);
      if (isOwnAnchor && history.querySelector("[aria-current]")) return;
      const name = (!isOwnAnchor && typed) || shown.dataset.run;
      const content = await contentFor(name);
      if (hash !== location.hash) return;
      shown.replaceChildren(...content);
      const current = catalog.find(name)?.slug;
      for (const dot of history.querySelectorAll("a")) dot.ariaCurrent = dot.id === current ? "true" : null;
      history.querySelector("[aria-current][hidden]")?.parentElement.querySelector(".ep-unfold").click();
      const run = catalog.find(name);
      ep.showDefinition(placeOf.get(run) ? runs.indexOf(run) : -1, run);
      showMarking(placeOf.get(run) ? run : catalog.find(shown.dataset.run));
      const isAtPlace = placeOf.get(run) ? await goToPlace(run, address) : await goToPlace(catalog.find(shown.dataset.run), {});
      if (isAtPlace) return;
      const isOutOfSight = shown.getBoundingClientRect().top > innerHeight - 120;
      if (typed && !isOwnAnchor && isOutOfSight) shown.querySelector("h2").scrollIntoView({ block: "center" });
    }

    const update = () => show().catch((error) => ep.showError(shown, error));
    ep.listen(window, "hashchange", update);
    await update();
  };
})(evalpages);
