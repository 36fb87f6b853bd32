// What a view says before there is anything to show.

import { command, emptyView } from "../widgets.js";

/**
 * @param {kith.BoardState} state
 * @param {import("../icons.js").IconName} picture
 * @param {string} title
 * @param {string} text
 * @param {string} file
 */
function waitingFor({ phase, on_kafka, source }, picture, title, text, file) {
  if (phase !== "LIVE")
    return { content: emptyView(picture, "Loading", "This view fills as the records are read.") };
  const example = on_kafka
    ? `kith send --brokers LIST --prefix ${source} ${file}`
    : `kith run --state DIR --listen PORT ${file}`;
  return { content: emptyView(picture, title, text, command(example)) };
}

/** @param {kith.BoardState} state */
export const noCrawl = (state) =>
  waitingFor(
    state,
    "links",
    "No crawl yet",
    "This view fills as soon as a page or a link arrives.",
    "crawl.warc.gz",
  );

/** @param {kith.BoardState} state */
export const noRatings = (state) =>
  waitingFor(
    state,
    "users",
    "No ratings yet",
    "This view fills as soon as ratings arrive.",
    "ratings.csv",
  );
