// A reader's marks: kept in the browser, and downloaded as the sheet that `evalpages add` takes.
// A mark holds none of the run's text. The sheet takes that from the site as it is published now.
((ep) => {
  const CELL_CHARS = 32_000; // Excel's cells hold 32,767
  // Twins of outputs/review_sheet.py: names that a spreadsheet would save as others, such as 007.
  const STAYS_AS_IT_IS = /^(0|[1-9]\d{0,10})$/;
  const LIKE_A_VALUE = /^(['\d.($].*|true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/. ]*\d+)$/i;
  const asName = (name) => (LIKE_A_VALUE.test(name) && !STAYS_AS_IT_IS.test(name) ? `'${name}` : name);
  const COLUMNS = [
    ["id", (row) => asName(row.item)],
    ["input", (row) => row.texts.get("Input")],
    ["golden_answer", (row) => row.texts.get("Golden answer")],
    ["answer", (row) => row.texts.get("Answer")],
    ["grader_outcome", (row) => row.outcome],
    ["grader_reason", (row) => row.texts.get("Grader's reason")],
    ["your_verdict", (row) => row.verdict],
    ["your_note", (row) => row.note],
    ["run", (row) => asName(row.run)],
    ["answer_code", (row) => row.code],
  ].map(([heading, value]) => ({ heading, value }));

  /** This site's marks. Each has a key of its own, so that two tabs never overwrite each other's. */
  ep.markStore = () => {
    const prefix = `evalpages mark ${ep.root.pathname} `;
    const keyOf = ({ run, item, code }) => prefix + JSON.stringify([run, item, code]);
    const unkept = new Map(); // what the browser refused to keep; null for a removed mark

    function byKey() {
      const marks = new Map();
      try {
        for (const key of Object.keys(localStorage)) {
          if (key.startsWith(prefix)) marks.set(key, JSON.parse(localStorage.getItem(key)));
        }
      } catch {
        // Storage is turned off, which `put` finds out too.
      }
      return new Map([...marks, ...unkept]);
    }

    function put(answer, { verdict = "", note = "" }) {
      const key = keyOf(answer);
      const { run, item, code } = answer;
      const mark = verdict || note ? { run, item, code, verdict, note, at: Date.now() } : null;
      try {
        if (mark) localStorage.setItem(key, JSON.stringify(mark));
        else localStorage.removeItem(key);
        unkept.delete(key);
      } catch {
        unkept.set(key, mark);
      }
    }

    return {
      put,
      get: (answer) => byKey().get(keyOf(answer)) ?? { verdict: "", note: "" },
      all: () => [...byKey().values()].filter(Boolean).sort((a, b) => a.at - b.at),
      isKept: () => ![...unkept.values()].some(Boolean),
    };
  };

  /** A run's items in order. `at` gives an answer, which has a code only if it can be marked. */
  ep.runAnswers = async (run) => {
    const { ids, slugs, chunkStarts } = await ep.runData(run, "numbers");
    const pageNames = new Map(slugs);

    async function at(position) {
      const item = ids[position];
      const chunk = chunkStarts.findLastIndex((start) => start <= position);
      const rows = await ep.runData(run, chunk);
      const [, , , , code, outcome] = rows[position - chunkStarts[chunk]];
      const address = ep.url(ep.itemAddress(run.suite, pageNames.get(item) ?? item, run));
      return { run: run.id, item, code, outcome, chunk, position, address };
    }

    /** The nearest answer that can be marked, going by a `step` of 1 or -1. */
    async function beside(start, step) {
      for (let position = start + step; position >= 0 && position < ids.length; position += step) {
        const answer = await at(position);
        if (answer.code) return answer;
      }
      return null;
    }

    return { ids, at, beside };
  };

  /** The texts of the attempt that speaks for a result, by their labels on the page. */
  function labelledTexts(result) {
    const texts = new Map();
    for (const label of ep.traces.telling(result).querySelectorAll(".ep-label:not(.ep-trace *)")) {
      const text = label.nextElementSibling?.textContent ?? "";
      texts.set(label.textContent, text.length > CELL_CHARS ? `${text.slice(0, CELL_CHARS)} […]` : text);
    }
    return texts;
  }

  async function sheetRow(mark, catalog) {
    const bare = { ...mark, texts: new Map() };
    const run = catalog.runs.find((each) => each.id === mark.run);
    if (!run) return bare;
    const answers = await ep.runAnswers(run);
    const position = answers.ids.indexOf(mark.item);
    const answer = position < 0 ? null : await answers.at(position);
    if (answer?.code !== mark.code) return bare;
    const result = await ep.result(run, answer.chunk, mark.item);
    return { ...mark, outcome: answer.outcome, texts: labelledTexts(result) };
  }

  ep.markSheet = {
    /** Named by the latest change, so that the command on the page never names an older download. */
    name(marks) {
      const time = new Date(marks.at(-1).at).toISOString().slice(5, 19);
      return `marks-${time.replace(/[-:]/g, "").replace("T", "-")}.csv`;
    },
    async text(marks) {
      const catalog = await ep.catalog();
      return ep.csv(COLUMNS, await Promise.all(marks.map((mark) => sheetRow(mark, catalog))));
    },
  };
})(evalpages);
