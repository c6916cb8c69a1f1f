// What Back and Forward return to. Each entry of the history has a memory until the page is
// reloaded, which holds how far it was scrolled and whatever its view keeps there.

const memories = new Map();
history.scrollRestoration = "manual";

export function currentMemory() {
  if (!history.state) history.replaceState(Math.random(), "");
  if (!memories.has(history.state)) memories.set(history.state, { scrolled: {} });
  return memories.get(history.state);
}

/**
 * Scrolls back to where the visit left the page and each list marked `data-scroll`. The parts of a
 * view arrive one by one, so this goes on until all are in place or the user takes over.
 */
export function keepScroll(main, { scrolled }, signal) {
  const wanted = new Map(Object.entries({ page: 0, ...scrolled }));
  const scroller = (name) =>
    name === "page" ? document.scrollingElement : main.querySelector(`[data-scroll=${name}]`);

  function restore() {
    for (const [name, top] of wanted) {
      scroller(name)?.scrollTo({ top });
      const isLoading = main.querySelector(".loading, [aria-busy=true]");
      if (!isLoading) wanted.delete(name);
    }
  }

  function note({ target }) {
    const name = target === document ? "page" : target.dataset.scroll;
    if (name && !wanted.has(name)) scrolled[name] = scroller(name).scrollTop;
  }

  const observer = new MutationObserver(restore);
  observer.observe(main, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => wanted.clear(), { signal, passive: true });
  }
  addEventListener("scroll", note, { signal, capture: true });
}
