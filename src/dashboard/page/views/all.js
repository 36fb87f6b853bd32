// The views, by their names in the address.

import { get } from "../client.js";
import { accuracy } from "./accuracy.js";
import { alerts } from "./alerts.js";
import { closeness } from "./closeness.js";
import { forests } from "./forests.js";
import { health } from "./health.js";
import { oneHost } from "./host.js";
import { hosts } from "./hosts.js";
import { links } from "./links.js";
import { oneUser } from "./user.js";
import { users } from "./users.js";

/** @typedef {import("../dom.js").Content} Content */
/** @typedef {{content: Content, title?: string, tools?: Content}} Page */
/** @typedef {import("../route.js").Route["params"]} Params */
/** @typedef {(params: Params, state: kith.BoardState) => Promise<Page>} View */

/** @type {Record<string, {label: string, load: View, under?: string}>} */
export const VIEWS = {
  links: { label: "Links", load: links },
  forests: { label: "Forests", load: forests },
  hosts: { label: "Hosts", load: hosts },
  host: { label: "Host", load: oneHost, under: "hosts" },
  closeness: { label: "Closeness", load: closeness },
  alerts: { label: "Traps", load: alerts },
  accuracy: { label: "Accuracy", load: accuracy },
  users: { label: "Users", load: users },
  user: { label: "User", load: oneUser, under: "users" },
  health: { label: "Health", load: health },
};

/** @type {{title: string, views: import("../icons.js").IconName[]}[]} */
export const SECTIONS = [
  { title: "Crawl", views: ["links", "forests", "hosts", "closeness", "alerts"] },
  { title: "Ratings", views: ["accuracy", "users"] },
  { title: "System", views: ["health"] },
];

/** The view for an address that names none: one that has something to show. */
export async function homeOf() {
  const [total, table] = await Promise.all([get("dashboard/locality"), get("dashboard/users")]);
  return !total.urls && table.users.length ? "users" : "links";
}
