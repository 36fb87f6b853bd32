import { drillDown, get } from "../client.js";
import { h } from "../dom.js";
import {
  compact,
  counted,
  hundredths,
  percent,
  roundPercent,
  significant,
  whole,
} from "../format.js";
import { linkTo } from "../route.js";
import { card, choice, meter, name, nameLink, nothing, table, tiles } from "../widgets.js";

/** @type {Record<kith.Support["source"], string>} */
const SOURCES = {
  EVERYONE: "No neighbours are known, so these are the most liked items",
  CIRCLE: "By the likes of the closest users",
  SIMILAR_USERS: "By the likes of the most similar users",
};

/** @param {string} user */
const userLink = (user) => nameLink(linkTo("user", { user }), user);

/**
 * The topic has the counts, and the API has the names behind them.
 * @param {kith.ScoredItem} item
 */
function reasons({ circle_ratings, item_ratings, similar_items, because_items, because_users }) {
  /** @type {(who: import("../dom.js").Shape, rating: number) => import("../dom.js").Shape} */
  const chip = (who, rating) => h("span.chip", null, who, h("span", null, `★ ${compact(rating)}`));
  const users = because_users.map(({ id, rating }) => chip(userLink(id), rating));
  const items = because_items.map(({ id, title, rating }) => chip(name(title || id), rating));
  const raters = circle_ratings
    ? counted(circle_ratings, "close user")
    : counted(item_ratings, "user");
  return [
    h("p.note.reason", null, `Rated by ${raters}`, users),
    similar_items > 0 &&
      h("p.note.reason", null, `Like ${counted(similar_items, "rated item")}`, items),
  ];
}

/** @param {kith.ScoredItem[]} items */
function listTable(items) {
  const best = Math.max(...items.map(({ score }) => score));
  return table(items, [
    { label: "#", kind: "number", cell: (_, i) => whole(i + 1) },
    {
      label: "Item and reasons",
      kind: "prose wide",
      cell: (item) => [h("b", null, name(item.title || item.item)), ...reasons(item)],
    },
    {
      label: "Score",
      kind: "minor",
      help: "What the list is ordered by, as a share of the best",
      cell: ({ score }) => meter(score / best, roundPercent(score / best)),
    },
    {
      label: "Predicted",
      kind: "number",
      help: "The predicted rating",
      cell: ({ rating }) => hundredths(rating),
    },
  ]);
}

/** @param {{answer?: kith.Neighbours, problem?: string}} closest */
function closestCard({ answer, problem }) {
  const about = {
    title: "Closest users",
    note: "By Generalized Erdős Number. Smaller is closer.",
    span: 4,
  };
  if (!answer) return card(about, nothing(`These come from the API, but ${problem}.`));
  if (!answer.neighbours.length) return card(about, nothing("Nobody has rated the same items"));
  const most = Math.max(...answer.neighbours.map(({ weight }) => weight));
  return card(
    about,
    table(answer.neighbours, [
      { label: "User", kind: "name bar", cell: ({ id }) => userLink(id) },
      { label: "GEN", kind: "number", cell: (one) => significant(one.gen ?? one.estimated_gen) },
      {
        label: "Weight",
        help: "Share of the circle",
        cell: ({ weight }) => meter(weight / most, percent(weight), "up"),
      },
    ]),
  );
}

/** @type {import("./all.js").View} */
export async function oneUser(params, state) {
  const id = params.user ?? "";
  const n = Number(params.n) || 10;
  const [published, fresh, closest] = await Promise.all([
    get("dashboard/user", { user: id }),
    drillDown(state, "v1/recommend", { user: id, n, reasons: 2 }),
    drillDown(state, "v1/closest-users", { user: id, n: 20 }),
  ]);
  /** @type {kith.Recommendations} */
  const { items, support } = fresh.answer ?? published;
  const tools =
    fresh.answer &&
    choice("Length of the list", "n", [
      ["", "Top 10"],
      ["25", "25"],
      ["50", "50"],
    ]);
  return {
    title: `User ${id}`,
    content: [
      tiles([
        [
          "Ratings",
          whole(support.user_ratings),
          support.user_ratings ? "given by this user" : "this user is unknown",
        ],
        ["Circle", whole(support.neighbours), "users behind the list"],
        [
          "List",
          fresh.answer ? "Fresh" : "Published",
          fresh.answer ? "computed by the API" : "from the recommendations topic",
        ],
      ]),
      card(
        {
          title: "Recommendations",
          note: items.length > 0 && SOURCES[support.source],
          span: 8,
          tools,
        },
        items.length ? listTable(items) : nothing("There is no list for this user"),
      ),
      closestCard(closest),
    ],
  };
}
