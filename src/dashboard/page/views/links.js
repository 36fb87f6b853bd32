import { stackedBars } from "../charts/time.js";
import { get } from "../client.js";
import { dayAndMinute, minute, moment } from "../format.js";
import { LINK_TYPES } from "../links.js";
import { card, choice, nothing } from "../widgets.js";
import { noCrawl } from "./empty.js";
import * as cards from "./link_cards.js";

/**
 * @param {kith.Activity[]} windows
 * @param {import("./all.js").Params} params
 */
function activityCard(windows, params) {
  const field = params.links === "static" ? "static_links_added" : "links_added";
  const starts = windows.map(({ start_ms }) => start_ms);
  const spanDays = (starts[starts.length - 1] - starts[0]) / 86400e3;
  const short = spanDays > 180 ? moment : spanDays >= 1 ? dayAndMinute : minute;
  const names = starts.map((start) => ({ short: short(start), long: moment(start) }));
  const series = LINK_TYPES.map(({ key, label }) => ({
    label,
    color: key,
    values: windows.map((window) => window[field][key]),
  }));
  const tools = choice("Window", "window", [
    ["", "Minutes"],
    ["hour", "Hours"],
  ]);
  return card(
    {
      title: "Links added over time",
      note: "By the events' own times, with idle spells left out",
      tools,
    },
    windows.length ? stackedBars("Links added", names, series, 190) : nothing("No activity yet"),
  );
}

/** @type {import("./all.js").View} */
export async function links(params, state) {
  /** @type {kith.Locality[]} */
  const [total, { activity }] = await Promise.all([
    get("dashboard/locality"),
    get("dashboard/activity", { window: params.window }),
  ]);
  if (!total.urls) return noCrawl(state);
  const counts = cards.countsOf(total, params);
  return {
    tools: cards.scopeChoice(),
    content: [
      cards.crawlTiles(total, counts),
      cards.typesCard(counts),
      activityCard(activity, params),
      cards.distanceCard(counts),
      cards.bidirectionalCard(counts),
      cards.randomCard(counts),
    ],
  };
}
