// Reading a trace: open all its turns, find a text in them, and go to one by its address.
((ep) => {
  const { h } = ep;
  const FEWEST_TURNS = 3; // a shorter trace is read at a glance
  const MOST_MARKS = 200; // in one text: more would only slow the page
  const PLACE = /^(.*?)(?:\/attempt-(\d+))?(?:\/(turn-\d+|find-[^/]*|all|beside))?$/s;

  const attemptsIn = (result) => [...result.querySelectorAll(".ep-attempt")];
  // A tree's turns stand under their parents, which need not be in the order of their numbers.
  const numberOf = (turn) => Number(turn.querySelector("summary i").textContent);
  const turnAt = (trace, number) => [...trace.children].find((turn) => numberOf(turn) === Number(number));

  function clearMarks(trace) {
    for (const mark of trace.querySelectorAll("mark")) mark.replaceWith(mark.textContent);
    trace.normalize();
  }

  /** Marks each match in the element's text, and says whether there was any. */
  function markMatches(element, pattern) {
    const pieces = element.textContent.split(pattern); // matches at the odd places
    if (pieces.length === 1) return false;
    const marked = pieces.slice(0, 2 * MOST_MARKS).map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece));
    element.replaceChildren(...marked, pieces.slice(2 * MOST_MARKS).join(""));
    return true;
  }

  /** Opens the turns that hold the text, closes the others, and returns the open ones. */
  function find(trace, text) {
    clearMarks(trace);
    const pattern = new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
    for (const turn of trace.children) {
      const texts = text ? [...turn.querySelectorAll("summary b, pre")] : [];
      turn.open = texts.filter((element) => markMatches(element, pattern)).length > 0;
      for (const box of turn.querySelectorAll("pre.ep-long")) {
        const mark = box.querySelector("mark");
        if (mark) box.scrollTop += mark.getBoundingClientRect().top - box.getBoundingClientRect().top - 40;
      }
    }
    return [...trace.children].filter((turn) => turn.open);
  }

  function goTo(turn) {
    for (const other of turn.closest(".ep-result").querySelectorAll(".ep-chosen")) other.classList.remove("ep-chosen");
    for (let box = turn; box; box = box.parentElement.closest("details")) box.open = true;
    turn.classList.add("ep-chosen");
    turn.querySelector("summary").focus({ preventScroll: true });
    turn.scrollIntoView({ block: turn.offsetHeight > innerHeight / 2 ? "start" : "center" });
  }

  function toolbar(trace, remember) {
    let found = [];
    let next = 0;
    const count = h("span", { class: "ep-note", role: "status" });
    const opener = h("button", {
      onclick() {
        const opens = opener.textContent === "Open all";
        trace.openAll(opens);
        remember(opens && "all");
      },
    }, "Open all");
    const box = h("input", {
      type: "search",
      placeholder: "Find in this trace",
      "aria-label": "Find in this trace",
      oninput() {
        trace.find(box.value);
        remember(box.value && `find-${encodeURIComponent(box.value)}`);
      },
      onkeydown(event) {
        if (event.key !== "Enter" || !found.length) return;
        goTo(found[next++ % found.length]);
        box.focus({ preventScroll: true });
      },
    });
    trace.openAll = (opens) => {
      for (const turn of trace.children) turn.open = opens;
      opener.textContent = opens ? "Close all" : "Open all";
    };
    trace.find = (text) => {
      box.value = text;
      found = find(trace, text);
      next = 0;
      opener.textContent = "Open all";
      count.textContent = text && `In ${found.length} of ${trace.children.length} turns${found.length ? ". Enter goes to the next." : ""}`;
    };
    return h("div", { class: "ep-trace-tools" }, opener, box, count);
  }

  function enliven(trace, start) {
    const remember = (place) => start && history.replaceState(history.state, "", `${location.href.split("#")[0]}#${place ? `${start}/${place}` : start.split("/")[0]}`);
    for (const link of trace.previousElementSibling.querySelectorAll("[data-turn]")) {
      link.addEventListener("click", (event) => {
        if (!start) event.preventDefault(); // only an item's page has addresses for turns
        goTo(turnAt(trace, link.dataset.turn));
      });
    }
    if (trace.children.length >= FEWEST_TURNS) trace.before(toolbar(trace, remember));
    if (!start) return;
    for (const turn of trace.children) {
      const number = numberOf(turn);
      turn.append(h("a", { class: "ep-turn-link", href: `#${start}/turn-${number}` }, `Link to turn ${number}`));
    }
  }

  ep.traces = {
    /** An address's run, and the place in its result that follows it, if any. */
    parse(hash) {
      const [, run = hash, attempt, place] = hash.match(PLACE) ?? [];
      return { run, attempt, place };
    },

    /** The attempt that a result opens with: its first failure, if it has one. */
    telling: (result) => result.querySelector("[data-telling]") ?? result,

    /** Attachments have addresses from an item's page, and other pages lie at other depths. */
    placeFiles(result) {
      for (const link of result.querySelectorAll("a[data-file]")) {
        link.href = ep.url(link.getAttribute("href").replace(/^(\.\.\/)+/, ""));
        link.querySelector("img")?.setAttribute("src", link.href);
      }
    },

    /** With `slug`, the run's, turns get addresses on this page. */
    start(result, slug) {
      if (result.isStarted) return;
      result.isStarted = true;
      for (const trace of result.querySelectorAll(".ep-trace")) {
        const attempt = trace.closest(".ep-attempt:not([data-telling])");
        enliven(trace, slug && (attempt ? `${slug}/attempt-${attemptsIn(result).indexOf(attempt) + 1}` : slug));
      }
    },

    /** Shows a place that `parse` gave, and says whether the result has it. */
    show(result, attemptNumber, place) {
      const attempt = attemptNumber ? attemptsIn(result)[attemptNumber - 1] : this.telling(result);
      const trace = attempt?.querySelector(".ep-trace");
      const turn = trace && turnAt(trace, place.startsWith("turn-") ? place.slice("turn-".length) : 1);
      if (!turn) return false;
      if (place.startsWith("turn-")) {
        goTo(turn);
        return true;
      }
      attempt.open = true;
      if (place === "all") trace.openAll?.(true);
      else trace.find?.(new URLSearchParams(`text=${place.slice("find-".length)}`).get("text"));
      trace.previousElementSibling.scrollIntoView({ block: "center" });
      return true;
    },
  };
})(evalpages);
