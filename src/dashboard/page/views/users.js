import { get } from "../client.js";
import { h } from "../dom.js";
import { ago, counted, whole } from "../format.js";
import { linkTo } from "../route.js";
import { card, name, nameLink, nothing, searchBox, table } from "../widgets.js";
import { noRatings } from "./empty.js";

/** @type {import("./all.js").View} */
export async function users(params, state) {
  /** @type {kith.UserTable} */
  const { users: rows, paging } = await get("dashboard/users", params);
  if (!rows.length && !params.search) return noRatings(state);
  /** @type {import("../widgets.js").Column<kith.UserRow>[]} */
  const columns = [
    {
      label: "User",
      sort: "name",
      kind: "name bar",
      cell: ({ user }) => nameLink(linkTo("user", { user }), user),
    },
    { label: "First recommendation", kind: "name", cell: (row) => name(row.first_item) },
    { label: "Ratings", sort: "ratings", kind: "number", cell: (row) => whole(row.ratings) },
    {
      label: "Circle",
      kind: "number minor",
      help: "Close users behind the list",
      cell: (row) => whole(row.neighbours),
    },
    {
      label: "List changed",
      sort: "updated",
      kind: "number minor",
      cell: (row) => ago(state.time_ms - row.time_ms),
    },
  ];
  const anyway = h(
    "a",
    { href: linkTo("user", { user: params.search }) },
    "Look up this id anyway",
  );
  return {
    content: card(
      {
        title: counted(paging.matches, "user"),
        note: "With a published list",
        tools: searchBox("Search users"),
      },
      rows.length
        ? table(rows, columns, paging)
        : nothing(["No user matches the search. ", anyway]),
    ),
  };
}
