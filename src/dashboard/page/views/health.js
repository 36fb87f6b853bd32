import { lines } from "../charts/time.js";
import { get } from "../client.js";
import { h } from "../dom.js";
import { ago, compact, counted, whole } from "../format.js";
import { measureOf, rateOf } from "../measures.js";
import { badge, card, name, nothing, table, tiles } from "../widgets.js";

const REJECTS_SHOWN = 20;

/** @param {kith.Rejected} rejected */
function excerpt({ value, value_size, tombstone }) {
  if (tombstone) return "a tombstone";
  const bytes = Uint8Array.from(atob(value), (letter) => letter.charCodeAt(0));
  const text = new TextDecoder().decode(bytes).replace(/\p{Cc}/gu, "·");
  return bytes.length < value_size ? `${text}…` : text;
}

/** @param {kith.Rejected} rejected */
const placeOf = ({ source, line, partition, offset }) =>
  line
    ? `line ${whole(line)} of ${source === "-" ? "standard input" : source}`
    : `${source}, partition ${partition}, offset ${offset}`;

/**
 * @param {kith.Rejected[]} rows
 * @param {kith.BoardState} state
 */
const rejectsCard = (rows, state) =>
  card(
    {
      title: "Recent rejects",
      note: rows.length < state.rejected && `The newest ${rows.length} of ${whole(state.rejected)}`,
    },
    rows.length
      ? table(rows, [
          {
            label: "Reason",
            kind: "prose share",
            cell: (row) => [name(row.reason), h("p.note", null, name(placeOf(row)))],
          },
          { label: "Record", kind: "prose", cell: (row) => h("code", null, name(excerpt(row))) },
          {
            label: "Rejected",
            kind: "number minor",
            cell: (row) => (row.time_ms ? ago(state.time_ms - row.time_ms) : "earlier"),
          },
        ])
      : nothing("No input has been rejected"),
  );

/**
 * @param {kith.InstanceRow[]} instances
 * @param {kith.BoardState} state
 */
const clusterCards = (instances, { summary, time_ms }) => [
  card(
    { title: "Topics", note: "Lag is in offsets. One routed record holds many events.", span: 6 },
    table(summary.topics, [
      {
        label: "Topic",
        kind: "name",
        cell: ({ topic, restoring }) => [
          `${topic} `,
          restoring > 0 && badge("restoring", "warning"),
        ],
      },
      { label: "Partitions", kind: "number", cell: (topic) => whole(topic.partitions) },
      { label: "Lag", kind: "number", cell: (topic) => whole(topic.lag) },
      { label: "Backlog", kind: "number", cell: (topic) => whole(topic.backlog) },
    ]),
  ),
  card(
    { title: "Instances", note: "As their last status records have it", span: 6 },
    table(instances, [
      { label: "Instance", kind: "name", cell: (row) => name(row.instance) },
      { label: "API", kind: "minor", cell: (row) => name(row.address || "–") },
      { label: "Tasks", kind: "number", cell: (row) => whole(row.partitions) },
      { label: "Backlog", kind: "number minor", cell: (row) => whole(row.backlog) },
      { label: "Last commit", kind: "number", cell: (row) => ago(time_ms - row.time_ms) },
    ]),
  ),
];

/**
 * @param {kith.BoardState} state
 * @returns {[string, string, string]}
 */
function stateTile({ phase, on_kafka, instances, stalled, summary }) {
  if (phase === "STARTING" || phase === "CUT_OFF")
    return ["State", "Unknown", "no report has come"];
  if (!instances) return ["State", "Not started", "no instance has run"];
  if (stalled) return ["State", "Stalled", "no instance commits"];
  const runBy = on_kafka ? `by ${counted(instances, "instance")}` : "without a broker";
  return ["State", summary?.settled ? "Settled" : "Working", runBy];
}

/** @type {import("./all.js").View} */
export async function health(_, state) {
  /** @type {[kith.History, kith.Recent, kith.InstanceTable]} */
  const [history, { rejected }, { instances }] = await Promise.all([
    get("dashboard/history"),
    get("dashboard/rejected"),
    get("dashboard/instances"),
  ]);
  const [lag, backlog] = [measureOf(history, "lag"), measureOf(history, "backlog")];
  /** @type {(title: string, note: string, color: string, values: number[]) => import("../dom.js").Shape} */
  const chartCard = (title, note, color, values) =>
    card(
      { title, note, span: 6 },
      lines(title, history, [{ label: title, color, values }], { height: 150 }),
    );
  const rateNow = (/** @type {string} */ counter) =>
    compact(rateOf(history, counter, 5).at(-1) ?? NaN);
  return {
    content: [
      tiles([
        stateTile(state),
        ["Input", rateNow("events"), "records a second"],
        ["Output", rateNow("outputs"), "records a second"],
        ["Lag", whole(lag.now), "offsets still to process"],
        ["Backlog", whole(backlog.now), "pieces of work"],
        ["Rejected", whole(state.rejected), "in all the input"],
      ]),
      chartCard("Input rate", "Records a second", "intra_directory", rateOf(history, "events")),
      chartCard(
        "Output rate",
        "Records a second that reach this page",
        "up",
        rateOf(history, "outputs"),
      ),
      chartCard("Lag", "Offsets still to process", "across", lag.values),
      chartCard(
        "Relaxation backlog",
        "Rankings, lists and other deferred work",
        "external",
        backlog.values,
      ),
      state.on_kafka && state.summary && clusterCards(instances, state),
      rejectsCard(rejected.slice(0, REJECTS_SHOWN), state),
    ],
  };
}
