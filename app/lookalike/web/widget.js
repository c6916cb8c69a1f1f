// <lookalike-similar document-id="4711" read-key="KEY">: similar jobs on any page.
// See docs/explorer.md.
(() => {
  if (customElements.get("lookalike-similar")) return;
  const ATTRIBUTES = "document-id read-key collection limit filter profile link heading api";
  const PATIENCE_SECONDS = 5;
  const CLICKS_KEPT = 20;
  const source = document.currentScript?.src ?? location.href;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { display: block }
    :host([hidden]) { display: none }
    h2 { margin: 0 0 .6em; font-size: 1.15em }
    ul { display: grid; gap: var(--lookalike-gap, .5em); margin: 0; padding: 0; list-style: none }
    li { padding: .7em .9em; overflow-wrap: anywhere; background: var(--lookalike-background, none);
      border: var(--lookalike-border, 1px solid #8885);
      border-radius: var(--lookalike-radius, .5em) }
    a { color: var(--lookalike-accent, inherit); font-weight: 600; text-decoration: none }
    a[href]:hover { text-decoration: underline }
    small { display: block; opacity: .75; font-size: .875em }`);

  // Ads reach the page as text nodes only.
  const part = (tag, name, ...children) => {
    const element = document.createElement(tag);
    element.part = name;
    element.append(...children);
    return element;
  };

  // The parser is given nothing but one entity at a time.
  const decoded = (text) =>
    text.replace(
      /&#?\w+;/g,
      (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent,
    );

  // Where storage is blocked, a value lasts as long as the page.
  const kept = {};
  function stored(name, change = (value) => value) {
    const key = `lookalike.${name}`;
    try {
      kept[key] = change(JSON.parse(localStorage.getItem(key)) ?? kept[key]);
      localStorage.setItem(key, JSON.stringify(kept[key]));
    } catch {
      kept[key] = change(kept[key]);
    }
    return kept[key];
  }

  /** From 0 up to 1, evenly, and always the same for a text: FNV-1a, then a multiplicative mix. */
  function share(text) {
    let hash = 2166136261;
    for (const sign of text) hash = Math.imul(hash ^ sign.codePointAt(0), 16777619);
    return (Math.imul(hash ^ (hash >>> 16), 2654435761) >>> 0) / 2 ** 32;
  }

  class Similar extends HTMLElement {
    static observedAttributes = ATTRIBUTES.split(" ");
    #root = this.attachShadow({ mode: "open" });
    #current; // aborted when the list that it belongs to is replaced

    connectedCallback() {
      this.#root.adoptedStyleSheets = [sheet];
      this.#restart();
    }

    disconnectedCallback() {
      this.#current?.abort();
    }

    attributeChangedCallback(name, before, now) {
      if (before !== now) this.#restart();
    }

    // Attributes that change together cause one request.
    #restart() {
      this.#current?.abort();
      const { signal } = (this.#current = new AbortController());
      queueMicrotask(() => this.isConnected && !signal.aborted && this.#load(signal));
    }

    async #load(signal) {
      const seed = this.getAttribute("document-id");
      if (!seed) return this.#show("empty", { items: [] });
      this.#root.replaceChildren();
      this.setAttribute("state", "loading");
      this.#watchApplications(seed, signal);
      try {
        const profile = this.#profile();
        const seconds = Number(this.getAttribute("timeout")) || PATIENCE_SECONDS;
        const patient = AbortSignal.any([signal, AbortSignal.timeout(seconds * 1000)]);
        const path = `similar/${encodeURIComponent(seed)}`;
        const ask = (fields) =>
          this.#fetch(path, this.#query(profile, fields), { signal: patient });
        let response = await ask("title,company,city,location,url");
        // A key that may not read one of those fields gets the ones that it may.
        if (response.status === 403) response = await ask();
        const reply = await response.json();
        if (!response.ok) throw new Error(reply.detail);
        const events = reply.items.map(({ id }, at) => ({ seed, id, position: at + 1, profile }));
        const items = reply.items.map((hit) => this.#item(hit));
        this.#watchHits(items, events, signal);
        this.#show(items.length ? "ready" : "empty", { ...reply, profile }, items);
      } catch (error) {
        if (signal.aborted) return;
        console.warn(`lookalike-similar: ${error.message}`);
        this.#show("error", { error: error.message });
      }
    }

    // Of several profiles, a visitor always gets the same one.
    #profile() {
      const names = this.getAttribute("profile")?.match(/[^,\s]+/g) ?? [];
      if (names.length < 2) return names[0];
      const visitor =
        this.getAttribute("visitor") || stored("visitor", (id) => id ?? Math.random());
      return names[Math.floor(share(`${visitor} ${names}`) * names.length)];
    }

    #query(profile, fields) {
      const filters = this.getAttribute("filter")?.split(";") ?? [];
      return [
        ["fields", fields],
        ["limit", this.getAttribute("limit") || (profile ? null : "5")],
        ["profile", profile],
        ...filters.map((filter) => ["filter", filter]),
      ];
    }

    #fetch(path, query, options) {
      const api = this.getAttribute("api");
      const url = new URL(path, api ? new URL(api.replace(/\/?$/, "/"), location.href) : source);
      for (const [name, value] of [["collection", this.getAttribute("collection")], ...query]) {
        if (value?.trim()) url.searchParams.append(name, value.trim());
      }
      const key = this.getAttribute("read-key");
      const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
      return fetch(url, { ...options, headers });
    }

    // Without hits, the element's own content shows instead.
    #show(state, detail, items = []) {
      const heading = this.getAttribute("heading") ?? "Similar jobs";
      const content = items.length
        ? [heading && part("h2", "heading", heading), part("ul", "list", ...items)]
        : [document.createElement("slot")];
      this.#root.replaceChildren(...content);
      this.setAttribute("state", state);
      this.dispatchEvent(new CustomEvent(`lookalike-${state}`, { detail, bubbles: true }));
    }

    #item(hit) {
      const title = part("a", "title", decoded(hit.title || hit.id));
      const link = this.getAttribute("link");
      if (link) title.href = link.replaceAll("{id}", encodeURIComponent(hit.id));
      else if (/^https?:\/\//i.test(hit.url)) title.href = hit.url;
      const facts = [hit.company, hit.city || hit.location].filter((fact) => fact?.length);
      return part("li", "item", title, part("small", "facts", decoded(facts.join(" · "))));
    }

    // A hit is shown once half of it is in view, and counts once as shown and once as clicked.
    #watchHits(items, events, signal) {
      const reported = new Set();
      const once = (kind, some) => {
        const fresh = some
          .map((item) => items.indexOf(item))
          .filter((at) => !reported.has(kind + at));
        fresh.forEach((at) => reported.add(kind + at));
        return fresh.map((at) => ({ kind, ...events[at] }));
      };
      const observer = new IntersectionObserver(
        (entries) => {
          const seen = entries.filter((entry) => entry.intersectionRatio >= 0.5);
          this.#report(
            once(
              "shown",
              seen.map((entry) => entry.target),
            ),
          );
        },
        { threshold: 0.5 },
      );
      signal.addEventListener("abort", () => observer.disconnect());
      items.forEach((item, at) => {
        observer.observe(item);
        const clicked = ({ button, currentTarget: link }) => {
          if (button > 1 || !link.href) return;
          this.#report([...once("shown", [item]), ...once("click", [item])]);
          if (this.#countsApplications)
            stored("clicks", (all) => [events[at], ...(all ?? [])].slice(0, CLICKS_KEPT));
        };
        for (const type of ["click", "auxclick"]) item.firstChild.addEventListener(type, clicked);
      });
    }

    // An application counts for the list in which this page's ad was clicked.
    #watchApplications(id, signal) {
      const applied = ({ target }) => {
        if (!this.#countsApplications || !target.closest?.(this.getAttribute("apply"))) return;
        const click = stored("clicks", (all) => all ?? []).find((each) => each.id === id);
        stored("clicks", (all) => all.filter((each) => each.id !== id));
        if (click) this.#report([{ kind: "apply", ...click }]);
      };
      addEventListener("click", applied, { signal, capture: true });
    }

    get #countsApplications() {
      return this.getAttribute("apply") && this.getAttribute("events") !== "off";
    }

    // The request outlives the page, and its failure is no concern of the visitor's.
    #report(events) {
      if (!events.length || this.getAttribute("events") === "off") return;
      const headers = { "Content-Type": "application/json" };
      const body = JSON.stringify(events);
      this.#fetch("events", [], { method: "POST", headers, body, keepalive: true }).catch(() => {});
    }
  }
  customElements.define("lookalike-similar", Similar);
})();
