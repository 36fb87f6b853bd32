import { legend } from "../charts/frame.js";
import { get } from "../client.js";
import { counted, percent, whole } from "../format.js";
import { LINK_TYPES, locality, LOCALITY_HELP, mixBar, returned, total } from "../links.js";
import { linkTo } from "../route.js";
import { card, nameLink, nothing, searchBox, table } from "../widgets.js";
import { noCrawl } from "./empty.js";

/** @type {import("../widgets.js").Column<kith.Locality>[]} */
const COLUMNS = [
  {
    label: "Host",
    sort: "name",
    kind: "name",
    cell: ({ host }) => nameLink(linkTo("host", { host }), host),
  },
  { label: "Pages", sort: "pages", kind: "number", cell: (host) => whole(host.pages) },
  { label: "URLs", sort: "urls", kind: "number minor", cell: (host) => whole(host.urls) },
  {
    label: "Directories",
    sort: "directories",
    kind: "number minor",
    cell: (host) => whole(host.directories),
  },
  { label: "Links", sort: "links", kind: "number", cell: (host) => whole(total(host.links)) },
  {
    label: "Inbound",
    sort: "inbound",
    kind: "number minor",
    help: "Links from other hosts",
    cell: (host) => whole(host.health.inbound_links),
  },
  { label: "Link types", kind: "bar minor", cell: (host) => mixBar(host.links) },
  {
    label: "Locality",
    sort: "locality",
    kind: "number",
    help: LOCALITY_HELP,
    cell: (host) => percent(locality(host.links)),
  },
  {
    label: "External",
    sort: "external",
    kind: "number minor",
    cell: ({ links }) => percent(links.external / (total(links) - links.self)),
  },
  {
    label: "Bidirectional",
    sort: "returned",
    kind: "number minor",
    cell: (host) => percent(returned(host)),
  },
];

/** @type {import("./all.js").View} */
export async function hosts(params, state) {
  /** @type {kith.HostTable} */
  const { hosts: rows, paging } = await get("dashboard/hosts", params);
  if (!rows.length && !params.search) return noCrawl(state);
  const key = legend(LINK_TYPES.map(({ key: color, label }) => ({ label, color })));
  return {
    content: card(
      {
        title: counted(paging.matches, "host"),
        note: "Crawled, or linked to",
        tools: [key, searchBox("Search hosts")],
      },
      rows.length ? table(rows, COLUMNS, paging) : nothing("No host matches the search"),
    ),
  };
}
