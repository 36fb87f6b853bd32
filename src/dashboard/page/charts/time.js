// Charts with time along the bottom.

import { h } from "../dom.js";
import { clock, compact, sum, whole } from "../format.js";
import * as frame from "./frame.js";

/** @typedef {{label: string, color: string, values: number[]}} Series */

// So that the first few values do not fill the width.
const BARS_MIN = 12;
const STEPS_MIN = 30;

/**
 * One stacked bar for each window.
 * @param {string} label
 * @param {{short: string, long: string}[]} windows their names
 * @param {Series[]} series
 */
export function stackedBars(label, windows, series, height = 230) {
  const totals = windows.map((_, i) => sum(series.map(({ values }) => values[i])));
  const chart = frame.plot(label, height, (box) => {
    const y = frame.linearScale(0, Math.max(4, ...totals), box.bottom, box.top);
    const step = (box.right - box.left) / Math.max(windows.length, BARS_MIN);
    const gap = Math.min(step / 5, 4);
    const bars = windows.map(({ long }, i) => {
      const x = box.left + i * step;
      let below = 0;
      const parts = series.map(({ color, values }) => {
        const base = y.at(below);
        const top = y.at((below += values[i]));
        const style = frame.painted(color);
        return h("rect.fill", {
          x: x + gap / 2,
          width: step - gap,
          y: top,
          height: base - top,
          style,
        });
      });
      const tip = frame.strip(box, x, step, () => ({
        title: long,
        rows: series.map((one) => [one.label, whole(one.values[i]), one.color]),
      }));
      return h("g", null, parts, tip);
    });
    const names = frame.bottomAxis(
      box,
      windows.map(({ short }, i) => [box.left + (i + 0.5) * step, short]),
    );
    return [frame.leftAxis(box, y, compact), names, bars];
  });
  return [chart, frame.legend(series)];
}

/**
 * Values at the even steps of a history. With `filled`, the axis starts at zero.
 * @param {string} label
 * @param {kith.History} history
 * @param {Series[]} series
 */
export function lines(
  label,
  history,
  series,
  { format = compact, filled = true, height = 190 } = {},
) {
  const count = Math.max(...series.map(({ values }) => values.length));
  const known = series.flatMap(({ values }) => values).filter(Number.isFinite);
  const timeOf = (/** @type {number} */ i) => history.end_ms - (count - 1 - i) * history.step_ms;
  const chart = frame.plot(label, height, (box) => {
    const y = filled
      ? frame.linearScale(0, Math.max(4, ...known), box.bottom, box.top)
      : frame.linearScale(Math.min(...known), Math.max(...known), box.bottom, box.top);
    const step = (box.right - box.left) / (Math.max(count, STEPS_MIN) - 1);
    const xs = Array.from({ length: count }, (_, i) => box.right - (count - 1 - i) * step);
    const paths = series.map(({ color, values }) => {
      const style = frame.painted(color);
      const line = frame.pathThrough(values.map((value, i) => [xs[i], y.at(value)]));
      // Each unbroken stretch of the line is closed along the floor.
      const area = line.replace(/M(\S+)[^M]*/g, `$&V${box.bottom}H$1Z`);
      return [filled && h("path.area", { d: area, style }), h("path.line", { d: line, style })];
    });
    const tips = xs.map((x, i) =>
      frame.strip(box, x - step / 2, step, () => ({
        title: clock(timeOf(i)),
        rows: series.map((one) => [one.label, format(one.values[i]), one.color]),
      })),
    );
    // Labels keep to round times, so that they travel with the data.
    const every =
      1000 * ([10, 20, 30, 60, 120].find((s) => (1000 * s * step) / history.step_ms > 70) ?? 300);
    const times = xs.flatMap((x, i) =>
      timeOf(i) % every ? [] : [/** @type {[number, string]} */ ([x, clock(timeOf(i))])],
    );
    return [frame.leftAxis(box, y, format), frame.bottomAxis(box, times), paths.reverse(), tips];
  });
  return [chart, series.length > 1 && frame.legend(series)];
}
