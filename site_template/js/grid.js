// The grid of items by runs on a suite's page. Only the part in sight is in the document, and the
// overview above it draws the whole. site/pages/suite/item_grid.py writes its data.
((ep) => {
  const { h } = ep;
  const PAGE_ROWS = 25;
  const PRINTED = { rows: 50, width: 940 };
  const NARROW_BELOW = 640;
  // In pixels. On a narrow screen the note goes under the name.
  const WIDE = { name: 220, note: 220, cell: 18 };
  const NARROW = { name: 140, note: 0, cell: 22 };
  const LARGEST_CELL = 28;
  const LETTER_WIDTH = 7;
  const OVERVIEW_ROWS = 110;
  const SETTINGS = ["variant", "score", "q", "row", "to"];
  const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  const clamp = (number, lowest, highest) => Math.max(lowest, Math.min(number, highest));

  async function loadView(address) {
    const data = await ep.data(address);
    const kinds = Object.entries(data.kinds).map(([letter, [words, sign, height, ink]]) => [letter, { letter, words, sign, height, ink }]);
    return {
      ...data,
      kinds: Object.fromEntries(kinds),
      runs: data.runs.map(([slug, name, day]) => ({ slug, name, dated: day ? `${name}, ${day}` : name })),
      rows: data.rows.map(([item, slug, cells, note, tags]) => ({ item, slug, cells, note, text: `${item} ${note} ${tags}`.toLowerCase() })),
    };
  }

  /** A cell's face: a sign for an outcome, and for a score a bar as tall as its value. */
  function face(tag, kind, attributes) {
    if (kind.height === null) return h(tag, { class: `ep-square ${kind.letter === "." ? "" : kind.letter}`, ...attributes }, kind.sign);
    return h(tag, { class: "ep-square ep-level", style: `--height:${kind.height};--ink:${kind.ink}`, ...attributes });
  }

  /** Only what occurs is explained. Of a score's steps, the two ends stand for the rest. */
  function legend(view) {
    const used = Object.values(view.kinds).filter((kind) => view.rows.some((row) => row.cells.includes(kind.letter)));
    const steps = used.filter((kind) => kind.height !== null);
    const shown = used.filter((kind) => !steps.slice(1, -1).includes(kind));
    return shown.map((kind) => h("span", {}, face("span", kind, { "aria-hidden": "true" }), kind.words));
  }

  /** A pixel for each run and band of rows, darker the more of them went wrong. */
  function paintOverview(canvas, view, rows) {
    canvas.width = view.runs.length;
    canvas.height = clamp(rows.length, 1, OVERVIEW_ROWS);
    const context = canvas.getContext("2d");
    const colour = (name) => getComputedStyle(canvas).getPropertyValue(name);
    const [usual, errored] = [colour(view.hasDirection ? "--ep-fail-fill" : "--ep-series-1"), colour("--ep-warn-fill")];
    for (let y = 0; y < canvas.height; y++) {
      const edge = (line) => Math.floor((line * rows.length) / canvas.height);
      const band = rows.slice(edge(y), edge(y + 1));
      for (let x = 0; x < canvas.width; x++) {
        let [ink, errors] = [0, 0];
        for (const { cells } of band) {
          ink += view.kinds[cells[x]].ink;
          if (cells[x] === "E") errors++;
        }
        if (!ink) continue;
        context.globalAlpha = ink / band.length;
        context.fillStyle = errors > ink / 2 ? errored : usual;
        context.fillRect(x, y, 1, 1);
      }
    }
  }

  class Grid {
    constructor(element) {
      this.element = element;
      this.sources = JSON.parse(element.dataset.sources);
      this.readAddress();
      this.choosers = { variant: this.chooser("variant", "Variant"), score: this.chooser("score", "Score") };
      this.filter = h("input", {
        type: "search",
        placeholder: "Filter by name or tag",
        "aria-label": "Filter: Items by runs",
        oninput: () => this.change({ q: this.filter.value, row: null }),
      });
      this.movers = [
        this.mover("← Earlier runs", 0, -1), this.mover("Later runs →", 0, 1),
        this.mover("↑ Items above", -1, 0), this.mover("↓ More items", 1, 0),
      ];
      this.canvas = h("canvas");
      this.frame = h("div");
      const map = h("div", { class: "ep-grid-map", "aria-hidden": "true", onclick: (event) => this.jump(event) }, this.canvas, this.frame);
      this.overviewNote = h("p", { class: "ep-note" });
      this.overview = h("div", {}, map, this.overviewNote);
      this.legend = h("p", { class: "ep-note ep-grid-legend" });
      this.status = h("p", { class: "ep-note", role: "status" });
      this.table = h("table", { class: "ep-grid-table", role: "grid", "aria-label": "Items by runs", onkeydown: (event) => this.press(event) });
      const buttons = (pair) => h("div", { class: "ep-controls" }, pair.map((mover) => mover.button));
      this.parts = [
        h("div", { class: "ep-controls" }, Object.values(this.choosers).map((select) => select.parentElement), this.filter),
        this.overview,
        h("div", { class: "ep-grid-bar" }, this.legend, buttons(this.movers.slice(0, 2))),
        this.table,
        h("div", { class: "ep-grid-bar" }, this.status, buttons(this.movers.slice(2))),
      ];
    }

    chooser(name, label) {
      const select = h("select", { onchange: () => this.change({ [name]: select.value, row: null }) });
      h("label", {}, `${label} `, select);
      return select;
    }

    mover(label, down, right) {
      const button = h("button", { onclick: () => this.move(down * PAGE_ROWS, right * this.width) }, label);
      return { button, down, right };
    }

    readAddress() {
      const state = ep.state.read();
      this.settings = Object.fromEntries(SETTINGS.map((name) => [name, state.get(`grid.${name}`)]));
    }

    change(settings) {
      Object.assign(this.settings, settings);
      ep.state.write(Object.fromEntries(SETTINGS.map((name) => [`grid.${name}`, this.settings[name]])));
      return this.update().catch((error) => { this.status.textContent = error.message; });
    }

    /** The address names the last run in sight, so that it shows the same runs after a new build. */
    move(down, right) {
      const top = clamp(this.top + down, 0, this.lastTop);
      const end = clamp(this.end + right, this.width, this.view.runs.length);
      return this.change({ row: top ? top + 1 : null, to: end < this.view.runs.length ? this.view.runs[end - 1].slug : null });
    }

    jump({ clientX, clientY }) {
      const box = this.canvas.getBoundingClientRect();
      const row = ((clientY - box.top) / box.height) * this.rows.length;
      const run = ((clientX - box.left) / box.width) * this.view.runs.length;
      this.move(Math.round(row - PAGE_ROWS / 2) - this.top, Math.round(run + this.width / 2) - this.end);
    }

    async update() {
      const ofVariant = (variant) => this.sources.filter((each) => each.variant === variant);
      const variant = ofVariant(this.settings.variant).length ? this.settings.variant : this.sources[0].variant;
      const source = ofVariant(variant).find((each) => each.score === this.settings.score) ?? ofVariant(variant)[0];
      const isNewView = source !== this.source;
      if (isNewView) {
        this.wanted = source;
        const view = await loadView(source.address);
        if (source !== this.wanted) return;
        Object.assign(this, { source, view });
        this.legend.replaceChildren(...legend(view));
        this.element.classList.toggle("ep-neutral", !view.hasDirection);
        this.offer("variant", this.sources);
        this.offer("score", ofVariant(variant));
      }
      this.wanted = source;
      if (!this.table.isConnected) this.element.replaceChildren(...this.parts);
      const query = this.settings.q ?? "";
      if (isNewView || query !== this.query) {
        this.query = query;
        if (this.filter.value !== query) this.filter.value = query;
        const words = query.toLowerCase().split(/\s+/);
        this.rows = this.view.rows.filter((row) => words.every((word) => row.text.includes(word)));
        paintOverview(this.canvas, this.view, this.rows);
      }
      this.draw();
    }

    offer(name, sources) {
      const values = [...new Set(sources.map((each) => each[name]))];
      const select = this.choosers[name];
      select.replaceChildren(...values.map((value) => h("option", { value, selected: value === this.source[name] }, value)));
      select.parentElement.hidden = values.length < 2;
    }

    draw(pageRows = PAGE_ROWS, pixels = this.element.clientWidth) {
      const { runs } = this.view;
      const sizes = pixels < NARROW_BELOW ? NARROW : WIDE;
      const room = pixels - sizes.name - sizes.note;
      this.width = clamp(Math.floor(room / sizes.cell), 1, runs.length);
      this.end = Math.max(runs.findIndex((run) => run.slug === this.settings.to) + 1 || runs.length, this.width);
      this.lastTop = Math.max(0, this.rows.length - pageRows);
      this.top = clamp((Number.parseInt(this.settings.row, 10) || 1) - 1, 0, this.lastTop);
      const start = this.end - this.width;
      const shownRuns = runs.slice(start, this.end);
      const shownRows = this.rows.slice(this.top, this.top + pageRows);

      const cell = Math.min(Math.floor(room / this.width), LARGEST_CELL);
      const spare = room - cell * this.width;
      const longestName = Math.max(...shownRows.map((row) => row.item.length)) * LETTER_WIDTH;
      const nameWidth = sizes.name + (sizes.note ? clamp(longestName - sizes.name, 0, spare) : spare);
      const runHeading = (run) => h("th", { scope: "col", style: `width:${cell}px` },
        h("a", { href: ep.url(`runs/${run.slug}.html`), title: run.dated, tabindex: -1 }, run.name));
      this.table.replaceChildren(
        h("thead", {}, h("tr", {},
          h("th", { scope: "col", style: `width:${nameWidth}px` }, "Item"),
          shownRuns.map(runHeading),
          sizes.note > 0 && h("th", { scope: "col" }, shownRows.some((row) => row.note) ? "In short" : h("span", { class: "ep-grid-unseen" }, "In short")))),
        h("tbody", {}, shownRows.map((row) => this.rowOf(row, shownRuns, start, sizes === NARROW))));
      this.table.hidden = !shownRows.length;
      this.table.querySelector("tbody a")?.setAttribute("tabindex", 0);
      this.drawPosition(start, shownRows.length);
    }

    rowOf(row, runs, start, isNarrow) {
      const page = ep.url(`${this.view.folder}${row.slug}.html`);
      const cells = runs.map((run, index) => {
        const kind = this.view.kinds[row.cells[start + index]];
        const name = `${row.item} in ${run.dated}: ${kind.words}`;
        const shared = { title: name, "aria-label": name, tabindex: -1 };
        const isRun = kind.letter !== ".";
        return h("td", {}, isRun ? face("a", kind, { ...shared, href: `${page}#${run.slug}` }) : face("span", kind, { ...shared, role: "img" }));
      });
      const note = h("small", { title: row.note }, row.note);
      return h("tr", {},
        h("th", { scope: "row" }, h("a", { href: page, title: row.item, tabindex: -1 }, row.item), isNarrow && note),
        cells,
        !isNarrow && h("td", {}, note));
    }

    /** Says and shows which part of the whole is in sight. */
    drawPosition(start, height) {
      const { whole, count } = ep.numbers;
      const { runs, isHistory } = this.view;
      const part = (first, size, total, noun) => (size < total ? `${whole(first + 1)} to ${whole(first + size)} of ` : "") + count(total, noun);
      const place = `${part(this.top, height, this.rows.length, "item")}; ${part(start, this.width, runs.length, "run")}${isHistory ? ", oldest first" : ""}.`;
      const about = [this.source.variant, this.source.score, this.query && `only "${this.query}"`].filter(Boolean).join(", ");
      this.status.textContent = height ? (about ? `${about}: ${place}` : place) : "Nothing matches";
      for (const { button, down, right } of this.movers) {
        const [at, first, last] = down ? [this.top, 0, this.lastTop] : [this.end, this.width, runs.length];
        button.hidden = first === last;
        // A button that is really disabled would drop the keyboard's focus.
        button.ariaDisabled = at === (down + right < 0 ? first : last);
      }
      this.overview.hidden = !height || this.width === runs.length;
      // Sharp pixels would leave out whole runs where there are more runs than pixels.
      this.canvas.style.imageRendering = runs.length > this.element.clientWidth ? "auto" : "pixelated";
      this.overviewNote.textContent = `All ${count(runs.length, "run")} and ${count(this.rows.length, "item")} at once. The box is the part shown below: click to move it.`;
      const percent = (size, total) => `${(100 * size) / total}%`;
      Object.assign(this.frame.style, {
        left: percent(start, runs.length),
        width: percent(this.width, runs.length),
        top: percent(this.top, this.rows.length),
        height: percent(height, this.rows.length),
      });
    }

    /** The grid is one stop for Tab. Arrows go from cell to cell, and past an edge they scroll. */
    async press(event) {
      if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
      event.preventDefault();
      const [down, right] = ARROWS[event.key];
      const cell = event.target.closest("td, th");
      let [row, column] = [cell.parentElement.rowIndex + down, cell.cellIndex + right];
      const isPastRows = row >= this.table.rows.length || (row === 0 && down < 0 && this.top > 0);
      const isPastRuns = column > this.width || (column === 0 && right < 0 && this.end > this.width);
      if (isPastRows || isPastRuns) {
        [row, column] = [row - down, column - right];
        await this.move(down, right);
      }
      const target = this.table.rows[row]?.cells[column]?.querySelector("[tabindex]");
      if (!target) return;
      for (const stop of this.table.querySelectorAll("[tabindex='0']")) stop.tabIndex = -1;
      target.tabIndex = 0;
      target.focus();
    }
  }

  ep.startGrid = async (element) => {
    const grid = new Grid(element);
    await grid.update();
    // The grid is taller than the table that it replaces, which moves all that follows it.
    const isNamed = [...ep.state.read().keys()].at(-1)?.startsWith("grid.");
    document.getElementById(isNamed ? "grid" : location.hash.slice(1))?.scrollIntoView();

    let drawnAt = element.clientWidth;
    ep.listen(window, "resize", () => {
      if (drawnAt !== element.clientWidth) grid.draw();
      drawnAt = element.clientWidth;
    });
    ep.listen(window, "beforeprint", () => grid.draw(PRINTED.rows, PRINTED.width));
    ep.listen(window, "afterprint", () => grid.draw());
    ep.listen(window, "hashchange", () => {
      if (!location.hash.includes("=")) return; // a jump to a section leaves the grid as it is
      grid.readAddress();
      grid.update().catch((error) => ep.showError(element, error));
    });
  };
})(evalpages);
