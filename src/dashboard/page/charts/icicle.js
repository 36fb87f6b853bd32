// A directory tree: a column for each level, and for each directory a height that follows its URLs.

import { h } from "../dom.js";
import { compact, percent, roundPercent, sum, whole } from "../format.js";
import { locality, total } from "../links.js";
import { canvas } from "./frame.js";

const HEIGHT = 440;
const LEVELS_MAX = 4;
const SHORTEST = 3;
const LETTER_WIDTH = 7;

/** @param {string} path such as "/a/b/" */
export const parentOf = (path) => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);

/** @param {string} path */
export const lastPartOf = (path) => (path === "/" ? path : path.slice(parentOf(path).length));

/**
 * One host's directories often differ little, so the colours span only the tenths that occur.
 * @param {kith.Directory[]} directories
 */
function colorScale(directories) {
  const shares = directories.map((one) => locality(one.subtree_links)).filter(Number.isFinite);
  const from = Math.floor(10 * Math.min(0.5, ...shares)) / 10;
  const to = Math.ceil(10 * Math.max(0.51, ...shares)) / 10;
  /** @param {number} share */
  const colorOf = (share) =>
    Number.isNaN(share)
      ? "var(--no-links)"
      : `color-mix(in oklch increasing hue, var(--scattered), var(--local) ${Math.round((100 * (share - from)) / (to - from))}%)`;
  const key = h(
    "div.ramp",
    null,
    "Locality",
    h("span", null, roundPercent(from)),
    h("i"),
    h("span", null, roundPercent(to)),
    h("i.none"),
    "No links",
  );
  return { colorOf, key };
}

/**
 * @param {kith.Directory} directory
 * @param {{x: number, y: number, width: number, height: number}} place
 * @param {string} href
 * @param {(share: number) => string} colorOf
 */
function cell(directory, { x, y, width, height }, href, colorOf) {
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
  const detail = `${compact(subtree_urls)} URLs${share >= 0 && width > 140 ? ` · ${percent(share)}` : ""}`;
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
 * Parents before their children. Tops and heights are in pixels.
 * @param {kith.Directory} root
 * @param {kith.Directory[]} below largest first
 */
function layOut(root, below) {
  /** @type {Map<string, kith.Directory[]>} */
  const children = new Map(below.map(({ path }) => [parentOf(path), []]));
  for (const directory of below) children.get(parentOf(directory.path))?.push(directory);
  /** @type {{directory?: kith.Directory, level: number, y: number, height: number}[]} */
  const places = [{ directory: root, level: 0, y: 0, height: HEIGHT }];
  for (const { directory, level, y: top, height: tall } of places) {
    const all = directory && level + 1 < LEVELS_MAX && children.get(directory.path);
    if (!all) continue;
    // While a crawl runs, a child's record may be newer than its parent's.
    const urls = Math.max(directory.subtree_urls, sum(all.map((one) => one.subtree_urls)));
    let y = top;
    let rest = 0;
    for (const child of all) {
      const height = (tall * child.subtree_urls) / urls;
      if (height < SHORTEST) {
        rest += height;
      } else {
        places.push({ directory: child, level: level + 1, y, height });
        y += height;
      }
    }
    if (rest >= SHORTEST) places.push({ level: level + 1, y, height: rest });
  }
  return places;
}

/**
 * Stands for the directories that are too small to draw.
 * @param {{x: number, y: number, width: number, height: number}} place
 */
const restCell = ({ x, y, width, height }) =>
  h(
    "g",
    null,
    h("rect.small", { x, y, width: width - 2, height: height - 1.5, rx: 3 }),
    height >= 20 && h("text.small", { x: x + 8, y: y + 14 }, "smaller ones"),
  );

/**
 * The root's cell leads to its parent.
 * @param {kith.Directory} root
 * @param {kith.Directory[]} below largest first
 * @param {(path: string) => string} linkOf
 */
export function icicle(root, below, linkOf) {
  const places = layOut(root, below);
  const { colorOf, key } = colorScale(places.flatMap(({ directory }) => directory ?? []));
  const chart = canvas("Directory tree", HEIGHT, (room) => {
    const levels = Math.min(places[places.length - 1].level + 1, room < 560 ? 3 : LEVELS_MAX);
    const width = room / levels;
    return places.map(({ directory, level, y, height }) => {
      const place = { x: level * width, y, width, height };
      if (level >= levels) return null;
      if (!directory) return restCell(place);
      return cell(directory, place, linkOf(level ? directory.path : parentOf(root.path)), colorOf);
    });
  });
  return [chart, key];
}
