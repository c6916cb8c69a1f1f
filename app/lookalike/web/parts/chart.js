// An ECharts chart as an element. It follows its size and the theme, and frees itself when removed.

import { h } from "../lib/dom.js";
import { themeColours } from "../lib/theme.js";
import { init } from "../vendor/echarts.js";

class Chart extends HTMLElement {
  #removed;

  connectedCallback() {
    this.#removed = new AbortController();
    const observer = new ResizeObserver(() =>
      this.echarts ? this.echarts.resize() : this.#start(),
    );
    observer.observe(this);
    this.#removed.signal.addEventListener("abort", () => observer.disconnect());
  }

  disconnectedCallback() {
    this.#removed.abort();
    this.echarts?.dispose();
    this.echarts = null;
  }

  redraw() {
    const colours = themeColours();
    const option = this.option(colours);
    this.echarts?.setOption({
      animation: false,
      textStyle: { fontFamily: colours.font },
      ...option,
      tooltip: { ...tooltipStyle(colours), ...option.tooltip },
    });
  }

  #start() {
    this.echarts = init(this);
    Object.entries(this.events).forEach(([name, handle]) => this.echarts.on(name, handle));
    addEventListener("themechange", () => this.redraw(), { signal: this.#removed.signal });
    this.redraw();
  }
}
customElements.define("lookalike-chart", Chart);

/** `option(colours)` gives ECharts' option. Tooltips return a `tip`, as a string would be HTML. */
export function chart(description, option, events = {}) {
  return Object.assign(h("lookalike-chart", { role: "img", "aria-label": description }), {
    option,
    events,
  });
}

export const tip = (title, ...lines) =>
  h(
    ".tip",
    h("strong", title),
    lines.filter(Boolean).map((line) => h("div", line)),
  );

export const axis = (colours, options) => ({
  axisLine: { lineStyle: { color: colours.line } },
  axisTick: { show: false },
  splitLine: { lineStyle: { color: colours.line } },
  nameTextStyle: { color: colours.muted },
  nameLocation: "middle",
  ...options,
  axisLabel: { color: colours.muted, hideOverlap: true, ...options.axisLabel },
});

const tooltipStyle = (colours) => ({
  confine: true,
  transitionDuration: 0,
  backgroundColor: colours.surface,
  borderColor: colours.line,
  textStyle: { color: colours.text, fontSize: 13 },
  extraCssText: "border-radius: 8px; white-space: normal",
});
