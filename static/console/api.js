// Calls the daemon as whoever has signed in.

/** @import {Comment, Me} from "./types.js" */
import { recall } from "./storage.js";
import { nameOf, t } from "./words.js";

/** The daemon's address, path prefix included. */
export const base = new URL("..", location.href);

/** The most comments that one call returns. */
export const maxPage = 100;

/** Who has signed in. It fires "refused" when the daemon does not take their token. */
export const session = Object.assign(new EventTarget(), { me: /** @type {Me} */ ({}) });

export const isAdmin = () => session.me.role === "admin";

/** Reports whether they are not limited to channels, which words, bans and settings require. */
export const coversSite = () => session.me.channels.length === 0;

/**
 * Calls a route once, and fails with a message for the moderator. The cause of a refusal is its code.
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(method, route, body) {
  let response, reply;
  try {
    response = await fetch(new URL(`api/v1/${route}`, base), {
      method,
      body: JSON.stringify(body),
      headers: { Authorization: `Bearer ${recall("token")}`, "Content-Type": "application/json" },
      signal: AbortSignal.timeout(60000),
    });
    reply = response.status === 204 ? {} : await response.json();
  } catch {
    throw new Error(response ? t("strangeAnswer", { status: response.status }) : t("unreachable"));
  }
  if (response.ok) return reply;
  if (response.status === 401) session.dispatchEvent(new Event("refused"));
  const known = nameOf("problem", reply.code, { detail: reply.detail });
  throw new Error(known === reply.code ? t("refused", { detail: reply.detail }) : known, { cause: reply.code });
}

/** @type {(method: string, route: string, body?: object) => Promise<any>} */
export const send = (method, route, body) => call(method, `admin/${route}`, body);

/** Returns those of the parameters that have a value, as the end of an address. @param {Record<string, any>} parameters */
export const query = (parameters) => `?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`.replace(/\?$/, "");

/** @type {(route: string, parameters?: Record<string, any>) => Promise<any>} */
export const get = (route, parameters = {}) => send("GET", route + query(parameters));

/** Returns comments as they are now. @type {(ids: string[]) => Promise<Comment[]>} */
export async function lookUp(ids) {
  const comments = [];
  for (let i = 0; i < ids.length; i += maxPage) comments.push(...(await get("comments", { ids: ids.slice(i, i + maxPage).join() })).comments);
  return comments;
}
