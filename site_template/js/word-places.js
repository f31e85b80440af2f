// Texts held as word numbers, with the uses of each word side by side.
// A search would spend its time waiting for memory if it read the texts themselves.
((ep) => {
  const USES_PER_READING = 40; // finding a common word in a text costs about as much as so many uses

  /** An array for numbers below `limit`. Most sites need only half the memory. */
  const numberArray = (length, limit) => (limit <= 2 ** 16 ? new Uint16Array(length) : new Uint32Array(length));

  /** Where the words start that meet each of `accepted` in turn, between two positions; or -1. */
  ep.findWords = (words, accepted, from = 0, to = words.length) => {
    const [first] = accepted;
    for (let start = from; start <= to - accepted.length; start++) {
      if (first[words[start]] === 0) continue;
      let met = 1;
      while (met < accepted.length && accepted[met][words[start + met]] === 1) met++;
      if (met === accepted.length) return start;
    }
    return -1;
  };

  function keepOnly(found, open, kept) {
    for (let at = 0; at < open.length; at++) kept[open[at]] &= found[open[at]];
  }

  ep.WordPlaces = class {
    /** Every word's number is below `limit`. A text is known by its place among `texts`. */
    constructor(texts, limit) {
      this.starts = new Uint32Array(texts.length + 1);
      texts.forEach((text, place) => {
        this.starts[place + 1] = this.starts[place] + text.length;
      });
      this.words = numberArray(this.starts.at(-1), limit);
      texts.forEach((text, place) => {
        this.words.set(text, this.starts[place]);
      });
      this.listUses(limit);
    }

    /** The uses of the word `numbers[n]` lie from `shares[n]` up to `shares[n + 1]`. */
    listUses(limit) {
      const { words, starts } = this;
      const counts = new Uint32Array(limit);
      for (let at = 0; at < words.length; at++) counts[words[at]]++;
      const [numbers, shares] = [[], [0]];
      const nextUse = new Uint32Array(limit);
      for (let number = 0; number < limit; number++) {
        if (counts[number] === 0) continue;
        nextUse[number] = shares.at(-1);
        numbers.push(number);
        shares.push(nextUse[number] + counts[number]);
      }
      // Of each use: the place of its text, and the word after it.
      const places = numberArray(words.length, starts.length);
      const followers = numberArray(words.length, limit);
      for (let place = 0; place < starts.length - 1; place++) {
        const end = starts[place + 1];
        for (let at = starts[place]; at < end; at++) {
          const use = nextUse[words[at]]++;
          places[use] = place;
          // A text starts with the name of a field, which nothing matches, so that can end it too.
          followers[use] = words[at + 1 < end ? at + 1 : starts[place]];
        }
      }
      Object.assign(this, { numbers: Int32Array.from(numbers), shares: Int32Array.from(shares), places, followers });
    }

    text(place) {
      return this.words.subarray(this.starts[place], this.starts[place + 1]);
    }

    /** How often the flagged words are used. */
    countUses(flags) {
      const { numbers, shares } = this;
      let total = 0;
      for (let n = 0; n < numbers.length; n++) total += flags[numbers[n]] * (shares[n + 1] - shares[n]);
      return total;
    }

    /** Flags for the texts that have a flagged word. */
    textsWith(flags) {
      const { numbers, shares, places } = this;
      const found = new Uint8Array(this.starts.length - 1);
      for (let n = 0; n < numbers.length; n++) {
        if (flags[numbers[n]] === 0) continue;
        const end = shares[n + 1];
        for (let use = shares[n]; use < end; use++) found[places[use]] = 1;
      }
      return found;
    }

    /** The same, where one of the words of `nextFlags` follows it. */
    textsWithPair(flags, nextFlags) {
      const { numbers, shares, places, followers } = this;
      const found = new Uint8Array(this.starts.length - 1);
      for (let n = 0; n < numbers.length; n++) {
        if (flags[numbers[n]] === 0) continue;
        const end = shares[n + 1];
        for (let use = shares[n]; use < end; use++) found[places[use]] |= nextFlags[followers[use]];
      }
      return found;
    }

    /** Clears `kept` at those of the `open` places whose text lacks a term. */
    dropLacking(accepted, open, kept) {
      if (accepted.length === 1) {
        const isCommon = this.countUses(accepted[0]) > open.length * USES_PER_READING;
        if (isCommon) this.dropByReading(accepted, open, kept);
        else keepOnly(this.textsWith(accepted[0]), open, kept);
        return;
      }
      for (let second = 1; second < accepted.length; second++) {
        keepOnly(this.textsWithPair(accepted[second - 1], accepted[second]), open, kept);
      }
      // The pairs of a longer phrase may stand apart.
      if (accepted.length > 2) this.dropByReading(accepted, open, kept);
    }

    dropByReading(accepted, open, kept) {
      const { words, starts } = this;
      for (let at = 0; at < open.length; at++) {
        const place = open[at];
        if (kept[place] === 1 && ep.findWords(words, accepted, starts[place], starts[place + 1]) < 0) kept[place] = 0;
      }
    }
  };
})(evalpages);
