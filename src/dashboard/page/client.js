// Requests to the server that gave out the page.

import { queryOf } from "./route.js";

const TIMEOUT_MS = 15000;
const REMEMBER_MS = 4000;

/** A request has failed. The status is 0 if no answer came. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path relative, so that the page also works under a proxy's prefix
 * @param {import("./route.js").Params} params
 * @returns {Promise<any>}
 */
export async function get(path, params = {}) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(path + queryOf(params), { signal }).catch(() => null);
  const body = await response?.json().catch(() => null);
  if (response?.ok && body) return body;
  throw new Refusal(response?.status ?? 0, body?.error ?? "the server does not answer");
}

/** @type {Map<string, {until: number, result: Promise<{answer?: any, problem?: string}>}>} */
const remembered = new Map();

/**
 * Asks the API, for what a view can do without. That costs an instance more than the dashboard's
 * own answers do, so the result is used for a few seconds.
 * @param {kith.BoardState} state
 * @param {string} path
 * @param {import("./route.js").Params} params
 * @returns {Promise<{answer?: any, problem?: string}>}
 */
export async function drillDown(state, path, params) {
  if (!state.has_api && state.phase === "CUT_OFF") return { problem: "Kafka cannot be read" };
  if (!state.has_api) return { problem: "no instance was started with --listen" };
  const now = performance.now();
  for (const [key, { until }] of remembered) if (until < now) remembered.delete(key);
  const key = path + queryOf(params);
  const entry = remembered.get(key) ?? {
    until: now + REMEMBER_MS,
    result: get(path, params).then(
      (answer) => ({ answer }),
      (error) => ({ problem: error.message }),
    ),
  };
  remembered.set(key, entry);
  return entry.result;
}
