// Keeps the page in step with its address and with the server.

import { get, Refusal } from "./client.js";
import { render } from "./dom.js";
import { currentRoute } from "./route.js";
import { shell } from "./shell.js";
import { homeOf, VIEWS } from "./views/all.js";
import { emptyView } from "./widgets.js";

const REFRESH_MS = 1000;
const app = /** @type {HTMLElement} */ (document.getElementById("app"));

/** @type {import("./shell.js").Screen} */
const screen = {
  name: "",
  title: "",
  content: null,
  paused: false,
  actions: { pause, switchTheme },
};
let newestRefresh = 0;
let timer = 0;

function draw() {
  document.title = screen.title ? `${screen.title} · kith` : "kith";
  render(app, shell(screen));
}

/**
 * @param {import("./route.js").Route} route
 * @param {kith.BoardState} state
 * @returns {Promise<import("./views/all.js").Page>}
 */
async function load({ name, params }, state) {
  const view = Object.hasOwn(VIEWS, name) ? VIEWS[name] : undefined;
  /** @param {string} why */
  const refused = (why) => ({ content: emptyView("search", "This link leads nowhere", why) });
  if (!view) return refused("There is no such view.");
  try {
    return await view.load(params, state);
  } catch (error) {
    if (error instanceof Refusal && error.status === 400) return refused(error.message);
    throw error;
  }
}

/** Only the newest of several calls under way has any effect. */
async function refresh() {
  const number = ++newestRefresh;
  clearTimeout(timer);
  const route = currentRoute();
  try {
    const state = await get("dashboard/state");
    route.name ||= await homeOf();
    const page = await load(route, state);
    if (number !== newestRefresh) return;
    const title = page.title ?? VIEWS[route.name]?.label ?? "Not found";
    Object.assign(screen, { tools: null, ...page, title, name: route.name, state, failure: "" });
  } catch (error) {
    if (number !== newestRefresh) return;
    if (!(error instanceof Refusal)) reportError(error);
    screen.failure = error instanceof Error ? error.message : "";
  }
  draw();
  if (!screen.paused && !document.hidden) timer = setTimeout(refresh, REFRESH_MS);
}

function pause() {
  screen.paused = !screen.paused;
  void refresh();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme === system ? "" : dataset.theme);
}

addEventListener("hashchange", async () => {
  const before = screen.name + screen.title;
  await refresh();
  const moved = screen.name + screen.title !== before;
  if (moved) scrollTo(0, 0);
  // The link that was followed may be gone, and the keyboard would start from the top again.
  if (document.activeElement === document.body)
    app.querySelector("h1")?.focus({ preventScroll: true });
});
document.addEventListener(
  "visibilitychange",
  () => !document.hidden && !screen.paused && refresh(),
);
addEventListener("keydown", (event) => {
  const search = app.querySelector("input");
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
});

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
draw();
void refresh();
