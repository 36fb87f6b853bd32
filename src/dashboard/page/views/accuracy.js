import { lines } from "../charts/time.js";
import { get } from "../client.js";
import { percent, thousandths, whole } from "../format.js";
import { measureOf, windowStarts } from "../measures.js";
import { card, choice, emptyView, meter, nothing, swatch, table, tiles } from "../widgets.js";
import { noRatings } from "./empty.js";

const PREDICTORS = [
  { label: "kith", gauge: "live", color: "intra_directory" },
  { label: "User and item biases", gauge: "live_biases", color: "up" },
  { label: "Item mean", gauge: "live_item_mean", color: "across" },
];
const WINDOW_RATINGS = 1000;

const ERRORS = {
  RMSE: { sum: "squared_error", ofMean: Math.sqrt },
  MAE: { sum: "absolute_error", ofMean: Math.abs },
};

/**
 * @param {kith.History} history
 * @param {keyof ERRORS} kind
 */
function errorCard(history, kind) {
  const { sum, ofMean } = ERRORS[kind];
  const counts = measureOf(history, "live_ratings").values;
  const starts = windowStarts(counts, (from, to) => counts[to] - counts[from] >= WINDOW_RATINGS);
  const series = PREDICTORS.map(({ label, gauge, color }) => {
    const sums = measureOf(history, `${gauge}_${sum}`).values;
    const values = starts.map((from, to) =>
      ofMean((sums[to] - sums[from]) / (counts[to] - counts[from])),
    );
    return { label, color, values };
  });
  const tools = choice("Measure of error", "error", [
    ["", "RMSE"],
    ["mae", "MAE"],
  ]);
  return card(
    {
      title: "Live error",
      note: "Over the last thousand ratings or so at each point. Lower is better.",
      tools,
    },
    series[0].values.some(Number.isFinite)
      ? lines(`Live ${kind}`, history, series, { format: thousandths, filled: false, height: 280 })
      : nothing("The chart starts with the next ratings"),
  );
}

/** @type {import("./all.js").View} */
export async function accuracy(params, state) {
  /** @type {kith.History} */
  const history = await get("dashboard/history");
  /** @param {string} name */
  const now = (name) => {
    // While Kafka is away, the last figure stays.
    const measure = measureOf(history, name);
    return [...measure.values, measure.now].findLast(Number.isFinite) ?? NaN;
  };
  const scored = now("live_ratings");
  if (!scored && !now("ratings")) return noRatings(state);
  const held = `${whole(now("users"))} users, ${whole(now("items"))} items`;
  if (!scored) {
    const text = `kith holds ${whole(now("ratings"))} ratings (${held}), all from backfills. A new rating that arrives live is predicted before it is learnt, and the error shows here.`;
    return { content: emptyView("accuracy", "No live ratings yet", text) };
  }
  const rows = PREDICTORS.map((predictor) => ({
    ...predictor,
    rmse: Math.sqrt(now(`${predictor.gauge}_squared_error`) / scored),
    mae: now(`${predictor.gauge}_absolute_error`) / scored,
  }));
  const [model, biases, itemMean] = rows;
  const worst = Math.max(...rows.map(({ rmse }) => rmse));
  /** @param {number} other */
  const against = (other) =>
    `${percent(Math.abs(1 - model.rmse / other))} ${model.rmse <= other ? "below" : "above"}`;
  return {
    content: [
      tiles([
        ["Live RMSE", thousandths(model.rmse), `${against(itemMean.rmse)} the item mean's`],
        ["Live MAE", thousandths(model.mae), "on the scale of the ratings"],
        ["Ratings scored", whole(scored), "predicted, then learnt"],
        ["Ratings held", whole(now("ratings")), held],
      ]),
      errorCard(history, params.error === "mae" ? "MAE" : "RMSE"),
      card(
        {
          title: "Against the baselines",
          note: `On all live ratings, kith's RMSE is ${against(biases.rmse)} that of the biases`,
        },
        table(rows, [
          { label: "Predictor", kind: "type", cell: ({ label, color }) => [swatch(color), label] },
          {
            label: "RMSE",
            cell: ({ rmse, color }) => meter(rmse / worst, thousandths(rmse), color),
          },
          {
            label: "MAE",
            cell: ({ mae, color }) => meter(mae / worst, thousandths(mae), color),
            kind: "minor",
          },
        ]),
      ),
    ],
  };
}
