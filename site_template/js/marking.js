// The bar on an item's page with which a reader marks the shown answer, and goes on to the next.
((ep) => {
  const { h } = ep;
  const OPEN_KEY = "evalpages marking";
  const STORAGE_IS_BY_PAGE = location.protocol === "file:" && navigator.userAgent.includes("Firefox/");

  /** Whether the bar is open outlasts the page, but not the tab. */
  function wasOpen() {
    try {
      return sessionStorage.getItem(OPEN_KEY) === ep.root.pathname;
    } catch {
      return false;
    }
  }

  function rememberOpen(isOpen) {
    try {
      sessionStorage.setItem(OPEN_KEY, isOpen ? ep.root.pathname : "");
    } catch {
      // The reader opens it again on the next page.
    }
  }

  function keyButton(text, key, onclick) {
    return h("button", { onclick, "aria-keyshortcuts": key }, text, h("kbd", { "aria-hidden": "true" }, key));
  }

  /** Adds the bar below the result. Returns the function to call with each run that is shown. */
  ep.startMarking = (shown) => {
    const store = ep.markStore();
    let isOpen = wasOpen();
    let isLeaving = false; // a quick second key is meant for the next answer, not for this one
    let run;
    let answers;
    let answer;

    const attempt = (action) => () => action().catch((error) => say(error.message));
    const verdicts = {
      pass: keyButton("✓ Pass", "P", attempt(() => judge("pass"))),
      fail: keyButton("✗ Fail", "F", attempt(() => judge("fail"))),
    };
    const previous = keyButton("Previous", "K", attempt(() => go(-1)));
    const next = keyButton("Next", "J", attempt(() => go(1)));
    const note = h("input", { "aria-label": "Your note", "aria-keyshortcuts": "N", placeholder: "Note (write it first)" });
    const undo = h("button", { onclick: () => change({ verdict: "", note: "" }) }, "Unmark");
    const place = h("span", { class: "ep-note" });
    const name = h("b", { class: "ep-mark-item" }, shown.dataset.item);
    const message = h("p", { role: "status" });
    const opener = h("button", { onclick: attempt(() => setOpen(true)) }, "Mark this answer");
    const closer = h("button", { onclick: attempt(() => setOpen(false)) }, "Close");
    const noteBox = h("label", {}, note, h("kbd", { "aria-hidden": "true" }, "N"));
    const controls = h("div", { class: "ep-mark-controls" },
      h("div", {}, verdicts.pass, verdicts.fail, noteBox, undo),
      h("div", {}, previous, name, place, next, closer));
    const unsaved = h("span", {});
    const pending = h("div", { class: "ep-mark-pending" }, unsaved,
      h("button", { onclick: attempt(download) }, "Download sheet"),
      h("button", { onclick: discard }, "Discard all"));
    const bar = h("section", { class: "ep-marking", "aria-label": "Your marks", hidden: true }, opener, controls, message, pending);
    shown.after(bar);

    function say(text) {
      message.textContent = text;
    }

    function draw() {
      const marks = store.all();
      const own = store.get(answer ?? {});
      bar.classList.toggle("ep-open", isOpen);
      controls.hidden = !isOpen;
      opener.hidden = isOpen || !shown.querySelector(".ep-output, .ep-trace");
      pending.hidden = !marks.length;
      bar.hidden = controls.hidden && opener.hidden && pending.hidden;
      for (const [verdict, button] of Object.entries(verdicts)) button.ariaPressed = String(own.verdict === verdict);
      for (const control of [verdicts.pass, verdicts.fail, note]) control.disabled = !answer?.code;
      undo.hidden = !own.verdict && !own.note;
      if (note.value !== own.note) note.value = own.note;
      place.textContent = answer ? `${answer.position + 1} of ${answers.ids.length}` : "";
      if (marks.length) unsaved.replaceChildren(...unsavedWords(marks));
    }

    function unsavedWords(marks) {
      const count = ep.numbers.count(marks.length, "mark");
      let where = `Not saved: ${count}, only in this browser.`;
      if (!store.isKept()) where = `Not saved: ${count}. This browser refuses to keep them, so download before you leave the page.`;
      const command = h("code", {}, `evalpages add ${ep.markSheet.name(marks)}`);
      return [h("b", {}, where), " To save, download the sheet and run ", command];
    }

    function change(changes) {
      store.put(answer, { ...store.get(answer), ...changes });
      draw();
    }

    async function judge(verdict) {
      if (isLeaving) return;
      change({ verdict });
      if (store.isKept() && !STORAGE_IS_BY_PAGE) await go(1);
    }

    async function go(step) {
      if (isLeaving || !answer) return;
      isLeaving = true;
      let other;
      try {
        other = await answers.beside(answer.position, step);
      } finally {
        isLeaving = Boolean(other) && store.isKept(); // else the reader is asked, and may stay
      }
      if (other) location.assign(other.address);
      else say(`This is the run's ${step > 0 ? "last" : "first"} answer to mark.`);
    }

    async function download() {
      const marks = store.all();
      ep.download(ep.markSheet.name(marks), await ep.markSheet.text(marks));
    }

    function discard() {
      const marks = store.all();
      if (!confirm(`Discard ${ep.numbers.count(marks.length, "mark")} from this browser? Sheets that were added stay.`)) return;
      for (const mark of marks) store.put(mark, {});
      draw();
    }

    async function setOpen(value) {
      isOpen = value;
      rememberOpen(isOpen);
      await show(run);
      (isOpen ? verdicts.pass : opener).focus({ preventScroll: true });
    }

    async function show(shownRun) {
      run = shownRun;
      answer = null;
      say("");
      draw();
      if (!isOpen) return;
      const ofRun = await ep.runAnswers(shownRun);
      const found = await ofRun.at(ofRun.ids.indexOf(shown.dataset.item));
      if (run !== shownRun) return;
      [answers, answer] = [ofRun, found];
      if (!answer.code) say("This result cannot be marked here: the site does not show one whole answer for it.");
      else if (STORAGE_IS_BY_PAGE) say("Firefox keeps each page's marks apart when a site is opened from disk. Use another browser, or a published site.");
      draw();
      if (!location.hash.includes("/") && !location.hash.startsWith("#_")) shown.querySelector("h2").scrollIntoView();
    }

    function onKey(event) {
      if (!isOpen || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
      if (event.target === note && ["Enter", "Escape"].includes(event.key)) note.blur();
      if (event.composedPath()[0].closest?.("input, textarea, select, [contenteditable]")) return;
      const control = bar.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toUpperCase())}"]`);
      if (!control) return;
      event.preventDefault();
      event.stopPropagation(); // Material has its own uses for these letters
      if (control === note) note.focus();
      else if (!event.repeat) control.click();
    }

    note.addEventListener("input", () => change({ note: note.value }));
    window.addEventListener("keydown", onKey, { capture: true, signal: ep.signal });
    ep.listen(window, "storage", draw);
    ep.listen(window, "beforeunload", (event) => store.isKept() || event.preventDefault());
    ep.listen(window, "pageshow", (event) => {
      isLeaving = false;
      if (event.persisted) draw();
    });
    return (shownRun) => show(shownRun).catch((error) => say(error.message));
  };
})(evalpages);
