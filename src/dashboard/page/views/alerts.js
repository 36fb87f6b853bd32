import { get } from "../client.js";
import { h } from "../dom.js";
import { ago, counted, sentence, whole } from "../format.js";
import { linkTo } from "../route.js";
import { badge, card, emptyView, name, nameLink, table } from "../widgets.js";

/** @param {kith.Alert} alert */
const evidence = ({ host, directory, reason, sample_urls }) => [
  nameLink(linkTo("host", { host, path: directory }), host + directory),
  h(
    "p",
    null,
    reason.replace(/^./, (first) => first.toUpperCase()),
  ),
  sample_urls.slice(0, 3).map((url) => h("p.note", null, h("code", null, name(url)))),
];

/** @type {import("./all.js").View} */
export async function alerts(_, state) {
  /** @type {kith.Recent} */
  const { alerts: rows } = await get("dashboard/alerts");
  if (!rows.length) {
    const text =
      "A directory shows here if its path repeats itself or runs very deep, or if it holds a vast number of URLs.";
    return { content: emptyView("alerts", "No crawler traps", text) };
  }
  const note = `Directories that look like crawler traps${rows.length < state.alerts ? `: the newest ${rows.length}` : ", newest first"}`;
  return {
    content: card(
      { title: counted(state.alerts, "alert"), note },
      table(rows, [
        { label: "Kind", kind: "type", cell: ({ kind }) => badge(sentence(kind), "warning") },
        { label: "Directory", kind: "prose", cell: evidence },
        {
          label: "On this host",
          kind: "number minor",
          help: "Alerts of this kind so far",
          cell: (alert) => whole(alert.occurrences || NaN),
        },
        {
          label: "Raised",
          kind: "number minor",
          cell: ({ time_ms }) => (time_ms ? ago(state.time_ms - time_ms) : "earlier"),
        },
      ]),
    ),
  };
}
