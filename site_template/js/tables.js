// Sorting, filtering and paging, for tables that the build wrote and those that the browser makes.
((ep) => {
  const { h } = ep;
  const PAGE_ROWS = 25;
  const PLAIN_UP_TO = 12;
  const PRINTED_ROWS = 200;
  const collator = new Intl.Collator("en", { numeric: true });

  /** Empty cells go last in either direction. */
  function sorted(rows, keyOf, direction) {
    const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
    return rows
      .map((row) => [keyOf(row), row])
      .sort(([a], [b]) => (a === null) - (b === null) || (a === null ? 0 : direction * compare(a, b)))
      .map(([, row]) => row);
  }

  /**
   * `model` has `rows`, `keyOf(row, column)` and `render(row)`. It may have `textOf(row)`, which
   * adds a filter, and `total` with `loadRest()` when some rows are still in a data file.
   */
  class Table {
    constructor(element, model) {
      Object.assign(this, { element, model, name: element.dataset.name, pageRows: model.pageRows ?? PAGE_ROWS });
      // The address of an item's page names a result, so a table there keeps its own settings.
      this.ownSettings = document.querySelector(".ep-shown") && {};
      this.headings = [...element.querySelectorAll("thead th")];
      this.headings.forEach((heading, column) => {
        if (model.unsorted?.includes(column)) return;
        heading.replaceChildren(h("button", { onclick: () => this.sortBy(column + 1) }, heading.textContent));
      });
      const label = element.querySelector(".ep-scroll").ariaLabel;
      this.filter = model.textOf && h("input", {
        type: "search",
        placeholder: "Filter",
        "aria-label": `Filter: ${label}`,
        oninput: () => this.change({ q: this.filter.value, page: null }),
      });
      this.status = h("span", { role: "status" });
      this.turners = [-1, 1].map((step) => {
        const name = step < 0 ? "Previous" : "Next";
        const turn = ({ target }) => {
          if (target.ariaDisabled === "true") return;
          this.page = (this.page ?? 1) + step; // at once, so that a press while rows load counts
          this.change({ page: this.page > 1 ? this.page : null });
        };
        return h("button", { "aria-label": `${name} page: ${label}`, onclick: turn }, name);
      });
      element.prepend(h("div", { class: "ep-controls" }, this.filter, this.status, this.turners));
      this.printedNote = h("p", { class: "ep-note ep-on-paper" });
      element.append(this.printedNote);
      element.table = this;
      this.draw();
    }

    setting(key) {
      if (this.ownSettings) return String(this.ownSettings[key] ?? "");
      return ep.state.read().get(`${this.name}.${key}`) ?? "";
    }

    change(settings) {
      if (this.ownSettings) Object.assign(this.ownSettings, settings);
      else ep.state.write(Object.fromEntries(Object.entries(settings).map(([key, value]) => [`${this.name}.${key}`, value])));
      this.draw();
    }

    sortBy(column) {
      const next = { [column]: -column, [-column]: null };
      this.change({ sort: this.setting("sort") in next ? next[this.setting("sort")] : column, page: null });
    }

    chosenRows() {
      const words = this.filter ? this.setting("q").toLowerCase().split(/\s+/).filter(Boolean) : [];
      const sort = Number(this.setting("sort"));
      let { rows } = this.model;
      if (words.length) rows = rows.filter((row) => words.every((word) => this.model.textOf(row).includes(word)));
      if (!this.headings[Math.abs(sort) - 1]) return rows;
      return sorted(rows, (row) => this.model.keyOf(row, Math.abs(sort) - 1), Math.sign(sort));
    }

    async draw(pageRows = this.pageRows) {
      const { model } = this;
      const wanted = () => (pageRows === this.pageRows && Math.max(1, parseInt(this.setting("page"), 10))) || 1;
      const isPartial = () => model.total > model.rows.length;
      if (isPartial() && (this.setting("q") || this.setting("sort") || wanted() * this.pageRows > model.rows.length)) {
        this.status.textContent = "Loading…";
        try {
          await model.loadRest();
        } catch (error) {
          this.status.textContent = error.message;
          return;
        }
      }
      const rows = this.chosenRows();
      const total = isPartial() ? model.total : rows.length;
      const pages = Math.max(1, Math.ceil(total / pageRows));
      this.page = Math.min(wanted(), pages);
      const start = (this.page - 1) * pageRows;
      const shown = rows.slice(start, start + pageRows);
      this.element.querySelector("tbody").replaceChildren(...shown.map(model.render));
      const { whole, count } = ep.numbers;
      const range = pages > 1 ? `${whole(start + 1)} to ${whole(start + shown.length)} of ` : "";
      this.status.textContent = total ? range + count(total, "row") : "Nothing matches";
      this.printedNote.textContent = [
        shown.length < total && `The first ${whole(shown.length)} of ${count(total, "row")}. The rest are on the site.`,
        this.filter && this.setting("q") && `Only rows that match "${this.setting("q")}".`,
      ].filter(Boolean).join(" ");
      this.turners.forEach((button, isNext) => {
        button.hidden = pages === 1;
        // A button that is really disabled would drop the keyboard's focus.
        button.ariaDisabled = this.page === (isNext ? pages : 1);
      });
      if (this.filter && this.filter.value !== this.setting("q")) this.filter.value = this.setting("q");
      const sort = Number(this.setting("sort"));
      this.headings.forEach((heading, column) => {
        heading.ariaSort = Math.abs(sort) === column + 1 ? (sort > 0 ? "ascending" : "descending") : null;
      });
    }
  }

  /** A table's frame. A heading that starts with # is over numbers. */
  function frame(name, label, headings, rows = []) {
    const numbers = headings.flatMap((heading, index) => (heading.startsWith("#") ? [index + 1] : []));
    return h("div", { class: "ep-table", "data-name": name, "data-total": rows.length },
      h("div", { class: "ep-scroll", role: "region", "aria-label": label, tabindex: 0 },
        h("table", { class: "ep-rows", "data-numbers": numbers.join(" ") },
          h("thead", {}, h("tr", {}, headings.map((heading) => h("th", {}, heading.replace(/^#/, ""))))),
          h("tbody", {}, rows))));
  }

  const row = (...cells) => h("tr", {}, cells.map((cell) => h("td", { class: cell?.length > 60 && typeof cell === "string" && "ep-wide" }, cell)));

  /** The same table as the build would write: no empty columns, and none at all without rows. */
  function plain(name, label, headings, rows) {
    const isUsed = headings.map((_, column) => rows.some((cells) => cells[column]));
    const used = (cells) => cells.filter((_, column) => isUsed[column]);
    return rows.length > 0 && frame(name, label, used(headings), rows.map((cells) => row(...used(cells))));
  }

  function cellKey(cell, isNumber) {
    const text = cell.querySelector("time")?.dateTime ?? (cell.firstChild?.textContent || cell.textContent);
    if (!isNumber) return text || null;
    const number = parseFloat(text.replace(/^[^\d+-]*|,/g, ""));
    return Number.isNaN(number) ? null : number;
  }

  /** Brings a table of ready rows to life. `decorate` is called for each row that is shown. */
  function enliven(element, decorate) {
    const { source, total, runs } = element.dataset;
    const stripRuns = JSON.parse(runs ?? "[]");
    const table = element.querySelector("table");
    const rows = [...table.tBodies[0].rows];
    const render = (each) => {
      ep.marks.linkStrip(each, stripRuns);
      decorate?.(each);
      return each;
    };
    if (total <= PLAIN_UP_TO) return rows.forEach(render);
    element.querySelector(":scope > .ep-note")?.remove();
    const numbers = table.dataset.numbers.split(" ");
    // A strip's signs are left out, and parts are joined by spaces, so that words do not merge.
    const words = (each) => [...each.querySelectorAll("td, td > :not(.ep-strip, button)")]
      .flatMap((part) => [...part.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE || part.tagName !== "TD"))
      .map((node) => node.textContent);
    const model = {
      rows,
      render,
      total: Number(total),
      keyOf: (each, column) => cellKey(each.cells[column], numbers.includes(String(column + 1))),
      textOf: (each) => (each.words ??= words(each).join(" ").toLowerCase()),
      async loadRest() {
        const rest = await ep.data(source);
        if (model.rows === rows) model.rows = [...rows, ...ep.built(rest.join("")).children];
        model.total = model.rows.length;
      },
    };
    return new Table(element, model);
  }

  function start(root) {
    const tables = () => [...root.querySelectorAll(".ep-table")].flatMap((element) => element.table ?? []);
    ep.listen(window, "beforeprint", () => tables().forEach((table) => table.draw(PRINTED_ROWS)));
    ep.listen(window, "afterprint", () => tables().forEach((table) => table.draw()));
    // A jump to a section leaves the tables as they are.
    ep.listen(window, "hashchange", () => location.hash.includes("=") && tables().forEach((table) => table.draw()));
    const named = [...ep.state.read().keys()].at(-1)?.split(".")[0];
    tables().find((table) => table.name === named)?.element.scrollIntoView({ block: "center" });
  }

  ep.tables = { Table, frame, row, plain, enliven, start };
})(evalpages);
