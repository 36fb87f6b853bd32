// Numbers and times as text. A number that is not finite reads as a dash.

const DASH = "–";

/** @param {Intl.NumberFormatOptions} options */
function numbers(options) {
  const format = new Intl.NumberFormat("en", options);
  return (/** @type {number} */ value) => (Number.isFinite(value) ? format.format(value) : DASH);
}

/** @param {number} digits */
export const fixed = (digits) =>
  numbers({ minimumFractionDigits: digits, maximumFractionDigits: digits });

export const whole = fixed(0);
export const hundredths = fixed(2);
export const thousandths = fixed(3);
export const compact = numbers({ notation: "compact", maximumSignificantDigits: 3 });
export const significant = numbers({ minimumSignificantDigits: 4, maximumSignificantDigits: 4 });
export const percent = numbers({
  style: "percent",
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
});
export const roundPercent = numbers({ style: "percent", maximumSignificantDigits: 2 });

/**
 * @param {number} count
 * @param {string} one
 */
export const counted = (count, one, many = `${one}s`) =>
  `${whole(count)} ${count === 1 ? one : many}`;

/** @param {Intl.DateTimeFormatOptions} options */
function times(options) {
  const format = new Intl.DateTimeFormat("en-GB", options);
  return (/** @type {number} */ ms) => (Math.abs(ms) <= 8.64e15 ? format.format(ms) : DASH);
}

export const clock = times({ timeStyle: "medium" });
export const minute = times({ timeStyle: "short" });
export const dayAndMinute = times({
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
});
export const moment = times({ dateStyle: "medium", timeStyle: "short" });

/** @param {number} ms */
export function ago(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds} s ago`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  if (seconds < 2 * 86400) return `${Math.floor(seconds / 3600)} h ago`;
  return `${Math.floor(seconds / 86400)} days ago`;
}

/**
 * "RUNAWAY_DEPTH" as "Runaway depth".
 * @param {string} name
 */
export const sentence = (name) =>
  String(name)
    .toLowerCase()
    .replace(/[_-]/g, " ")
    .replace(/^./, (first) => first.toUpperCase());

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);
