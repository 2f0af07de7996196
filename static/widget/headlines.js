// For lists of headlines: count badges, and the box of the busiest threads.

import { query, request } from "./api.js";
import { fill, h, keepFocus, tabs, webURL } from "./dom.js";
import { wordsFor } from "./words.js";

/** So many of the longest keys fit in a request's body. */
const batchSize = 30;

/** Fills in badges. One whose count cannot be had stays as it is. @param {HTMLElement[]} badges */
export async function drawCounts(badges) {
  while (badges.length) {
    const batch = badges.splice(0, batchSize);
    const threads = batch.map((badge) => badge.dataset.commentdCount || badge.closest("a")?.href || "");
    const route = `counts?${new URLSearchParams(threads.map((thread) => ["thread", thread]))}`;
    // A GET can be cached, but proxies refuse a long one.
    const reply = await (route.length < 4000 ? request(route) : request("counts", { method: "POST", body: { threads } })).catch(() => {});
    batch.forEach((badge, i) => {
      const { dataset } = badge;
      const count = reply?.counts[threads[i]];
      if (count === undefined) return;
      dataset.count = count;
      const t = wordsFor(badge, dataset.lang);
      fill(badge, dataset.format === "number" ? t.number(count) : t("comments", { count }));
    });
  }
}

/**
 * @param {HTMLElement} host
 * @param {Promise<unknown>} styled
 */
export function drawRanking(host, styled) {
  const { commentdRanking, channel, size = "5", lang, theme } = host.dataset;
  const t = wordsFor(host, lang);
  const root = h("div", { class: "cd cd-ranking", lang: t.lang, "data-theme": theme });
  let wanted = "";

  /** @param {string} period */
  async function show(period) {
    wanted = period;
    /** @type {{threads: {title: string, url?: string, comments: number}[]} | undefined} */
    const reply = await request(query("rankings", { window: period, channel, size }), { tries: 4 }).catch(() => {});
    await styled;
    if (period !== wanted) return;
    keepFocus(root, () => fill(root,
      h("div", "cd-bar", tabs(t, ["hour", "day", "week"], period, show)),
      reply?.threads.length
        ? h("ol", "", reply.threads.map(({ title, url, comments }) =>
          h("li", "", h("a", { href: webURL(url)?.href }, title), h("span", "", t("comments", { count: comments })))))
        : h("p", "cd-empty", t(reply ? "empty" : "unloaded"))));
    if (!root.parentNode) fill(host, root);
  }
  show(commentdRanking || "day");
}
