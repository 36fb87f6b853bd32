// What surrounds every view: the navigation, the title and the state of the connection.

import { h } from "./dom.js";
import { clock, compact, roundPercent } from "./format.js";
import { icon } from "./icons.js";
import { linkTo } from "./route.js";
import { SECTIONS, VIEWS } from "./views/all.js";
import { badge, name } from "./widgets.js";

/**
 * @typedef {object} Screen
 * @property {string} name of the view
 * @property {string} title
 * @property {import("./dom.js").Content} content
 * @property {import("./dom.js").Content} [tools]
 * @property {kith.BoardState} [state] the last that came
 * @property {string} [failure] of the last refresh
 * @property {boolean} paused
 * @property {{pause: () => void, switchTheme: () => void}} actions
 */

/**
 * @param {Screen} screen
 * @returns {{label: string, tone: "plain" | "good" | "warning" | "bad", text?: string}}
 */
function conditionOf({ state, failure, paused }) {
  /** @type {(label: string, text: string) => ReturnType<typeof conditionOf>} */
  const warning = (label, text) => ({ label, tone: "warning", text });
  if (failure) {
    const since = state ? ` These figures are from ${clock(state.time_ms)}.` : "";
    return { label: "Disconnected", tone: "bad", text: `Trying again: ${failure}.${since}` };
  }
  if (paused) return { label: "Paused", tone: "plain" };
  if (!state || state.phase === "STARTING") return { label: "Connecting", tone: "plain" };
  if (state.phase === "CUT_OFF") {
    const text = `Kafka cannot be read, so these figures may be old: ${state.trouble}.`;
    return { label: "Disconnected", tone: "bad", text };
  }
  if (state.phase === "READING") {
    const share = roundPercent(Math.floor(state.read_share * 100) / 100);
    return warning("Catching up", `The dashboard has read ${share} of the output topics.`);
  }
  if (state.instances === 0)
    return warning("Not started", `No instance has run with the prefix ${state.source}.`);
  if (state.stalled)
    return warning("Stalled", "Input is waiting, but no instance commits. Is kith running?");
  const waiting = state.summary?.topics.find((topic) => topic.needs_option);
  if (waiting) {
    const { topic, needs_option } = waiting;
    return warning(
      "Waiting",
      `The ${topic} topic stays unread until kith is given --${needs_option}.`,
    );
  }
  if (state.catching_up)
    return warning(
      "Catching up",
      "kith is working through earlier input. Rankings and lists follow.",
    );
  return { label: "Live", tone: "good" };
}

/** @param {Screen} screen */
function navigation({ name: current, state }) {
  /** @type {Record<string, number | undefined>} */
  const counts = { alerts: state?.alerts, health: state?.rejected };
  const sections = SECTIONS.map(({ title, views }) => [
    h("p", null, title),
    views.map((view) => {
      const here = view === (VIEWS[current]?.under ?? current);
      const count = counts[view];
      return h(
        "a",
        { href: linkTo(view), "aria-current": here && "page" },
        icon(view),
        h("span", null, VIEWS[view].label),
        !!count && badge(compact(count), "warning"),
      );
    }),
  ]);
  return h(
    "aside.side",
    null,
    h(
      "div.brand",
      null,
      h("img", { src: "assets/icon.svg", alt: "", width: 26, height: 26 }),
      "kith",
    ),
    h("nav", { "aria-label": "Views" }, ...sections),
    state &&
      h(
        "footer.note",
        null,
        h("p", null, state.on_kafka ? `Topics ${state.source}.*` : name(state.source)),
        h("p", null, `Version ${state.version}`),
      ),
  );
}

/**
 * @param {import("./icons.js").IconName} picture
 * @param {string} label
 * @param {() => void} onclick
 */
const iconButton = (picture, label, onclick) =>
  h("button.button", { title: label, "aria-label": label, onclick }, icon(picture));

/** @param {Screen} screen */
export function shell(screen) {
  const { title, tools, content, paused, actions } = screen;
  const { label, tone, text } = conditionOf(screen);
  const top = h(
    "header.top",
    null,
    h("h1", { tabindex: -1 }, name(title)),
    tools,
    h(`span.badge.phase.${tone}`, { role: "status" }, label),
    iconButton(
      paused ? "play" : "pause",
      paused ? "Resume updates" : "Pause updates",
      actions.pause,
    ),
    iconButton("theme", "Switch between light and dark", actions.switchTheme),
  );
  const skip = () => document.querySelector("h1")?.focus();
  return [
    h("button.button.skip", { onclick: skip }, "Skip to the view"),
    navigation(screen),
    h(
      "main",
      null,
      top,
      text && h(`p.banner.${tone}`, null, h("strong", null, label), text),
      h("div.view", { key: screen.name, class: tone === "bad" && "stale" }, content),
    ),
  ];
}
