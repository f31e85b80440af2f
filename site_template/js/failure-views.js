// The failure browser's three tables, and their CSV. A column gives a row's value and its cell.
((ep) => {
  const { h } = ep;
  const SPARK_POINTS = 50;

  /** Safe in a spreadsheet: text that could run as a formula is marked as text. */
  function csv(columns, rows) {
    const cell = (value) => {
      if (typeof value === "number") return value;
      const text = value ?? "";
      return `"${(/^[=+\-@＝＋－＠\t\r\n]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
    };
    const filled = columns.filter((column) => column.value);
    const lines = [
      filled.map((column) => column.heading.replace("#", "")),
      ...rows.map((row) => filled.map((column) => column.value(row))),
    ];
    return `\ufeff${lines.map((values) => values.map(cell).join(",")).join("\r\n")}\r\n`;
  }

  ep.csv = csv;

  /** How many of the failures, which come newest first, are of the run in that place or later ones. */
  function countSince(failures, order) {
    let [low, high] = [0, failures.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (failures[middle].run.order >= order) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  ep.failureViews = (catalog, { chooseGroup, shownRuns, countItems, terms, excerpts }) => {
    /** The attempt and turn of a search's first hit, where the result does not open there by itself. */
    function hitPlace(failure) {
      const place = terms().length > 0 && excerpts(failure).find((hit) => hit.place)?.place;
      return place || (failure.isBesidePass ? `/attempt-${failure.attempts.indexOf("E") + 1}` : "");
    }
    const resultLink = (failure, text, place = hitPlace(failure)) =>
      ep.link(ep.itemAddress(failure.run.suite, failure.item.slug, failure.run) + place, text);
    const layerName = (failure) => catalog.layers[failure.layer] ?? "Not attributed";
    const small = (text) => text && h("small", {}, text);

    // Each takes a function that picks, from a row, the failure that the column is about.
    const item = (pick) => ({
      heading: "Item",
      value: (row) => pick(row).item.id,
      cell: (row) => [resultLink(pick(row), ep.query.marked(pick(row).item.id, terms())), catalog.suites.length > 1 && small(pick(row).run.suite.name)],
    });
    const run = (heading, pick) => ({
      heading,
      value: (row) => pick(row).run.id,
      key: (row) => pick(row).run.order,
      cell: (row) => [resultLink(pick(row), pick(row).run.label), pick(row).run.day && h("small", {}, h("time", {}, pick(row).run.day))],
    });
    const what = (heading, pick) => ({
      heading,
      value: (row) => pick(row).what,
      cell(row) {
        const failure = pick(row);
        const account = terms().length ? withHits(failure) : failure.what;
        return failure.issue || failure.owner ? h("div", { class: "ep-hits" }, account, issueLine(failure), small(failure.owner && `Owner: ${failure.owner}`)) : account;
      },
    });
    function issueLine({ issue }) {
      if (!issue) return null;
      const [title, url, isPartial] = issue;
      return h("small", {}, `Known issue${isPartial ? " in some attempts" : ""}: `, url ? h("a", { href: url }, title) : title);
    }
    // The tables show these two under what went wrong.
    const csvOnly = (pick) => [
      { heading: "Known issue", value: (row) => (pick(row).issue && !pick(row).issue[2] ? pick(row).issue[0] : null) },
      { heading: "Owner", value: (row) => pick(row).owner },
    ];
    const withHits = (failure) => h("div", { class: "ep-hits" },
      ep.query.marked(failure.what, terms()),
      excerpts(failure).map(({ field, place, words }) => h("small", {}, h("b", {}, `${field}: `), ep.query.marked(words, terms()),
        place && [" · ", resultLink(failure, place.slice(1).replaceAll("-", "\u00a0").replace("/", ", "), place)])));
    const otherLayers = (failure) => failure.otherLayers.map((layer) => small(`another attempt: ${catalog.layers[layer]}`));
    const size = { heading: "#Failures", value: (members) => members.length };
    const [itself, newest, oldest] = [(row) => row, (members) => members[0], (members) => members.at(-1)];

    function spark(members) {
      const perRun = new Uint32Array(catalog.runs.length);
      for (let done = 0; done < members.length;) {
        const { order } = members[done].run;
        perRun[order] = countSince(members, order) - done;
        done += perRun[order];
      }
      // Runs of other suites, which could not have these failures, would make the line zigzag.
      const suites = new Set(catalog.runs.filter((each) => perRun[each.order]).map((each) => each.suite));
      const runs = shownRuns().filter((each) => suites.has(each.suite));
      const points = Math.min(SPARK_POINTS, runs.length);
      const [counts, widths] = [new Array(points).fill(0), new Array(points).fill(0)];
      runs.forEach((each, index) => {
        const slot = Math.floor((index * points) / runs.length);
        counts[slot] += perRun[each.order];
        widths[slot]++;
      });
      return ep.marks.sparkline(counts.map((count, slot) => count / widths[slot]));
    }

    const columns = {
      groups: [
        {
          heading: "Shared message",
          value: ([first]) => first.group.message,
          cell: ([first]) => h("a", {
            class: "ep-message",
            href: `#${new URLSearchParams({ group: first.group.message, view: "items" })}`,
            onclick(event) {
              event.preventDefault();
              chooseGroup(first.group.message);
            },
          }, first.group.message),
        },
        size,
        { heading: "#Items", value: (members) => (members.items ??= countItems(members)) },
        run("First seen", oldest),
        run("Last seen", newest),
        { heading: "Over the runs", cell: spark },
      ],
      failures: [
        item(itself),
        run("Run", itself),
        what("What went wrong", itself),
        { heading: "Layer", value: layerName, cell: (row) => [row.layer !== "none" && [layerName(row), small(row.layerSource)], ...otherLayers(row)] },
        { heading: "Outcome", value: ep.failureOutcome, cell: (row) => ep.marks.outcome(row.attempts) },
        { heading: "State then", value: (row) => catalog.states[row.state] ?? null },
      ],
      items: [item(newest), size, run("First seen", oldest), run("Last seen", newest), what("Latest failure", newest)],
    };

    function make(name, label, pageRows) {
      const own = columns[name];
      const shown = (column, row) => {
        const content = (column.cell ?? column.value)(row);
        return typeof content === "number" ? ep.numbers.whole(content) : content;
      };
      const element = ep.tables.frame(name, label, own.map((column) => column.heading));
      const table = new ep.tables.Table(element, {
        rows: [],
        pageRows,
        unsorted: own.flatMap((column, index) => (column.value ? [] : [index])),
        keyOf: (row, index) => (own[index].key ?? own[index].value)(row),
        render: (row) => ep.tables.row(...own.map((column) => shown(column, row))),
      });
      return {
        element,
        show(rows) {
          table.model.rows = rows;
          table.draw();
        },
        csv: () => csv([...own, ...csvOnly(name === "failures" ? itself : newest)], table.chosenRows()),
      };
    }

    return { groups: make("groups", "Shared messages", 6), failures: make("failures", "Failures"), items: make("items", "Failing items") };
  };
})(evalpages);
