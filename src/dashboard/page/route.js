// All that a view shows follows from the address, such as #/hosts?sort=pages, so it can be shared.

/** @typedef {Record<string, string | number | boolean | undefined>} Params */
/** @typedef {{name: string, params: Record<string, string | undefined>}} Route */

/** @returns {Route} */
export function currentRoute() {
  const [, name, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { name, params: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * Leaves out what is empty, zero or false.
 * @param {Params} params
 */
export function queryOf(params) {
  const set = Object.entries(params).filter(([, value]) => value);
  return set.length ? `?${new URLSearchParams(set.map(([key, value]) => [key, `${value}`]))}` : "";
}

/**
 * @param {string} name
 * @param {Params} params
 */
export const linkTo = (name, params = {}) => `#/${name}${queryOf(params)}`;

/**
 * A link to the present view, with some of its parameters changed.
 * @param {Params} changes
 */
export function linkWith(changes) {
  const { name, params } = currentRoute();
  return linkTo(name, { ...params, ...changes });
}
