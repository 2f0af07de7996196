// A list that is read a page at a time.

/** @import {Content} from "./types.js" */
import { fill, h } from "../widget/dom.js";
import { action } from "./controls.js";
import { t } from "./words.js";

/**
 * Makes a row: what it is about, some details, and buttons.
 * @type {(subject: Content, details: Content, ...buttons: Content) => HTMLElement}
 */
export const row = (subject, details, ...buttons) =>
  h("li", "row", h("div", "", h("div", "subject", subject), h("div", "details", details)), h("div", "buttons", buttons));

/**
 * Makes a list, which is empty until `reload` is called.
 * @param {(cursor?: string) => Promise<{rows: HTMLElement[], next?: string | null}>} read
 * @param {AbortSignal} signal
 */
export function pagedRows(read, signal) {
  const list = h("ol", { class: "rows", tabindex: -1 });
  const foot = h("div", "foot");

  /** A page of a search may be empty and yet not the last. @param {string} [cursor] */
  async function load(cursor) {
    let page = await read(cursor);
    while (!page.rows.length && page.next && !signal.aborted) page = await read(page.next);
    const { rows, next } = page;
    const focused = node.contains(document.activeElement);
    if (!cursor) fill(list);
    list.append(...rows);
    const more = () => {
      button.disabled = true;
      return load(next || "").finally(() => (button.disabled = false));
    };
    const button = action("more", t("more"), more);
    fill(foot, next ? button : !list.firstChild && h("p", "cd-empty", t("nothing")));
    if (focused) list.focus({ preventScroll: true });
  }

  const node = h("div", "", list, foot);
  return { node, reload: () => load() };
}
