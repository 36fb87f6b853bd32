// The link types, and what is worked out from counts of them.

import { h } from "./dom.js";
import { percent, sum, whole } from "./format.js";

/** @typedef {keyof kith.LinkCounts} LinkType */

/**
 * Each key is also a colour in theme.css.
 * @type {{key: LinkType, label: string}[]}
 */
export const LINK_TYPES = [
  { key: "intra_directory", label: "Intra-directory" },
  { key: "up", label: "Up" },
  { key: "down", label: "Down" },
  { key: "across", label: "Across" },
  { key: "external", label: "External" },
  { key: "self", label: "Self" },
];

export const LOCALITY_HELP = "The share of links that are intra-directory, up or down";

/** @param {kith.LinkCounts} links */
export const total = (links) => sum(Object.values(links));

/**
 * NaN without links. Self links count for neither side.
 * @param {kith.LinkCounts} links
 */
export const locality = (links) =>
  (links.intra_directory + links.up + links.down) / (total(links) - links.self);

/**
 * The share of links with both ends crawled that are returned.
 * @param {{bidirectional: kith.LinkCounts, both_crawled: kith.LinkCounts}} counts
 */
export const returned = ({ bidirectional, both_crawled }) =>
  total(bidirectional) / (total(both_crawled) - both_crawled.self);

/**
 * A bar that is split by type.
 * @param {kith.LinkCounts} links
 */
export function mixBar(links) {
  const all = total(links);
  const tip = () => ({
    title: `${whole(all)} links`,
    rows: LINK_TYPES.map(({ key, label }) => [label, percent(links[key] / all), key]),
  });
  const parts = LINK_TYPES.map(({ key }) =>
    h("i", { style: { "--color": `var(--${key})`, "flex-grow": links[key] } }),
  );
  const spoken = tip().rows.map(([label, share]) => `${label} ${share}`);
  return (
    all > 0 && h("span.mark.mix", { tip, role: "img", "aria-label": spoken.join(", ") }, parts)
  );
}
