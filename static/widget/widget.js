// One comment section: what it has loaded, and how that is laid out.

/** @import {Comment, Config, List, Me, Options, Place} from "./types.js" */
import { canonicalURL, linkedComment, linkedPage } from "./address.js";
import { query, request } from "./api.js";
import { drawComment } from "./comment.js";
import { composer } from "./composer.js";
import { button, fill, h, keepFocus, tabs } from "./dom.js";
import { pager } from "./pager.js";
import { arrivals, poll } from "./poll.js";
import { refreshToken, requestAs, session } from "./session.js";
import { wordsFor } from "./words.js";

const boardOrders = ["newest", "oldest"];
const threadOrders = [...boardOrders, "hot", "top"];

/** @param {Comment} comment */
const withReplies = (comment) => [comment, ...(comment.children || [])];

export class Widget {
  /**
   * @param {HTMLElement} host
   * @param {Options} options
   * @param {Promise<unknown>} styled settles when the style sheet is in force
   * @param {boolean} paged whether the page number in the address is meant for this widget
   */
  constructor(host, options, styled, paged) {
    this.host = host;
    this.options = options;
    this.styled = styled;
    this.topic = options.topic;
    /** Where new comments go. A board may have no such thread, and then takes only replies. */
    this.thread = options.thread ?? (this.topic ? "" : canonicalURL());
    this.t = wordsFor(/** @type {HTMLElement | null} */ (host.querySelector(".cd")) || host, options.lang);
    this.orders = this.topic ? boardOrders : threadOrders;
    this.order = this.orders.find((order) => order === options.order) || "newest";
    this.threaded = !this.topic && options.view === "threaded";
    this.life = new AbortController();
    this.signal = this.life.signal;

    /** It comes with the first list, and nothing is drawn before that. */
    this.config = /** @type {Config} */ ({});
    /** @type {Me} */
    this.me = { own: [], votes: {} };
    /** @type {List | undefined} */
    this.list = undefined;
    /** The newest page as it was when the reader last saw it. @type {List | undefined} */
    this.seen = undefined;
    /** @type {Comment[]} */
    this.hot = [];
    /** @type {Place} */
    this.place = {};
    /** What is open under a comment. @type {{id: string, section: string, node: HTMLElement} | undefined} */
    this.panel = undefined;
    /** The ids of comments with a call under way, and of those deleted here, which a lagging list may still have. */
    this.busy = new Set();
    this.deleted = new Set();
    this.target = "";
    this.total = 0;
    /** These count the calls of `load` and `identify`, so that a reply that has been overtaken is dropped. */
    this.loads = 0;
    this.identities = 0;

    this.fresh = h("div", { class: "cd-fresh", "aria-live": "polite" });
    this.heading = h("h2", "cd-total");
    this.bar = h("div", "cd-bar");
    this.trouble = h("div", { role: "alert" });
    this.body = h("div", { class: "cd-body", tabindex: -1 });
    this.voice = h("p", { class: "cd-voice", role: "status" });
    this.composer = composer(this);
    this.root = h("div", { class: "cd", lang: this.t.lang, "data-theme": options.theme },
      this.fresh, this.heading, this.composer.slot, this.bar, this.trouble, this.body, this.voice);
    this.start(paged ? linkedPage() : 1);
  }

  /** @param {number} page */
  async start(page) {
    const { signal, options } = this;
    const follow = () => {
      const id = linkedComment();
      return id && this.land(id);
    };
    addEventListener("hashchange", follow, { signal });
    session.addEventListener("change", () => this.identify(), { signal });
    if (options.tokenUrl) refreshToken(options.tokenUrl);
    this.identify();
    if (!(await follow())) await this.load({ page });
    poll(this);
  }

  /** Returns the route of a list. With no parameters, that is the newest page. @param {object} [parameters] */
  route(parameters) {
    return query("comments", { ...(this.topic ? { topic: this.topic } : { thread: this.thread }), ...parameters });
  }

  /** Returns the reader, if the CMS has signed them in. */
  member() {
    return this.me.author?.kind === "guest" ? undefined : this.me.author;
  }

  /** Returns the code with which the daemon would refuse this reader's post, if it would. */
  refusal() {
    const member = this.member();
    const state = this.list?.state;
    if (state === "closed" || state === "hidden") return "thread_closed";
    if (this.config.read_only && member?.kind !== "staff") return "read_only";
    return !this.config.guests && !member && "guests_disabled";
  }

  /**
   * Learns who the reader is. The comments never wait for that, nor depend on it.
   * @param {boolean} [paged] whether only the page has changed, so that a failure changes nothing
   */
  async identify(paged) {
    const turn = paged ? this.identities : ++this.identities;
    const { thread, topic } = this;
    const ids = topic && this.list?.comments.map((comment) => comment.id);
    const me = await requestAs(query("me", { thread, topic, ids }), { signal: this.signal }).catch(() => {});
    if (turn !== this.identities || (paged && !me)) return;
    // What the reader has just published or voted on may be newer than the reply.
    const { own, votes } = this.me.author?.id === me?.author.id ? this.me : { own: [], votes: {} };
    this.me = { ...me, own: [...own.filter((comment) => comment.status === "approved"), ...(me?.own || [])], votes: { ...me?.votes, ...votes } };
    this.draw();
  }

  /**
   * Shows a page, and reports whether that is settled: false if the daemon knows no such place.
   * @param {Place} place
   * @param {boolean} [caughtUp] whether the reader has now seen what is new, wherever the page is
   * @returns {Promise<boolean>}
   */
  async load(place, caughtUp) {
    const { t, order, signal } = this;
    const turn = ++this.loads;
    const threaded = this.threaded && this.chronological();
    const front = order === "newest" && place.page === 1;
    const plain = front && !threaded;
    const get = (/** @type {string} */ route) => request(route, { signal, tries: 4 });
    this.body.setAttribute("aria-busy", "true");
    try {
      /** @type {[List, List | false, List | false, Config, unknown]} */
      const [list, newest, hot, config] = await Promise.all([
        get(this.route(plain ? {} : { order, view: threaded && "threaded", ...place })),
        !plain && (front || caughtUp || !this.seen) && get(this.route()),
        front && !this.topic && get(this.route({ order: "hot", size: 3 })).catch(() => false),
        this.list ? this.config : get("config"),
        this.styled,
      ]);
      if (turn !== this.loads || signal.aborted) return true;
      if (list.pages && list.page > list.pages) return await this.load({ page: list.pages });
      if (plain || newest) {
        this.seen = newest || list;
        this.total = this.seen.total;
        fill(this.fresh);
      } else if (!threaded && this.chronological()) this.total = list.total;
      // Above a fragment that is already on the screen, hot comments would push away what is being read.
      const reading = !this.list && (this.host.querySelector(".cd-body")?.getBoundingClientRect().top ?? Infinity) < innerHeight;
      this.hot = hot && !reading && this.total > 5 ? hot.comments.filter((comment) => !comment.pinned) : [];
      this.me.own = this.me.own.filter((comment) => comment.status !== "approved");
      this.list = list;
      this.config = config;
      this.place = place;
      fill(this.trouble);
      this.draw();
      // A board spans too many threads to learn all the reader's votes at once.
      if (this.topic) this.identify(true);
    } catch (error) {
      if (turn !== this.loads || signal.aborted) return true;
      if (place.around && [400, 404].includes(/** @type {import("./api.js").Problem} */ (error).status)) return false;
      fill(this.trouble, h("p", "cd-note", t("unloaded"), button("retry", t("retry"), () => this.load(place))));
      // A fragment is still worth reading.
      if (!this.list && !this.host.querySelector(".cd-item")) fill(this.host, this.root);
    } finally {
      if (turn === this.loads) this.body.removeAttribute("aria-busy");
    }
    return true;
  }

  chronological() {
    return this.order === "newest" || this.order === "oldest";
  }

  /**
   * Goes to another page, and takes the reader to its top unless they are to stay.
   * @param {Place} place
   * @param {boolean} [stay]
   */
  async turn(place, stay) {
    this.target = "";
    await this.load(place);
    if (stay) return;
    this.body.focus({ preventScroll: true });
    if (this.bar.getBoundingClientRect().top < 0) this.bar.scrollIntoView();
    if (this.list) this.say(this.t(this.list.exact ? "page" : "about", { page: this.list.page, pages: this.list.pages }));
  }

  /**
   * Takes the reader to a comment, on whatever page. It reports false for a comment of another list.
   * @param {string} id
   */
  async land(id) {
    const { order } = this;
    if (!this.find(id)) {
      if (!this.chronological()) this.order = "newest";
      if (!(await this.load({ around: id }))) {
        this.order = order;
        return false;
      }
      // It may be far down among the replies that a threaded page leaves out.
      if (this.threaded && !this.find(id)) {
        this.threaded = false;
        await this.load({ around: id });
      }
    }
    this.point(id, "center");
    return true;
  }

  /**
   * @param {string} id
   * @param {ScrollLogicalPosition} block
   */
  point(id, block) {
    this.target = id;
    this.draw();
    const item = this.find(id) || this.find(id, "own");
    item?.focus({ preventScroll: true });
    item?.querySelector(".cd-main")?.scrollIntoView({ block });
  }

  /**
   * Returns a comment's element, if the section shows it.
   * @param {string} id
   * @returns {HTMLElement | null}
   */
  find(id, section = "list") {
    return this.body.querySelector(`.cd-${section} [data-id="${CSS.escape(id)}"]`);
  }

  async showNewest() {
    this.order = "newest";
    await this.load({ page: 1 });
  }

  /** @param {Comment} comment */
  async showPosted(comment) {
    const published = comment.status === "approved";
    this.me.author ||= comment.author;
    this.draw();
    this.say(this.t(published ? "posted" : "pending"));
    const root = this.threaded && this.list?.comments.find((top) => withReplies(top).some(({ id }) => id === comment.parent));
    if (published) await (root ? this.load(this.place, true) : this.showNewest());
    // A threaded page has only the first replies, so the reader keeps those that they had, and their own.
    if (published && root && !this.find(comment.id)) this.update(root.id, { children: [...(root.children || []), comment], more: root.more });
    // A board lags, and a burst may already have pushed the comment off the page.
    if (!this.find(comment.id)) this.me.own = [comment, ...this.me.own.filter(({ id }) => id !== comment.id)];
    this.point(comment.id, "nearest");
  }

  /** @param {string} id */
  async showDeleted(id) {
    this.deleted.add(id);
    this.open();
    this.body.focus({ preventScroll: true });
    this.say(this.t("removed"));
    await this.load(this.place, true);
  }

  /** Offers what a poll has found, and moves nothing that is being read. @param {List} newest */
  showArrivals(newest) {
    const count = this.seen && arrivals(this.seen, newest);
    const label = count ? this.t("newComments", { count }) : "";
    if (label === this.fresh.textContent) return;
    keepFocus(this.root, () => fill(this.fresh, label && button("new", label, async () => {
      await this.showNewest();
      this.point(this.list?.comments[0]?.id || "", "center");
    })));
  }

  /**
   * Changes a comment wherever it is shown.
   * @param {string} id
   * @param {Partial<Comment>} change
   */
  update(id, change) {
    const all = [this.me.own, this.hot, this.list?.pinned || [], this.list?.comments || []].flat();
    for (const comment of all.flatMap(withReplies)) {
      // Only the threaded list shows replies.
      if (comment.id === id && (comment.children || !change.children)) Object.assign(comment, change);
    }
    this.draw();
  }

  /** @param {Widget["panel"]} [panel] */
  open(panel) {
    this.panel = panel;
    this.draw();
  }

  /** Tells a screen reader. @param {string} text */
  say(text) {
    fill(this.voice, text);
  }

  draw() {
    const { t, list, total, root } = this;
    if (!list || this.signal.aborted) return;
    /** @type {(name: string, title: string | false, comments?: Comment[]) => HTMLElement | false} */
    const section = (name, title, comments = []) => {
      const items = comments.filter((comment) => comment.removed || !this.deleted.has(comment.id)).map((comment) => drawComment(this, comment, name));
      return items.length > 0 && h("section", `cd-${name}`, title && h("h3", "", t(title)), h("ol", "", items));
    };
    /** @type {(order: string, threaded: boolean) => void} */
    const choose = (order, threaded) => {
      this.order = order;
      this.threaded = threaded;
      this.turn({ page: 1 }, true);
    };
    const listIsAlone = !this.me.own.length && !this.hot.length && !list.pinned;
    keepFocus(root, () => {
      fill(this.heading, total ? t("comments", { count: total }) : t("heading"));
      fill(this.bar, total > 0 && [
        ...tabs(t, this.orders, this.order, (order) => choose(order, this.threaded)),
        !this.topic && this.chronological() &&
          button("threaded", t("threaded"), () => choose(this.order, !this.threaded), { role: "switch", "aria-checked": `${this.threaded}` }),
      ]);
      fill(this.body,
        section("own", "own", this.me.own),
        section("pinned", "pinned", list.pinned),
        section("hot", "hotList", this.hot),
        section("list", !listIsAlone && "all", list.comments),
        !list.total && list.state !== "hidden" && h("p", "cd-empty", t(total ? "unrated" : "empty")),
        pager(this, list));
      this.composer.draw();
    });
    if (!root.parentNode) fill(this.host, root);
  }

  destroy() {
    this.life.abort();
    this.root.remove();
  }
}
