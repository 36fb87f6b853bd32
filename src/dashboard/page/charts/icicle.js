// A directory tree: a column for each level, and for each directory a height that follows its URLs.

import { h } from "../dom.js";
import { compact, percent, whole } from "../format.js";
import { locality, total } from "../links.js";
import { canvas } from "./frame.js";

const HEIGHT = 440;
const SHORTEST = 3;
const LETTER_WIDTH = 7;

/** @param {string} path such as "/a/b/" */
export const parentOf = (path) => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);

/** @param {string} path */
export const lastPartOf = (path) => (path === "/" ? path : path.slice(parentOf(path).length));

/** @param {number} share */
function colorOf(share) {
  if (Number.isNaN(share)) return "var(--no-links)";
  const [end, strength] = share < 0.5 ? ["scattered", 0.5 - share] : ["local", share - 0.5];
  return `color-mix(in oklab, var(--${end}) ${Math.round(200 * strength)}%, var(--mixed))`;
}

/**
 * @param {kith.Directory} directory
 * @param {{x: number, y: number, width: number, height: number}} place
 * @param {string} href
 */
function cell(directory, { x, y, width, height }, href) {
  const { path, subtree_urls, subtree_pages, subtree_links } = directory;
  const share = locality(subtree_links);
  const tip = () => ({
    title: path,
    rows: [
      ["Known URLs", whole(subtree_urls)],
      ["Crawled pages", whole(subtree_pages)],
      ["Subdirectories", whole(directory.subdirectories)],
      ["Links", whole(total(subtree_links))],
      ["Locality", percent(share)],
    ],
  });
  /** @type {(text: string) => string} */
  const fit = (text) => {
    const room = Math.floor((width - 16) / LETTER_WIDTH);
    return text.length > room ? `${text.slice(0, room - 1)}…` : text;
  };
  const detail = `${compact(subtree_urls)} URLs${share >= 0 ? ` · ${percent(share)}` : ""}`;
  const labelled = height >= 17;
  return h(
    "a.mark.cell",
    { href, tip, "aria-label": path, tabindex: labelled ? null : -1 },
    h("rect", {
      x,
      y,
      width: width - 2,
      height: height - 1.5,
      rx: 3,
      style: { fill: colorOf(share) },
    }),
    labelled &&
      h("text", { x: x + 8, y: y + Math.min(18, height / 2 + 3.5) }, fit(lastPartOf(path))),
    height >= 42 && h("text.detail", { x: x + 8, y: y + 34 }, fit(detail)),
  );
}

/**
 * @param {kith.Directory} root
 * @param {kith.Directory[]} below largest first
 * @param {(path: string) => string} linkOf
 */
export function icicle(root, below, linkOf) {
  /** @type {Map<string, kith.Directory[]>} */
  const children = new Map(below.map(({ path }) => [parentOf(path), []]));
  for (const directory of below) children.get(parentOf(directory.path))?.push(directory);
  /** @type {(directory: kith.Directory) => number} */
  const levelsOf = ({ path }) => 1 + Math.max(0, ...(children.get(path) ?? []).map(levelsOf));

  const chart = canvas("Directory tree", HEIGHT, (room) => {
    const levels = Math.min(levelsOf(root), room < 560 ? 3 : 4);
    const width = room / levels;
    const cells = [cell(root, { x: 0, y: 0, width, height: HEIGHT }, linkOf(parentOf(root.path)))];
    /** @type {(parent: kith.Directory, level: number, top: number, tall: number) => void} */
    const placeChildren = (parent, level, top, tall) => {
      const all = level < levels ? (children.get(parent.path) ?? []) : [];
      // While a crawl runs, a child's record may be newer than its parent's.
      const urls = Math.max(
        parent.subtree_urls,
        all.reduce((n, one) => n + one.subtree_urls, 0),
      );
      let y = top;
      let smallHeight = 0;
      for (const child of all) {
        const height = (tall * child.subtree_urls) / urls;
        if (height < SHORTEST) {
          smallHeight += height;
          continue;
        }
        cells.push(cell(child, { x: level * width, y, width, height }, linkOf(child.path)));
        placeChildren(child, level + 1, y, height);
        y += height;
      }
      const small = { x: level * width, y, width: width - 2, height: smallHeight - 1.5, rx: 3 };
      if (smallHeight >= SHORTEST) cells.push(h("rect.small", small));
      if (smallHeight >= 20)
        cells.push(h("text.small", { x: small.x + 8, y: y + 14 }, "smaller ones"));
    };
    placeChildren(root, 1, 0, HEIGHT);
    return cells;
  });
  const key = h(
    "div.ramp",
    null,
    "Locality",
    h("span", null, "0%"),
    h("i"),
    h("span", null, "100%"),
    h("i.none"),
    "No links",
  );
  return [chart, key];
}
