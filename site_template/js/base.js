// The files in this folder are joined into one classic script, since modules do not load from
// file://. Each adds its part to `evalpages`; start.js runs last.
"use strict";
window.evalpages ??= { loaded: new Map() };

((ep) => {
  /** An element. Strings among the children become text, never markup. */
  ep.h = (tag, attributes, ...children) => {
    const isSvg = tag === "svg" || tag === "polyline";
    const element = isSvg
      ? document.createElementNS("http://www.w3.org/2000/svg", tag)
      : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes ?? {})) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
    }
    element.append(...children.flat(2).filter((child) => child || child === 0));
    return element;
  };

  /** Elements from HTML that the build rendered and escaped. */
  ep.built = (html) => {
    const template = document.createElement("template");
    template.innerHTML = html;
    return template.content;
  };

  ep.url = (address) => new URL(address, ep.root).href;
  ep.link = (address, text) => ep.h("a", { href: ep.url(address) }, text);
  ep.runLink = (run) => ep.link(`runs/${run.slug}.html`, run.label);
  ep.itemAddress = (suite, slug, run) => `items/${suite.slug}/${slug}.html${run ? `#${run.slug}` : ""}`;

  /** A view's state is kept in the address, as #name=value&name=value. */
  ep.state = {
    read: () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : ""),
    write(changes, { isStep = false } = {}) {
      const state = this.read();
      for (const [name, value] of Object.entries(changes)) {
        if (value) state.set(name, value);
        else state.delete(name);
      }
      const hash = state.toString().replaceAll("%7E", "~");
      const address = location.href.split("#")[0] + (hash && `#${hash}`);
      history[isStep ? "pushState" : "replaceState"](history.state, "", address);
    },
  };

  /** A listener that ends when a host site swaps the page without loading a new one. */
  ep.listen = (target, type, listener) => target.addEventListener(type, listener, { signal: ep.signal });

  ep.download = (name, csv) => {
    const url = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
    ep.h("a", { href: url, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  };

  ep.showError = (element, error) =>
    element.replaceChildren(ep.h("p", { class: "ep-notice", role: "alert" }, error.message));
})(evalpages);
