// The text of failures, held as word numbers: the browser's side of site/search_index.py.
((ep) => {
  const ONCE = "#".charCodeAt(0); // the code for the next of the words that have none of their own
  const CONTEXT_WORDS = 12;
  const CONTEXT_CHARACTERS = 70; // on each side of a hit, so that an excerpt fills about two lines
  const [UNKNOWN, HELD, LACKED] = [0, 1, 2]; // of a term in a text that many runs share
  const LONGEST_WORD = 20; // an excerpt may cut a longer one, as in scripts without spaces
  const MOST_EXCERPTS = 3;
  const REMEMBERED_TERMS = 8; // typing changes only a query's last term

  /** The nearest edge of a word from `place`, in the direction of `step`; `place` if it is far. */
  function wordEdge(words, place, step) {
    for (let at = place; Math.abs(at - place) <= LONGEST_WORD; at += step) {
      if (at <= 0 || at >= words.length || words[at] === " ") return Math.max(0, at);
    }
    return place;
  }

  /** A file's data, which is not kept once it has been turned into word numbers. */
  async function take(address) {
    const data = await ep.data(address);
    ep.loaded.delete(ep.url(address));
    return data;
  }

  ep.TextIndex = class {
    constructor() {
      this.numbers = new Map();
      this.words = [];
      this.folded = []; // empty for the name of a field, which no term can then match
      this.givenFiles = new Map();
      this.givenNumbers = new Map();
      this.givenTexts = [];
      this.matchers = new Map();
    }

    number(word, isField = false) {
      const key = isField ? ` ${word}` : word;
      let number = this.numbers.get(key);
      if (number === undefined) {
        number = this.words.push(word.normalize()) - 1;
        this.folded.push(isField ? "" : ep.query.fold(this.words[number]));
        this.numbers.set(key, number);
      }
      return number;
    }

    /** For each of a run's failed items, its own text and the number of its input and golden answer. */
    async load(run, ids) {
      const [packed, names] = await Promise.all([take(`data/runs/${run.slug}/words.js`), ep.runData(run, "given")]);
      const files = await Promise.all(names.map((name) => this.givenFile(name)));
      return this.unpack(packed).map((own, place) => {
        const html = files.find((file) => file.has(ids[place]))?.get(ids[place]);
        return { own, given: this.givenNumber(html ?? "") };
      });
    }

    /** Loaded texts, made ready to be searched together: far quicker than a run at a time. */
    batch(texts) {
      return {
        own: new ep.WordPlaces(texts.map((text) => text.own), this.words.length),
        given: Uint32Array.from(texts, (text) => text.given),
      };
    }

    unpack({ fields, repeated, once, text }) {
      const numbered = (words) => (words ? words.split(" ").map((word) => this.number(word)) : []);
      const coded = [...fields.map((field) => this.number(field, true)), ...numbered(repeated)];
      const uncoded = numbered(once);
      const all = new Uint32Array(text.length);
      const starts = [];
      let used = 0;
      for (let at = 0; at < text.length; at++) {
        const code = text.charCodeAt(at) - ONCE;
        if (code === 1) starts.push(at);
        all[at] = code ? coded[code - 1] : uncoded[used++];
      }
      return starts.map((start, place) => all.subarray(start, starts[place + 1]));
    }

    givenFile(name) {
      if (!this.givenFiles.has(name)) {
        const loading = take(`data/given/${name}.js`).then((rows) => new Map(rows));
        loading.catch(() => this.givenFiles.delete(name));
        this.givenFiles.set(name, loading);
      }
      return this.givenFiles.get(name);
    }

    /** An input and a golden answer, from their markup. Runs that share them share the result. */
    givenNumber(html) {
      if (!this.givenNumbers.has(html)) {
        const numbers = [];
        for (const part of ep.built(html).querySelectorAll(".ep-label, pre")) {
          if (!part.matches("pre")) numbers.push(this.number(part.textContent, true));
          else for (const word of part.textContent.match(/\S+/g) ?? []) numbers.push(this.number(word));
        }
        this.givenNumbers.set(html, this.givenTexts.push(Uint32Array.from(numbers)) - 1);
      }
      return this.givenNumbers.get(html);
    }

    /** For each word of a term, which of the known words can stand there. */
    matcher(term) {
      const key = JSON.stringify(term);
      const known = this.matchers.get(key);
      if (known?.size === this.words.length && known.inGiven.length === this.givenTexts.length) return known;
      const accepted = ep.query.wordTests(term).map((test) => {
        const flags = new Uint8Array(this.folded.length);
        for (let number = 0; number < flags.length; number++) flags[number] = test(this.folded[number]) ? 1 : 0;
        return flags;
      });
      const isPossible = accepted.every((flags) => flags.includes(1));
      const matcher = { accepted, isPossible, size: this.words.length, inGiven: new Uint8Array(this.givenTexts.length) };
      if (this.matchers.size >= REMEMBERED_TERMS) this.matchers.clear();
      this.matchers.set(key, matcher);
      return matcher;
    }

    /** Flags for the failures of a batch that meet every matcher. */
    matches({ own, given }, matchers) {
      const kept = new Uint8Array(given.length).fill(1);
      for (const matcher of matchers) own.dropLacking(matcher.accepted, this.openPlaces(given, matcher, kept), kept);
      return kept;
    }

    /** The kept places whose input and golden answer lack the term, so that their own text decides. */
    openPlaces(given, { accepted, inGiven }, kept) {
      const open = new Int32Array(given.length);
      let total = 0;
      for (let place = 0; place < kept.length; place++) {
        if (kept[place] === 0) continue;
        const number = given[place];
        if (inGiven[number] === UNKNOWN) inGiven[number] = ep.findWords(this.givenTexts[number], accepted) >= 0 ? HELD : LACKED;
        if (inGiven[number] === LACKED) open[total++] = place;
      }
      return open.subarray(0, total);
    }

    /** The field in which a term first stands, and the words around it. */
    excerpt(text, term) {
      const matcher = this.matcher(term);
      const at = ep.findWords(text, matcher.accepted);
      if (at < 0) return null;
      const isField = (place) => this.folded[text[place]] === "";
      let start = at;
      while (!isField(start - 1)) start--;
      let end = at;
      while (end < text.length && !isField(end)) end++;
      const from = Math.max(start, at - CONTEXT_WORDS);
      const to = Math.min(end, at + matcher.accepted.length + CONTEXT_WORDS);
      const words = Array.from(text.subarray(from, to), (number) => this.words[number]).join(" ");
      const hit = ep.query.find(ep.query.fold(words), term);
      const left = wordEdge(words, hit - CONTEXT_CHARACTERS, -1);
      const right = wordEdge(words, hit + term.text.length + CONTEXT_CHARACTERS, 1);
      const before = left > 0 || from > start ? "…" : "";
      const after = right < words.length || to < end ? "…" : "";
      const [, field, place] = this.words[text[start - 1]].match(/([^/]*)(.*)/);
      return { field, place, words: before + words.slice(left, right).trim().toWellFormed() + after };
    }

    /** Excerpts that show the terms which cannot be seen in `shown` already. */
    excerpts({ own, given }, place, terms, shown) {
      const found = [];
      let seen = ep.query.fold(shown.normalize());
      for (const term of terms) {
        if (ep.query.find(seen, term) >= 0) continue;
        const excerpt = this.excerpt(own.text(place), term) ?? this.excerpt(this.givenTexts[given[place]], term);
        if (!excerpt) continue;
        found.push(excerpt);
        seen += `\n${ep.query.fold(excerpt.words)}`;
      }
      return found.slice(0, MOST_EXCERPTS);
    }
  };
})(evalpages);
