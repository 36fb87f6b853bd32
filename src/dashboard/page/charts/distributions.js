// The paper's Figures 1 and 2.

import { h } from "../dom.js";
import { compact, counted, percent, sum, whole } from "../format.js";
import * as frame from "./frame.js";

/** @param {number} value */
function powerOfTen(value) {
  if (value >= 0.01) return compact(value);
  const digits = [...`${-Math.round(Math.log10(value))}`];
  return `10⁻${digits.map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]).join("")}`;
}

/**
 * The bins above zero. Wider bins hold more, so each is drawn at its count for one value.
 * @param {kith.Distribution} distribution
 */
export const binsOf = ({ low, high, count }) =>
  count
    .map((n, i) => ({
      low: low[i],
      high: high[i],
      count: n,
      middle: Math.sqrt(low[i] * high[i]),
      density: n / (high[i] - low[i] + 1),
    }))
    .filter((bin) => bin.low > 0);

/**
 * The fitted curves, scaled to the values that each was fitted to.
 * @param {kith.Distribution} distribution
 * @returns {{color: string, from: number, density: (x: number) => number}[]}
 */
function fitsOf(distribution) {
  const bins = binsOf(distribution);
  /** @param {number} from */
  const countFrom = (from) => sum(bins.filter(({ low }) => low >= from).map(({ count }) => count));
  const fits = [];
  if (distribution.power_law) {
    const { exponent, minimum } = distribution.power_law;
    const edge = minimum - 0.5;
    const scale = (countFrom(minimum) * (exponent - 1)) / edge;
    const density = (/** @type {number} */ x) => scale * (x / edge) ** -exponent;
    fits.push({ color: "across", from: minimum, density });
  }
  if (distribution.lognormal) {
    const { mu, sigma } = distribution.lognormal;
    const scale = countFrom(1) / (sigma * Math.sqrt(2 * Math.PI));
    const density = (/** @type {number} */ x) =>
      (scale / x) * Math.exp(-(((Math.log(x) - mu) / sigma) ** 2) / 2);
    fits.push({ color: "up", from: 1, density });
  }
  return fits;
}

/**
 * @param {string} label
 * @param {kith.Distribution} distribution with a value above zero
 * @param {{of: string, per: string}} units such as pages for each host
 */
export function logLog(label, distribution, units) {
  const bins = binsOf(distribution);
  const densities = bins.map(({ density }) => density);
  const largest = bins[bins.length - 1].middle;
  return frame.plot(label, 220, (box) => {
    const x = frame.logScale(1, largest, box.left + 8, box.right);
    const y = frame.logScale(Math.min(...densities), Math.max(...densities), box.bottom, box.top);
    const curves = fitsOf(distribution).map(({ color, from, density }) => {
      const d = frame.pathThrough(
        Array.from({ length: 81 }, (_, i) => {
          const value = from * (largest / from) ** (i / 80);
          const height = y.at(density(value));
          return [x.at(value), height >= 0 && height <= box.bottom ? height : NaN];
        }),
      );
      return h("path.line.dashed", { d, style: frame.painted(color) });
    });
    const dots = bins.map(({ low, high, count, middle, density }) => {
      const tip = () => ({
        title: `${low === high ? whole(low) : `${whole(low)} to ${whole(high)}`} ${units.of}`,
        rows: [[units.per, whole(count)]],
      });
      const style = frame.painted("accent");
      return h("circle.mark.dot", { cx: x.at(middle), cy: y.at(density), r: 3.5, style, tip });
    });
    const values = frame.bottomAxis(
      box,
      x.ticks.map((tick) => [x.at(tick), compact(tick)]),
    );
    return [frame.leftAxis(box, y, powerOfTen), values, curves, dots];
  });
}

/**
 * Shares of links at each distance, as bars, and those of random targets, as a line.
 * @param {string} label
 * @param {kith.Distances} distances with some link observed
 * @param {string} color
 */
export function distanceBars(label, { observed, random }, color) {
  const [observedSum, randomSum] = [sum(observed), sum(random)];
  const slots = Math.max(6, observed.length);
  return frame.plot(label, 170, (box) => {
    const y = frame.logScale(
      Math.min(0.01, ...observed.map((n) => n / observedSum / 2 || 1)),
      1,
      box.bottom,
      box.top,
    );
    const step = (box.right - box.left) / slots;
    const middle = (/** @type {number} */ i) => box.left + (i + 0.5) * step;
    const style = frame.painted(color);
    const bars = observed.map((count, i) => {
      const top = count ? y.at(count / observedSum) : box.bottom;
      const x = middle(i) - step * 0.35;
      return h("rect.fill", {
        x,
        width: step * 0.7,
        y: top,
        height: box.bottom - top,
        rx: 2,
        style,
      });
    });
    const heights = random.map((count) => y.at(count / randomSum));
    const d = frame.pathThrough(heights.map((at, i) => [middle(i), at <= box.bottom ? at : NaN]));
    const tips = observed.map((count, i) =>
      frame.strip(box, box.left + i * step, step, () => ({
        title: `Distance ${i + 1}`,
        rows: [
          [counted(count, "link"), percent(count / observedSum), color],
          ["Random targets", percent(random[i] / randomSum), "text"],
        ],
      })),
    );
    return [
      frame.leftAxis(box, y, powerOfTen),
      frame.bottomAxis(
        box,
        Array.from({ length: slots }, (_, i) => [middle(i), `${i + 1}`]),
      ),
      bars,
      h("path.line.dashed", { d, style: frame.painted("text") }),
      tips,
    ];
  });
}
