// Who the reader is, for all the widgets of a page: the CMS's token, held in memory only, or else a guest's.

/** @import {Call} from "./types.js" */
import { Problem, fetchJSON, request } from "./api.js";
import { recall, remember } from "./storage.js";

/** Has the event "change" when the reader becomes someone else. */
export const session = new EventTarget();

let jwt = "";
let tokenURL = "";
/** The token that the last 401 brought. */
let renewed = "";
/** @type {Promise<void> | undefined} */
let refreshing;
/** @type {Promise<void> | undefined} */
let joining;

/** @returns {string | undefined} */
const currentToken = () => jwt || recall("guest");

/** @param {string | null} [token] without one, the reader is signed out */
export function setToken(token) {
  if (jwt === (token || "")) return;
  jwt = token || "";
  session.dispatchEvent(new Event("change"));
}

/** Asks the CMS for a token. If the CMS is away, the present one stays. */
export function refreshToken(url = tokenURL) {
  tokenURL = url;
  refreshing ||= fetchToken().finally(() => (refreshing = undefined));
  return refreshing;
}

async function fetchToken() {
  try {
    const reply = await fetchJSON(tokenURL, { credentials: "include", cache: "no-store" });
    setToken(reply.token);
  } catch (error) {
    const { status } = /** @type {Problem} */ (error);
    if (status === 401 || status === 403) setToken();
  }
}

/**
 * Calls a route as the reader. A write first makes a guest of one who is nobody yet, so that all its
 * tries come from one identity; for such a reader, a read gives undefined.
 * @param {string} route
 * @param {Call} call
 * @returns {Promise<any>}
 */
export async function requestAs(route, call, again = true) {
  await refreshing;
  if (!currentToken()) {
    if (!call.method) return;
    joining ||= request("guests", { method: "POST", body: {}, waiting: call.waiting })
      .then((guest) => remember("guest", guest.token))
      .finally(() => (joining = undefined));
    await joining;
  }
  const token = currentToken();
  const signedIn = !!jwt;
  try {
    return await request(route, { ...call, headers: { ...call.headers, Authorization: `Bearer ${token}` } });
  } catch (error) {
    if (/** @type {Problem} */ (error).status !== 401) throw error;
    // A CMS whose every token is refused must not be asked without end.
    const renew = again && (call.method || token !== renewed);
    if (!signedIn) {
      remember("guest");
    } else if (renew && tokenURL && jwt === token) {
      await refreshToken();
      renewed = jwt;
    }
    // What a signed-in reader wrote is never sent as a guest's.
    if (renew && (!signedIn || (jwt && jwt !== token))) return requestAs(route, call, false);
    if (signedIn && jwt === token) document.dispatchEvent(new Event("commentd:token-expired"));
    throw new Problem("bad_token", 401);
  }
}
