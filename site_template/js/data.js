// Data files are scripts that hand over gzip in a string, because fetch fails from file://.
((ep) => {
  ep.receive = (packed) => {
    document.currentScript.packed = packed;
  };

  function once(url, load) {
    if (!ep.loaded.has(url)) {
      ep.loaded.set(url, load());
      ep.loaded.get(url).catch(() => ep.loaded.delete(url));
    }
    return ep.loaded.get(url);
  }

  function runScript(url) {
    return new Promise((resolve, reject) => {
      const script = ep.h("script", { src: url });
      script.onload = () => resolve(script.packed);
      script.onerror = () => reject(new Error("Part of this page did not load. Reload it to try again."));
      for (const type of ["load", "error"]) script.addEventListener(type, () => script.remove());
      document.head.append(script);
    });
  }

  /** Undoes site/packing.py: two bytes to a character, some of them escaped. */
  function unpack(packed) {
    const [ESCAPE, TOP_BIT] = [0x01, 0x80];
    const bytes = new Uint8Array(2 * packed.length);
    let length = 0;
    let isEscaped = false;
    for (let index = 0; index < bytes.length; index++) {
      const character = packed.charCodeAt(index >> 1);
      const byte = index % 2 ? character >> 8 : character & 0xff;
      if (byte !== ESCAPE) bytes[length++] = isEscaped ? byte ^ TOP_BIT : byte;
      isEscaped = byte === ESCAPE;
    }
    return new Response(new Response(bytes.subarray(0, length)).body.pipeThrough(new DecompressionStream("gzip"))).json();
  }

  ep.script = (address) => once(ep.url(address), () => runScript(ep.url(address)));
  ep.data = (address) => once(ep.url(address), () => runScript(ep.url(address)).then(unpack));
  ep.runData = (run, part) => ep.data(`data/runs/${run.slug}/${part}.js`);

  /** Suites and runs, oldest first. The version keeps a cached copy from outliving its page. */
  ep.catalog = async () => {
    const version = document.querySelector("[data-catalog]")?.dataset.catalog;
    const catalog = await ep.data(`data/catalog.js${version ? `?${version}` : ""}`);
    if (!catalog.find) {
      catalog.runs.forEach((run, order) => Object.assign(run, { order, suite: catalog.suites[run.suite] }));
      catalog.find = (name) =>
        catalog.runs.find((run) => run.slug === name) ?? catalog.runs.find((run) => run.id === name);
    }
    return catalog;
  };

  /** An answer that repeats is published only in the result that first gave it. */
  function fillAnswers(result, earlier) {
    const [places, answers] = [result, earlier].map((each) => [...each.querySelectorAll("[data-answer]")]);
    if (places.length !== answers.length) throw new Error("The site has changed. Reload this page.");
    for (const [index, place] of places.entries()) place.replaceWith(answers[index]);
  }

  ep.result = async (run, chunk, id) => {
    const own = (rows) => rows.find(([item]) => item === id) ?? [];
    const [results, givenNames] = await Promise.all([ep.runData(run, chunk), ep.runData(run, "given")]);
    const [, html, group, answerFile] = own(results);
    if (!html) throw new Error("The site has changed. Reload this page.");
    const result = ep.built(html);
    const ownIn = async (address) => own(await ep.data(address))[1] ?? "";
    const [given, earlier] = await Promise.all([
      group === null ? "" : ownIn(`data/given/${givenNames[group]}.js`),
      answerFile ? ownIn(answerFile) : "",
    ]);
    for (const place of result.querySelectorAll(".ep-given:empty")) place.append(ep.built(given));
    if (answerFile) fillAnswers(result, ep.built(earlier));
    ep.traces.placeFiles(result);
    return result;
  };
})(evalpages);
