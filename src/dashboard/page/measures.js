// Reads the named measures of a History. NaN stands for what is not known.

/**
 * @param {kith.History} history
 * @param {string} name
 */
export function measureOf(history, name) {
  const series = history.series.find((one) => one.name === name);
  const values = series?.values ?? history.series[0]?.values.map(() => NaN) ?? [];
  return { now: series?.now ?? NaN, values: values.map((value) => value ?? NaN) };
}

/**
 * For each step, the latest earlier one from which the counter has grown `far` enough. That is
 * never before a gap or a restart of the counter.
 * @param {number[]} counter
 * @param {(from: number, to: number) => boolean} far
 */
export function windowStarts(counter, far) {
  let from = 0;
  return counter.map((value, to) => {
    if (!(value >= counter[to - 1])) from = to;
    while (from < to && far(from + 1, to)) from++;
    return from;
  });
}

/**
 * A counter's growth in a second, averaged over some steps.
 * @param {kith.History} history
 * @param {string} name
 */
export function rateOf(history, name, steps = 1) {
  const { values } = measureOf(history, name);
  return windowStarts(values, (from, to) => to - from >= steps).map(
    (from, to) => (1000 * (values[to] - values[from])) / ((to - from) * history.step_ms),
  );
}
