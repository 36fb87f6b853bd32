// The parts that views are made of.

import { h } from "./dom.js";
import { whole } from "./format.js";
import { icon } from "./icons.js";
import { currentRoute, linkWith } from "./route.js";

/** @typedef {import("./dom.js").Content} Content */

/**
 * @param {{title: string, note?: Content, span?: number, tools?: Content}} about span is of 12
 * @param {...Content} content
 */
export const card = ({ title, note, span = 12, tools }, ...content) =>
  h(
    `section.card.span-${span}`,
    { "aria-label": title },
    h(
      "header",
      null,
      h("div", null, h("h2", null, title), note && h("p.note", null, note)),
      tools && h("div.tools", null, tools),
    ),
    ...content,
  );

/** @param {[label: string, value: string, detail?: string][]} all */
export const tiles = (all) =>
  h(
    "dl.tiles",
    null,
    all.map(([label, value, detail]) =>
      h(
        "div.tile",
        null,
        h("dt", null, label),
        h("dd.value", null, value),
        detail && h("dd.note", null, detail),
      ),
    ),
  );

/**
 * Stands in for a whole view.
 * @param {import("./icons.js").IconName} picture
 * @param {string} title
 * @param {string} text
 * @param {Content} [more]
 */
export const emptyView = (picture, title, text, more) =>
  h("section.card.empty", null, icon(picture), h("h2", null, title), h("p", null, text), more);

/** @param {string} text */
export const command = (text) => h("pre", null, text);

/**
 * Stands in for a card's chart or table.
 * @param {Content} text
 */
export const nothing = (text) => h("p.nothing", null, text);

/**
 * @param {string} text
 * @param {"plain" | "good" | "warning" | "bad"} tone
 */
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, null, text);

/**
 * Users' text, which must not turn the text around it right to left.
 * @param {string} text
 */
export const name = (text) => h("bdi", { title: text }, text);

/**
 * @param {string} href
 * @param {string} text
 */
export const nameLink = (href, text) => h("a", { href }, name(text));

/** @param {string} color a variable of theme.css */
export const swatch = (color) => h("i.swatch", { style: { "--color": `var(--${color})` } });

/**
 * @param {number} share from 0 to 1
 * @param {string} text
 */
export const meter = (share, text, color = "accent") =>
  h(
    "span.meter",
    { style: { "--share": share || 0, "--color": `var(--${color})` } },
    h("i"),
    h("span", null, text),
  );

/**
 * Sets one parameter of the address to one of a few values.
 * @param {string} label
 * @param {string} param
 * @param {[value: string, label: string][]} options
 */
export function choice(label, param, options, chosen = currentRoute().params[param] ?? "") {
  const links = options.map(([value, text]) => {
    const href = linkWith({ [param]: value, offset: 0 });
    return h("a", { href, "aria-current": value === chosen && "true" }, text);
  });
  return h("div.choice", { role: "group", "aria-label": label }, links);
}

/** @param {string} label */
export function searchBox(label) {
  /** @param {{target: HTMLInputElement}} event */
  const oninput = ({ target }) => location.replace(linkWith({ search: target.value, offset: 0 }));
  const value = currentRoute().params.search ?? "";
  const input = { type: "search", placeholder: label, "aria-label": label, maxlength: 1024 };
  return h("label.search", null, icon("search"), h("input", { ...input, value, oninput }));
}

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: Row, index: number) => Content} cell
 * @property {string} [kind] classes: number, name, bar or prose, and minor to hide it on a phone
 * @property {string} [sort] what the server calls it, if it can sort by it
 * @property {string} [help]
 */

/**
 * @param {Column<any>} column
 * @param {kith.Paging} [paging]
 */
function heading({ label, kind, sort, help }, paging) {
  const props = { scope: "col", class: kind, title: help };
  if (!sort || !paging) return h("th", props, label);
  const active = sort === paging.sort;
  const descending = active ? !paging.descending : sort !== "name";
  const href = linkWith({ sort, order: descending ? "descending" : "ascending", offset: 0 });
  const order = active && (paging.descending ? "descending" : "ascending");
  return h("th", { ...props, "aria-sort": order }, h("a", { href }, label));
}

/** @param {kith.Paging} paging */
function pager({ offset, limit, matches, offset_max }) {
  /** @type {(label: string, to: number, possible: boolean) => Content} */
  const step = (label, to, possible) =>
    h(
      "a.button",
      { href: linkWith({ offset: possible ? to : offset }), "aria-disabled": `${!possible}` },
      label,
    );
  const end = Math.min(offset + limit, matches);
  const capped = end < matches && end > offset_max;
  return h(
    "footer.pager",
    null,
    h("span", null, `${whole(offset + 1)}–${whole(end)} of ${whole(matches)}`),
    capped && h("span", null, "Search to see others."),
    step("Previous", Math.max(0, offset - limit), offset > 0),
    step("Next", end, end < matches && !capped),
  );
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {kith.Paging} [paging]
 */
export function table(rows, columns, paging) {
  const head = columns.map((column) => heading(column, paging));
  const body = rows.map((row, index) => {
    const cells = columns.map(({ kind, cell }) => h("td", { class: kind }, cell(row, index)));
    return h("tr", null, cells);
  });
  const parts = [h("thead", null, h("tr", null, head)), h("tbody", null, body)];
  return [h("div.table", null, h("table", null, parts)), paging && pager(paging)];
}
