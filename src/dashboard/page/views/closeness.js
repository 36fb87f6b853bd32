import { get } from "../client.js";
import { h } from "../dom.js";
import { significant, whole } from "../format.js";
import { linkTo, linkWith } from "../route.js";
import {
  badge,
  card,
  choice,
  emptyView,
  meter,
  name,
  nameLink,
  nothing,
  searchBox,
  table,
} from "../widgets.js";

/** @param {kith.ClosenessTable} answer */
function seedsCard({ seeds, seed: chosen }) {
  const links = seeds.map((seed) =>
    h(
      "a",
      { href: linkWith({ seed, offset: 0 }), "aria-current": seed === chosen && "true" },
      name(seed),
    ),
  );
  return card(
    { title: "Seeds", note: "Each has a ranking of all hosts", span: 3 },
    h("div.picks", null, links),
  );
}

/**
 * @param {kith.ClosenessTable} answer
 * @param {boolean} ranked whether a row's place on the page is its rank
 */
function rankingTable({ hosts, paging }, ranked) {
  const farthest = Math.max(...hosts.map(({ gen }) => gen));
  return table(
    hosts,
    [
      { label: "#", kind: "number", cell: (_, i) => ranked && whole(paging.offset + i + 1) },
      { label: "Host", kind: "name", cell: ({ host }) => nameLink(linkTo("host", { host }), host) },
      {
        label: "GEN",
        kind: "share",
        help: "Smaller is closer",
        cell: ({ gen }) => meter(gen / farthest, significant(gen)),
      },
      { label: "Inbound links", kind: "number minor", cell: (row) => whole(row.inbound_links) },
      {
        label: "Pages",
        kind: "number minor",
        cell: (row) => (row.crawled ? whole(row.pages) : badge("not crawled")),
      },
    ],
    paging,
  );
}

/** @type {import("./all.js").View} */
export async function closeness(params) {
  /** @type {kith.ClosenessTable} */
  const answer = await get("dashboard/closeness", params);
  if (!answer.seeds.length) {
    const text =
      "Hosts are ranked once a seed links to another host. The first hosts crawled are the seeds, unless --seed-host names others.";
    return { content: emptyView("closeness", "No ranking yet", text) };
  }
  const tools = [
    choice("Hosts to list", "only", [
      ["", "All hosts"],
      ["uncrawled", "Frontier"],
    ]),
    searchBox("Search hosts"),
  ];
  const title = answer.seed ? `Closest to ${answer.seed}` : "No such seed";
  const ranking = card(
    { title, note: "By Generalized Erdős Number. Smaller is closer.", span: 9, tools },
    answer.hosts.length ? rankingTable(answer, !params.search) : nothing("No host to list"),
  );
  return { content: [seedsCard(answer), ranking] };
}
