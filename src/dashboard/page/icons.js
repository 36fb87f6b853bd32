import { h } from "./dom.js";

/** @type {(x: number, y: number, r: number) => string} */
const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

// Strokes on a grid of 20 by 20.
const PATHS = {
  links: `${ring(5, 15, 2.2)}${ring(15, 5, 2.2)}M6.8 13.2l6.4-6.4M3 8V3h5M17 12v5h-5`,
  forests: `${ring(10, 4, 2)}${ring(4, 16, 2)}${ring(16, 16, 2)}M10 6v4M4 14v-4h12v4`,
  hosts: "M3 3.5h14v5H3zM3 11.5h14v5H3zM6 6h.1M6 14h.1",
  closeness: `${ring(10, 10, 7.5)}${ring(10, 10, 4)}M10 10h.1`,
  alerts: "M10 3l8 14H2zM10 8.5v3.5M10 14.5v.1",
  accuracy: "M3 3v14h14M6 6l3.5 5 3-2L17 13",
  users: `${ring(10, 6.5, 3.2)}M3.5 17.5c.5-7 12.5-7 13 0`,
  health: "M2 10h3.5l2.5-6 4 12 2.5-6H18",
  search: `${ring(9, 9, 5.5)}M13 13l4 4`,
  pause: "M7 4.5v11M13 4.5v11",
  play: "M6 4l10 6-10 6z",
  theme: `${ring(10, 10, 7)}M10 3v14M10 6.5h5.5M10 10h7M10 13.5h5.5`,
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, h("path", { d: PATHS[name] }));
