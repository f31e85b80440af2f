// Every failure of every run, loaded a run at a time, and the queries over them.
((ep) => {
  const BATCH = 24;
  const FIRST_BATCH = 2;

  /** A run's rows, by the flags of its batch, which start at `first`. */
  function keptRows(rows, kept, first) {
    const found = new Array(rows.length);
    let total = 0;
    for (let number = 0; number < rows.length; number++) {
      if (kept[first + number] === 1) found[total++] = rows[number];
    }
    found.length = total;
    return found;
  }

  ep.FailureIndex = class {
    constructor(catalog) {
      this.runs = catalog.runs.filter((run) => run.failures).reverse();
      this.rows = new Map();
      this.texts = new Map(); // for each run, its batch and the place there of its first failure
      this.textIndex = new ep.TextIndex();
      this.messages = new Map();
      this.items = new Map();
      this.labels = { caseType: new Set(), tags: new Set() };
    }

    wantedRuns({ suite, variant, run: name, from, to, undated }, among = this.runs) {
      return among.filter((run) =>
        (!suite || run.suite.slug === suite) &&
        (!variant || run.variant === variant) &&
        (name ? run.slug === name || run.id === name : !run.branch) &&
        (!from || (run.date ? run.date >= from : undated)) &&
        (!to || (run.date ? run.date <= to : undated)));
    }

    /** The runs that a query still waits for, newest first. */
    pending(filters) {
      const needsWords = ep.query.parse(filters.q).length > 0;
      return this.wantedRuns(filters).filter((run) => !this.rows.has(run) || (needsWords && !this.texts.has(run)));
    }

    async loadSome(filters) {
      const runs = this.pending(filters).slice(0, this.rows.size ? BATCH : FIRST_BATCH);
      const texts = await Promise.all(runs.map(async (run) => {
        const rows = await ep.runData(run, "failures");
        if (!this.rows.has(run)) this.rows.set(run, rows.map((row) => this.failure(run, row)));
        return filters.q ? this.textIndex.load(run, rows.map(([id]) => id)) : [];
      }));
      if (!filters.q) return;
      const batch = this.textIndex.batch(texts.flat());
      let first = 0;
      runs.forEach((run, number) => {
        this.texts.set(run, { batch, first });
        first += texts[number].length;
      });
    }

    /** What shows why a failure matches a query, beyond its id and what went wrong. */
    excerpts(failure, terms) {
      const texts = this.texts.get(failure.run);
      if (!texts) return [];
      const place = texts.first + this.rows.get(failure.run).indexOf(failure);
      return this.textIndex.excerpts(texts.batch, place, terms, `${failure.item.id}\n${failure.what}`);
    }

    failure(run, [id, slug, what, message, layer, layerSource, caseType, tags, state, attempts, otherLayers, issue, owner]) {
      const shared = (map, key, value) => map.get(key) ?? map.set(key, value).get(key);
      if (caseType) this.labels.caseType.add(caseType);
      for (const tag of tags) this.labels.tags.add(tag);
      const item = shared(this.items, `${run.suite.slug}/${slug}`, { id, slug, number: this.items.size });
      const group = shared(this.messages, message, { message, number: this.messages.size });
      const isBesidePass = attempts.includes("P") && !attempts.includes("F");
      return { run, item, group, what, layer: layer ?? "none", layerSource, caseType, tags, state, attempts, otherLayers, issue, owner, isBesidePass };
    }

    /** A test of a failure against the filters that are about neither runs nor words, if any is set. */
    rowTest({ layer, type, tag, state, outcome, group }) {
      if (!(layer || type || tag || state || outcome || group)) return null;
      const chosenGroup = this.messages.get(group);
      return (row) => (!layer || row.layer === layer || row.otherLayers.includes(layer)) &&
        (!outcome || ep.failureOutcome(row) === outcome) &&
        (!type || row.caseType === type) &&
        (!tag || row.tags.includes(tag)) &&
        (!state || row.state === state) &&
        (!group || row.group === chosenGroup);
    }

    /** The matching failures among those loaded, newest first. */
    search(filters) {
      const matchers = ep.query.parse(filters.q).map((term) => this.textIndex.matcher(term));
      if (!matchers.every((matcher) => matcher.isPossible)) return [];
      const test = this.rowTest(filters);
      const keptByBatch = new Map();
      const foundByRun = [];
      for (const run of this.wantedRuns(filters)) {
        let found = this.rows.get(run);
        if (!found || (matchers.length && !this.texts.has(run))) continue;
        if (matchers.length) {
          const { batch, first } = this.texts.get(run);
          if (!keptByBatch.has(batch)) keptByBatch.set(batch, this.textIndex.matches(batch, matchers));
          found = keptRows(found, keptByBatch.get(batch), first);
        } else if (found.at(-1).isBesidePass) {
          found = found.filter((row) => !row.isBesidePass); // no failures, so only a search lists them
        }
        foundByRun.push(test ? found.filter(test) : found);
      }
      return [].concat(...foundByRun); // many times quicker than `flat`
    }

    /** How many items the failures are of. */
    countItems(failures) {
      const isSeen = new Uint8Array(this.items.size);
      let total = 0;
      for (let at = 0; at < failures.length; at++) {
        const { number } = failures[at].item;
        total += 1 - isSeen[number];
        isSeen[number] = 1;
      }
      return total;
    }
  };

  ep.failureOutcome = ({ attempts }) => {
    if (!attempts.includes("F")) return "errored";
    return attempts.includes("P") ? "mixed" : "failed";
  };

  /** Failures gathered by their item or group, the largest first. They must come newest first. */
  ep.gatherFailures = (failures, field) => {
    const gathered = [];
    const byNumber = []; // quicker than a Map, which counts with 100,000 failures a keystroke
    for (let at = 0; at < failures.length; at++) {
      const failure = failures[at];
      const { number } = field === "item" ? failure.item : failure.group;
      if (!byNumber[number]) {
        byNumber[number] = [];
        gathered.push(byNumber[number]);
      }
      byNumber[number].push(failure);
    }
    return gathered.sort((a, b) => b.length - a.length);
  };
})(evalpages);
