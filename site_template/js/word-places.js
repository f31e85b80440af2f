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
      Object.assign(this, { numbers, shares, places, followers });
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

    /** Flags for the texts that have a flagged word, followed by one of `nextFlags` if those are given. */
    textsWith(flags, nextFlags) {
      const { numbers, shares, places, followers } = this;
      const found = new Uint8Array(this.starts.length - 1);
      for (let n = 0; n < numbers.length; n++) {
        if (flags[numbers[n]] === 0) continue;
        const end = shares[n + 1];
        for (let use = shares[n]; use < end; use++) {
          if (!nextFlags || nextFlags[followers[use]] === 1) found[places[use]] = 1;
        }
      }
      return found;
    }

    /** A test of whether the text at a place holds a term, for about `total` texts to be put to. */
    test(accepted, total) {
      const { words, starts } = this;
      const read = (place) => ep.findWords(words, accepted, starts[place], starts[place + 1]) >= 0;
      if (accepted.length === 1) {
        if (this.countUses(accepted[0]) > total * USES_PER_READING) return read;
        const found = this.textsWith(accepted[0], null);
        return (place) => found[place] === 1;
      }
      const pairs = accepted.slice(1).map((nextFlags, before) => this.textsWith(accepted[before], nextFlags));
      if (pairs.length === 1) return (place) => pairs[0][place] === 1;
      // The pairs of a longer phrase may stand apart.
      return (place) => pairs.every((found) => found[place] === 1) && read(place);
    }
  };
})(evalpages);
