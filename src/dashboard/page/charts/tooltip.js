// One tooltip for all charts. A mark offers one through its `tip` property.

import { h, render } from "../dom.js";
import { swatch } from "../widgets.js";

/** @typedef {{title: string, rows: [label: string, value: string, color?: string][]}} Tip */
/** @typedef {Element & {tip?: () => Tip}} Mark */

const GAP = 14;
const tooltip = /** @type {HTMLElement} */ (document.getElementById("tooltip"));
/** @type {Element | undefined} */
let active;

export function hideTip() {
  tooltip.hidden = true;
  active?.removeAttribute("data-active");
  active = undefined;
}

/**
 * @param {Mark | null} mark
 * @param {{clientX: number, clientY: number}} [pointer]
 */
function showTip(mark, pointer) {
  hideTip();
  if (!mark?.tip) return;
  const { title, rows } = mark.tip();
  const lines = rows.map(([label, value, color]) =>
    h("div", null, color && swatch(color), h("span", null, label), h("b", null, value)),
  );
  render(tooltip, [h("strong", null, title), lines]);
  tooltip.hidden = false;
  (active = mark).setAttribute("data-active", "");

  const box = mark.getBoundingClientRect();
  const x = pointer?.clientX ?? box.right;
  const y = pointer?.clientY ?? box.top;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const fits = x + GAP + width < document.documentElement.clientWidth;
  tooltip.style.left = `${Math.max(4, fits ? x + GAP : x - GAP - width)}px`;
  tooltip.style.top = `${Math.max(4, Math.min(y + GAP, innerHeight - height - 4))}px`;
}

/**
 * The arrow keys step through a chart's marks.
 * @param {KeyboardEvent} event
 */
export function stepThroughMarks(event) {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const marks = [.../** @type {Element} */ (event.currentTarget).querySelectorAll(".mark")];
  const at = active ? marks.indexOf(active) : -1;
  showTip(marks.at(at < 0 ? Math.min(step, 0) : (at + step) % marks.length) ?? null);
}

/** @param {Event} event */
const markOf = ({ target }) => (target instanceof Element ? target.closest(".mark") : null);

addEventListener("pointermove", (event) => showTip(markOf(event), event));
addEventListener("focusin", (event) => showTip(markOf(event)));
addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
addEventListener("hashchange", hideTip);
addEventListener("wheel", hideTip, { passive: true });
