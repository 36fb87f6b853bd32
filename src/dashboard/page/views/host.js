import { icicle, lastPartOf, parentOf } from "../charts/icicle.js";
import { drillDown, get } from "../client.js";
import { h } from "../dom.js";
import { percent, whole } from "../format.js";
import { locality, LOCALITY_HELP, mixBar, total } from "../links.js";
import { linkWith } from "../route.js";
import { card, emptyView, nameLink, nothing, table } from "../widgets.js";
import * as cards from "./link_cards.js";

const ROWS_SHOWN = 100;
const LEVELS_SHOWN = 3;
// Each question has an instance read the host's directories, so a large one gets only the first.
const QUESTIONS_MAX = 8;
const LARGE_HOST_URLS = 100000;

/** @param {string} path */
const zoomTo = (path) => linkWith({ path: path === "/" ? "" : path });

/** @param {string} path */
const depthOf = (path) => path.split("/").length;

/**
 * The topics carry a host's top levels. Below them, the API fills in the largest branches.
 * @param {kith.Locality} record
 * @param {string} path
 * @param {kith.BoardState} state
 */
async function loadTree({ host, urls }, path, state) {
  /** @type {kith.DirectoryListing} */
  const { directory, subdirectories: below } = await get("dashboard/tree", { host, path });
  const tree = { root: directory, below, problem: "" };
  const opened = new Set(below.map((one) => parentOf(one.path)));
  /** @param {kith.Directory} one */
  const isWorthOpening = (one) =>
    one.subdirectories > 0 &&
    !opened.has(one.path) &&
    depthOf(one.path) < depthOf(path) + LEVELS_SHOWN &&
    one.subtree_urls > tree.root.subtree_urls / 25;
  const next = () => (tree.root ? [tree.root, ...below].find(isWorthOpening)?.path : path);

  let questions = urls > LARGE_HOST_URLS ? 1 : QUESTIONS_MAX;
  for (let wanted = next(); wanted && questions-- > 0; wanted = next()) {
    const { answer, problem } = await drillDown(state, "v1/directories", {
      host,
      path: wanted,
      n: ROWS_SHOWN,
      only: "subdirectories",
    });
    if (problem) return { ...tree, problem };
    opened.add(wanted);
    tree.root ??= answer.directory;
    below.push(...answer.subdirectories);
    below.sort((a, b) => b.subtree_urls - a.subtree_urls);
  }
  return tree;
}

/** @param {string} path */
function breadcrumbs(path) {
  const paths = [path];
  while (depthOf(paths[0]) > 2) paths.unshift(parentOf(paths[0]));
  return h(
    "span.crumbs",
    null,
    paths.map((one) => nameLink(zoomTo(one), one === "/" ? "root /" : lastPartOf(one))),
  );
}

/** @type {import("../widgets.js").Column<kith.Directory>[]} */
const COLUMNS = [
  {
    label: "Directory",
    kind: "name",
    cell: ({ path }) => nameLink(zoomTo(path), lastPartOf(path)),
  },
  { label: "URLs", kind: "number", cell: (one) => whole(one.subtree_urls) },
  { label: "Links", kind: "number minor", cell: (one) => whole(total(one.subtree_links)) },
  { label: "Link types", kind: "bar minor", cell: (one) => mixBar(one.subtree_links) },
  {
    label: "Locality",
    kind: "number",
    help: LOCALITY_HELP,
    cell: (one) => percent(locality(one.subtree_links)),
  },
];

/**
 * @param {Awaited<ReturnType<typeof loadTree>>} tree
 * @param {string} path
 */
function treeCards({ root, below, problem }, path) {
  const children = root ? below.filter((one) => parentOf(one.path) === path) : [];
  const missing = `Deeper levels come from the API, but ${problem}.`;
  const rows = children.slice(0, ROWS_SHOWN);
  const shown =
    rows.length && rows.length < root.subdirectories ? `The largest ${rows.length} of ` : "";
  return [
    card(
      {
        title: "Directory tree",
        note: breadcrumbs(path),
        span: 7,
        tools: h("span.note", null, "Choose a directory to zoom in"),
      },
      root ? icicle(root, below, zoomTo) : nothing(`This directory cannot be shown: ${problem}.`),
    ),
    card(
      {
        title: "Subdirectories",
        note: root && `${shown}${whole(root.subdirectories)}, with all that is below them`,
        span: 5,
      },
      rows.length
        ? h("div.scrolling", null, table(rows, COLUMNS))
        : nothing(root?.subdirectories ? missing : "None"),
    ),
  ];
}

/** @type {import("./all.js").View} */
export async function oneHost(params, state) {
  /** @type {kith.Locality} */
  const record = await get("dashboard/locality", { host: params.host });
  if (!record.host) {
    const content = emptyView("hosts", "No such host", "None of its URLs is crawled or linked to.");
    return { title: params.host, content };
  }
  const path = `/${params.path ?? ""}/`.replace(/^\/\//, "/").replace(/\/\/$/, "/");
  const counts = cards.countsOf(record, params);
  return {
    title: record.host,
    tools: cards.scopeChoice(),
    content: [
      cards.crawlTiles(record, counts),
      treeCards(await loadTree(record, path, state), path),
      total(counts.links) > 0 && [
        cards.typesCard(counts),
        cards.distanceCard(counts),
        cards.bidirectionalCard(counts),
        cards.randomCard(counts),
      ],
    ],
  };
}
