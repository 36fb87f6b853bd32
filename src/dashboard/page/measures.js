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
 * How much a counter has grown over the last `steps` steps, at each step. Where it began later or
 * started again, that is its growth since.
 * @param {number[]} counter
 * @param {number} steps
 */
export function growthOf(counter, steps) {
  let start = 0;
  return counter.map((value, i) => {
    if (!(value >= counter[i - 1])) start = i;
    const from = Math.max(start, i - steps);
    return { amount: from < i ? value - counter[from] : NaN, steps: i - from };
  });
}

/**
 * A counter's growth in a second.
 * @param {kith.History} history
 * @param {string} name
 */
export const rateOf = (history, name, over = 1) =>
  growthOf(measureOf(history, name).values, over).map(
    ({ amount, steps }) => (1000 * amount) / (steps * history.step_ms),
  );
