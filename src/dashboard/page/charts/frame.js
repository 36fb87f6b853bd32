// What charts share: an element that draws at its own width, scales, axes and legends.

import { h, render } from "../dom.js";
import { swatch } from "../widgets.js";
import { stepThroughMarks } from "./tooltip.js";

/** @typedef {import("../dom.js").Content} Content */
/** @typedef {(width: number) => Content} Draw */
/** @typedef {{left: number, right: number, top: number, bottom: number}} Box */
/** @typedef {{at: (value: number) => number, ticks: number[]}} Scale */

class ChartElement extends HTMLElement {
  /** @type {Draw | undefined} */
  #draw;
  #width = 0;
  #observer = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width === this.#width) return;
    this.#width = contentRect.width;
    this.draw = this.#draw;
  });

  /** @param {Draw | undefined} draw */
  set draw(draw) {
    this.#draw = draw;
    if (draw && this.#width) render(this, draw(this.#width));
  }

  connectedCallback() {
    this.#observer.observe(this);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
  }
}
customElements.define("kith-chart", ChartElement);

/**
 * @param {string} label for screen readers
 * @param {number} height
 * @param {Draw} draw the inside of the <svg>
 */
export const canvas = (label, height, draw) =>
  h("kith-chart", {
    style: { height: `${height}px` },
    role: "group",
    "aria-label": label,
    tabindex: 0,
    onkeydown: stepThroughMarks,
    draw: (/** @type {number} */ width) => h("svg", { width, height }, draw(width)),
  });

/**
 * A canvas with margins for two axes.
 * @param {string} label
 * @param {number} height
 * @param {(box: Box) => Content} draw
 */
export const plot = (label, height, draw) =>
  canvas(label, height, (width) =>
    draw({ left: 48, right: width - 10, top: 8, bottom: height - 24 }),
  );

/** @typedef {(low: number, high: number, from: number, to: number) => Scale} MakeScale */

/**
 * Widened to round numbers. `from` and `to` are pixels.
 * @type {MakeScale}
 */
export function linearScale(low, high, from, to) {
  const rough = (high > low ? high - low : 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 2.5, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const steps = Math.max(1, Math.ceil(high / step) - first);
  return {
    at: (value) => from + ((value / step - first) / steps) * (to - from),
    ticks: Array.from({ length: steps + 1 }, (_, i) => (first + i) * step),
  };
}

/**
 * Widened to powers of ten.
 * @type {MakeScale}
 */
export function logScale(low, high, from, to) {
  const first = Math.floor(Math.log10(low));
  const decades = Math.max(1, Math.ceil(Math.log10(high)) - first);
  const powers = Array.from({ length: decades + 1 }, (_, i) => 10 ** (first + i));
  return {
    at: (value) => from + ((Math.log10(value) - first) / decades) * (to - from),
    ticks: powers.filter((_, i) => (decades - i) % Math.ceil(decades / 6) === 0),
  };
}

/**
 * @param {Box} box
 * @param {Scale} scale
 * @param {(value: number) => string} format
 */
export const leftAxis = ({ left, right }, { at, ticks }, format) =>
  h(
    "g.axis",
    null,
    ticks.map((tick) => [
      h("line", { x1: left, x2: right, y1: at(tick), y2: at(tick) }),
      h("text", { x: left - 8, y: at(tick) + 4, "text-anchor": "end" }, format(tick)),
    ]),
  );

/**
 * Where labels would touch, it keeps every second or third, and so on.
 * @param {Box} box
 * @param {[x: number, label: string][]} labels evenly spaced
 */
export function bottomAxis({ right, bottom }, labels) {
  const width = 6.6 * Math.max(...labels.map(([, label]) => label.length));
  const every =
    labels.length > 1 ? Math.ceil((1.3 * width + 4) / (labels[1][0] - labels[0][0])) : 1;
  const texts = labels
    .filter(([x], i) => i % every === 0 && x + width / 2 < right + 24)
    .map(([x, label]) => h("text", { x, y: bottom + 18, "text-anchor": "middle" }, label));
  return h("g.axis", null, texts);
}

/**
 * An upright strip of the plot, with a tooltip.
 * @param {Box} box
 * @param {number} x
 * @param {number} width
 * @param {() => import("./tooltip.js").Tip} tip
 */
export const strip = ({ top, bottom }, x, width, tip) =>
  h("rect.mark.strip", { x, width, y: top, height: bottom - top, tip });

/**
 * Lifts the pen at a point that is not finite.
 * @param {[x: number, y: number][]} points
 */
export function pathThrough(points) {
  let path = "";
  let drawing = false;
  for (const [x, y] of points) {
    const point = `${x.toFixed(1)} ${y.toFixed(1)}`;
    if (Number.isFinite(y)) path += drawing ? `L${point}` : `M${point}h0`;
    drawing = Number.isFinite(y);
  }
  return path;
}

/** @param {string} color a variable of theme.css */
export const painted = (color) => ({ "--color": `var(--${color})` });

/** @param {{label: string, color: string, dashed?: boolean}[]} all */
export const legend = (all) =>
  h(
    "ul.legend",
    null,
    all.map(({ label, color, dashed }) =>
      h("li", null, dashed ? h("i.dash", { style: painted(color) }) : swatch(color), label),
    ),
  );
