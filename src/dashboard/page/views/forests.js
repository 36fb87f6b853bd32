import { binsOf, logLog } from "../charts/distributions.js";
import { legend } from "../charts/frame.js";
import { get } from "../client.js";
import { hundredths, percent, whole } from "../format.js";
import { card, choice, nothing, tiles } from "../widgets.js";
import { noCrawl } from "./empty.js";

/**
 * @param {string} title
 * @param {kith.Distribution | undefined} distribution
 * @param {{of: string, per: string}} units
 */
function distributionCard(title, distribution, units) {
  const about = { title, note: `${units.per} with each number of ${units.of}, log-log`, span: 4 };
  if (!distribution || !binsOf(distribution).length) return card(about, nothing("None yet"));
  const { power_law: law, lognormal } = distribution;
  const fits = [
    law && {
      label: `Power law, exponent ${hundredths(law.exponent)}`,
      color: "across",
      dashed: true,
    },
    lognormal && {
      label: `Lognormal, σ ${hundredths(lognormal.sigma)}`,
      color: "up",
      dashed: true,
    },
  ];
  return card(about, logLog(title, distribution, units), legend(fits.filter(Boolean)));
}

/** @type {import("./all.js").View} */
export async function forests(params, state) {
  /** @type {kith.Locality} */
  const { urls, hosts, directories, shape, spread, health } = await get("dashboard/locality");
  if (!urls) return noCrawl(state);
  const fanout = params.depth ? shape.by_depth[Number(params.depth)] : shape.directories;
  const depths = shape.by_depth.map((_, i) => (i === 5 ? "5+" : `${i}`));
  const at = params.depth ? ` at depth ${depths[Number(params.depth)] ?? params.depth}` : "";
  /** @type {[string, string][]} */
  const options = depths.map((label, i) => [`${i}`, label]);
  return {
    tools: choice("Depth of the directories", "depth", [["", "All depths"], ...options]),
    content: [
      tiles([
        ["Known URLs", whole(urls), `on ${whole(hosts)} hosts`],
        ["URLs in leaves", percent(shape.leaf_share), `${whole(directories)} directories in all`],
        ["With a query", percent(shape.query_share), `${whole(shape.query_urls)} URLs`],
        ["Orphans", whole(health.orphans), "pages with no inlinks"],
        ["Broken links", whole(health.links_to_gone), "to pages that are gone"],
        ["Redirected links", whole(health.links_to_redirects), "to pages that moved"],
      ]),
      distributionCard("Pages per host", shape.pages_per_host, { of: "pages", per: "Hosts" }),
      distributionCard(`URLs per directory${at}`, fanout?.urls, { of: "URLs", per: "Directories" }),
      distributionCard("Indegree", spread.indegree, { of: "inlinks", per: "URLs" }),
      distributionCard("Directories per host", shape.directories_per_host, {
        of: "directories",
        per: "Hosts",
      }),
      distributionCard(`Subdirectories${at}`, fanout?.subdirectories, {
        of: "subdirectories",
        per: "Directories",
      }),
      distributionCard("Outdegree", spread.outdegree, { of: "outlinks", per: "Pages" }),
    ],
  };
}
