// The cards on link locality, for all hosts or for one.

import { distanceBars } from "../charts/distributions.js";
import { legend } from "../charts/frame.js";
import { h } from "../dom.js";
import { compact, hundredths, percent, roundPercent, sum, whole } from "../format.js";
import { LINK_TYPES, locality, returned, total } from "../links.js";
import { card, choice, meter, nothing, swatch, table, tiles } from "../widgets.js";

/** @typedef {Pick<kith.Locality, "links" | "both_crawled" | "bidirectional" | "spread">} Counts */

/**
 * Table 1 of Eiron and McCurley (2003), in per cent. Its last two columns leave out self links.
 * @type {Record<"links" | "both_crawled" | "bidirectional", kith.LinkCounts>}
 */
const PAPER = {
  links: { intra_directory: 32.3, up: 9.0, down: 5.7, across: 18.4, external: 33.6, self: 0.9 },
  both_crawled: {
    intra_directory: 41.1,
    up: 11.2,
    down: 3.9,
    across: 18.7,
    external: 25.0,
    self: NaN,
  },
  bidirectional: {
    intra_directory: 80.3,
    up: 4.5,
    down: 4.5,
    across: 10.0,
    external: 0.7,
    self: NaN,
  },
};

export const scopeChoice = () =>
  choice("Links to count", "links", [
    ["", "All links"],
    ["static", "Static links"],
  ]);

/**
 * @param {kith.Locality} record
 * @param {import("./all.js").Params} params
 * @returns {Counts}
 */
export const countsOf = (record, params) =>
  params.links === "static"
    ? {
        links: record.static_links,
        both_crawled: record.static_both_crawled,
        bidirectional: record.static_bidirectional,
        spread: record.static_spread,
      }
    : record;

/**
 * @param {kith.Locality} record
 * @param {Counts} counts
 */
export const crawlTiles = (record, counts) =>
  tiles([
    ["Crawled pages", whole(record.pages), `of ${whole(record.urls)} known URLs`],
    [
      "Links",
      whole(total(counts.links)),
      `${compact(total(counts.both_crawled))} to crawled pages`,
    ],
    record.host
      ? ["Inbound links", whole(record.health.inbound_links), "from other hosts"]
      : ["Hosts", whole(record.hosts), "crawled or linked to"],
    [
      "Directories",
      whole(record.directories),
      `${roundPercent(record.shape.leaf_share)} of URLs in leaves`,
    ],
    ["Locality", percent(locality(counts.links)), "follow the hierarchy"],
    ["Bidirectional", percent(returned(counts)), "among crawled pages"],
  ]);

/** @type {import("../widgets.js").Column<(typeof LINK_TYPES)[number]>} */
const typeColumn = { label: "Type", kind: "type", cell: ({ key, label }) => [swatch(key), label] };

/** @type {(share: number, other: number, color: string) => import("../dom.js").Content} */
const versus = (share, other, color) =>
  h(
    "div.versus",
    { style: { "--other": other } },
    meter(share, percent(share), color),
    h("span.note", null, percent(other)),
  );

/** @param {string} text */
const tickKey = (text) => h("p.legend", null, h("span", null, h("i.tick"), text));

/** @param {Counts} counts */
export function typesCard(counts) {
  /** @type {(label: string, field: keyof PAPER) => typeof typeColumn} */
  const shares = (label, field) => ({
    label,
    kind: field === "links" ? "share" : "share minor",
    cell({ key }) {
      const all = total(counts[field]) - (field === "links" ? 0 : counts[field].self);
      const paper = PAPER[field][key] / 100;
      return paper >= 0 && versus(counts[field][key] / all, paper, key);
    },
  });
  return card(
    { title: "Link types", note: "Where links lead in their host's directory tree" },
    table(LINK_TYPES, [
      typeColumn,
      { label: "Links", kind: "number minor", cell: ({ key }) => whole(counts.links[key]) },
      shares("Share of all", "links"),
      shares("Both ends crawled", "both_crawled"),
      shares("Bidirectional", "bidirectional"),
    ]),
    tickKey("Ticks and grey figures: Table 1 of Eiron and McCurley, on the web of 2003"),
  );
}

/** @param {Counts} counts */
export function distanceCard({ spread }) {
  const charts = /** @type {const} */ (["up", "down", "across"]).map((key, i) => {
    const { observed } = spread[key];
    const mean = sum(observed.map((count, at) => count * (at + 1))) / sum(observed);
    const { label } = LINK_TYPES[i + 1];
    return h(
      "div",
      null,
      h("h3", null, `${label} `, mean > 0 && h("span.note", null, `mean ${hundredths(mean)}`)),
      mean > 0
        ? distanceBars(`${label} links by distance`, spread[key], key)
        : nothing(`No ${key} links`),
    );
  });
  return card(
    {
      title: "Tree distance",
      note: "Share of links by the directories removed and appended, on a log scale",
    },
    h("div.thirds", null, charts),
    legend([{ label: "Random targets on the same host", color: "text", dashed: true }]),
  );
}

/** @param {Counts} counts */
export function bidirectionalCard({ both_crawled, bidirectional }) {
  return card(
    {
      title: "Bidirectionality",
      note: "Links between crawled pages whose target links back",
      span: 6,
    },
    table(LINK_TYPES.slice(0, 5), [
      typeColumn,
      { label: "Both crawled", kind: "number minor", cell: ({ key }) => whole(both_crawled[key]) },
      {
        label: "Bidirectional",
        kind: "number minor",
        cell: ({ key }) => whole(bidirectional[key]),
      },
      {
        label: "Share",
        cell({ key }) {
          const share = bidirectional[key] / both_crawled[key];
          return meter(share, percent(share), key);
        },
      },
    ]),
  );
}

/** @param {Counts} counts */
export function randomCard({ spread: { observed, random } }) {
  return card(
    { title: "Against chance", note: "Links within a host, as in the paper's Table 2", span: 6 },
    table(LINK_TYPES.slice(0, 4), [
      typeColumn,
      {
        label: "Share",
        cell({ key }) {
          const type = /** @type {keyof kith.LinkShares} */ (key);
          return versus(observed[type], random[type], key);
        },
      },
    ]),
    tickKey("Ticks and grey figures: random targets on the same host"),
  );
}
