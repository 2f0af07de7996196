// Watches for new comments. It asks for the newest page, which the daemon keeps ready for everyone.

/** @import {List} from "./types.js" */
/** @import {Widget} from "./widget.js" */
import { jitter, request } from "./api.js";

/**
 * Counts the comments that have come since `seen`. Totals alone would let a removal hide an arrival.
 * @param {List} seen
 * @param {List} now
 */
export function arrivals(seen, now) {
  const known = now.comments.findIndex((comment) => seen.comments.some(({ id }) => id === comment.id));
  return Math.max(now.total - seen.total, known < 0 && !seen.next ? now.comments.length : known, 0);
}

/** Polls until the widget is destroyed. @param {Widget} widget */
export async function poll(widget) {
  const call = { signal: widget.signal, tries: 1 };
  for (let round = 1, delay = 0; !widget.signal.aborted; round++) {
    const seconds = Math.max(widget.config.poll_seconds || 60, delay);
    await new Promise((resume) => setTimeout(resume, jitter(seconds)));
    while (document.hidden) await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true, signal: widget.signal }));
    try {
      // A site slows its readers down by changing poll_seconds.
      if (round % 4 === 0) widget.config = await request("config", call);
      const { seen } = widget;
      const newest = await request(widget.route(), call);
      if (seen === widget.seen) widget.showArrivals(newest);
      delay = 0;
    } catch (error) {
      delay = Math.max(/** @type {import("./api.js").Problem} */ (error).retryAfter || 0, Math.min(seconds * 2, 300));
    }
  }
}
