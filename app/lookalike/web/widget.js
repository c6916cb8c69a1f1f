// <lookalike-similar document-id="4711" read-key="KEY">: similar jobs on any page. See docs/explorer.md.
(() => {
  if (customElements.get("lookalike-similar")) return;
  const source = document.currentScript?.src ?? location.href;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { display: block }
    :host([hidden]) { display: none }
    h2 { margin: 0 0 .6em; font-size: 1.15em }
    ul { display: grid; gap: var(--lookalike-gap, .5em); margin: 0; padding: 0; list-style: none }
    li { padding: .7em .9em; overflow-wrap: anywhere; background: var(--lookalike-background, none);
      border: var(--lookalike-border, 1px solid #8885); border-radius: var(--lookalike-radius, .5em) }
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

  class Similar extends HTMLElement {
    static observedAttributes =
      "document-id read-key collection limit filter link heading api".split(" ");
    #root = this.attachShadow({ mode: "open" });
    #request;

    connectedCallback() {
      this.#root.adoptedStyleSheets = [sheet];
      this.attributeChangedCallback();
    }

    disconnectedCallback() {
      this.#request?.abort();
    }

    // Attributes that change together cause one request.
    attributeChangedCallback() {
      this.#request?.abort();
      const { signal } = (this.#request = new AbortController());
      queueMicrotask(() => this.isConnected && !signal.aborted && this.#load(signal));
    }

    async #load(signal) {
      if (!this.getAttribute("document-id")) return this.#show("empty", { items: [] });
      this.setAttribute("state", "loading");
      try {
        const key = this.getAttribute("read-key");
        const response = await fetch(this.#url(), {
          signal,
          headers: key ? { Authorization: `Bearer ${key}` } : {},
        });
        const reply = await response.json();
        if (!response.ok) throw new Error(reply.detail);
        this.#show(reply.items.length ? "ready" : "empty", reply);
      } catch (error) {
        if (signal.aborted) return;
        console.warn(`lookalike-similar: ${error.message}`);
        this.#show("error", { error: error.message });
      }
    }

    #url() {
      const api = this.getAttribute("api");
      const base = api ? new URL(api.replace(/\/?$/, "/"), location.href) : source;
      const url = new URL(`similar/${encodeURIComponent(this.getAttribute("document-id"))}`, base);
      const add = (name, value) => value?.trim() && url.searchParams.append(name, value.trim());
      add("collection", this.getAttribute("collection"));
      add("fields", "title,company,city,location,url");
      add("limit", this.getAttribute("limit") || "5");
      this.getAttribute("filter")
        ?.split(";")
        .forEach((filter) => add("filter", filter));
      return url;
    }

    // Without hits, the element's own content shows instead.
    #show(state, detail) {
      const heading = this.getAttribute("heading") ?? "Similar jobs";
      const content =
        state === "ready"
          ? [
              heading && part("h2", "heading", heading),
              part("ul", "list", ...detail.items.map(this.#item)),
            ]
          : [document.createElement("slot")];
      this.#root.replaceChildren(...content);
      this.setAttribute("state", state);
      this.dispatchEvent(new CustomEvent(`lookalike-${state}`, { detail, bubbles: true }));
    }

    #item = (hit) => {
      const title = part("a", "title", hit.title || hit.id);
      const link = this.getAttribute("link");
      if (link) title.href = link.replaceAll("{id}", encodeURIComponent(hit.id));
      else if (/^https?:\/\//i.test(hit.url)) title.href = hit.url;
      return part(
        "li",
        "item",
        title,
        part(
          "small",
          "facts",
          [hit.company, hit.city || hit.location].filter((fact) => fact?.length).join(" · "),
        ),
      );
    };
  }
  customElements.define("lookalike-similar", Similar);
})();
