// Draws one comment. internal/fragment writes the same markup on the server.

/** @import {Comment, Quote} from "./types.js" */
/** @import {Widget} from "./widget.js" */
import { actions, moreReplies } from "./actions.js";
import { permalink } from "./address.js";
import { avatar } from "./avatar.js";
import { button, h, inPlace, webURL } from "./dom.js";
import { ago } from "./words.js";

/** Stops at the first character that is not ASCII, because Chinese puts no space after an address. */
const linkPattern = /(https?:\/\/[\w-][\w.~:/?#@!$&*+,;=%-]*[\w/=#-])/;

/** @param {string} text */
const linkify = (text) =>
  text.split(linkPattern).map((part, i) => (i % 2 ? h("a", { href: part, rel: "nofollow ugc noopener noreferrer", target: "_blank" }, part) : part));

/**
 * Makes a link to a comment: on its article if a board knows that, and otherwise here.
 * @param {Widget} w
 * @param {string} id
 * @param {string | undefined} url
 * @param {...(Node | string)} children
 */
function commentLink(w, id, url, ...children) {
  const article = w.topic && webURL(url)?.href;
  const href = permalink(id, article || undefined);
  const click = inPlace(() => {
    history.replaceState(history.state, "", href);
    w.land(id);
  });
  return h("a", { href, click: !article && click }, ...children);
}

/** @type {(w: Widget, quote: Quote, id: string, url?: string) => HTMLElement} */
export function quotation(w, quote, id, url) {
  const { t } = w;
  const floor = t("floor", quote.floor);
  return h("blockquote", "cd-quote", quote.removed
    ? `${floor} · ${t("removed")}`
    : [commentLink(w, id, url, h("bdi", "", quote.name || t("anonymous")), ` · ${floor}`), h("p", { dir: "auto" }, quote.text)]);
}

/**
 * @param {Widget} w
 * @param {Comment} c
 * @param {string} section a comment can be in two, and a form opens under only one
 * @param {string} [under] the id of the comment that it is drawn under, which it need not quote
 * @returns {HTMLElement}
 */
export function drawComment(w, c, section, under) {
  const { t } = w;
  const children = c.children || [];
  const replies = children.length > 0 && [
    h("ol", "cd-replies", children.map((child) => drawComment(w, child, section, c.id))),
    c.more && button("more", t("more", Math.max(c.replies - children.length, 1)), () => moreReplies(w, c, section)),
  ];
  const panel = w.panel?.id === c.id && w.panel.section === section && w.panel.node;
  const attributes = { class: `cd-item${w.target === c.id ? " cd-target" : ""}`, "data-id": c.id, "data-key": "item", tabindex: -1 };
  if (c.removed) return h("li", attributes, h("span", "cd-avatar"), h("div", "cd-main", h("p", "cd-gone", t("removed")), panel), replies);

  const { author } = c;
  const date = new Date(c.time);
  const held = c.status && c.status !== "approved";
  const when = commentLink(w, c.id, c.url, h("time", { datetime: c.time, title: date.toLocaleString(t.lang) }, ago(t, date)));
  when.className = "cd-when";
  return h("li", attributes, avatar(t, author),
    h("div", "cd-main",
      h("div", "cd-meta",
        h("bdi", "cd-name", author.name || t("anonymous")),
        author.kind !== "imported" && h("span", { class: "cd-kind", "data-kind": author.kind }, t(author.kind)),
        author.region && h("bdi", "cd-region", author.region),
        when,
        c.edited && h("span", "", t("edited")),
        h("span", "cd-floor", t("floor", c.floor))),
      w.topic && c.title && h("a", { class: "cd-source", href: webURL(c.url)?.href }, c.title),
      c.quote && c.parent && c.parent !== under && quotation(w, c.quote, c.parent, c.url),
      h("p", { class: "cd-text", dir: "auto" }, linkify(c.text)),
      held && h("p", "cd-held", c.status === "pending" ? t("pending") : `${t("refused")} ${c.reason || ""}`),
      h("div", "cd-actions", actions(w, c, section)),
      panel),
    replies);
}
