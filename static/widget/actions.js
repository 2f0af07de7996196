// What a reader can do to a comment.

/** @import {Comment} from "./types.js" */
/** @import {Widget} from "./widget.js" */
import { codeOf, query, request } from "./api.js";
import { button, fill, h } from "./dom.js";
import { editor } from "./editor.js";
import { requestAs } from "./session.js";
import { number } from "./words.js";

/**
 * Does one thing at a time to a comment, and says under it if that fails.
 * @param {Widget} w
 * @param {Comment} c
 * @param {string} section
 * @param {() => Promise<unknown>} work
 */
async function attempt(w, c, section, work) {
  if (w.busy.has(c.id)) return;
  w.busy.add(c.id);
  try {
    await work();
  } catch (error) {
    w.open({ id: c.id, section, node: h("p", { class: "cd-problem", role: "alert" }, w.t(codeOf(error))) });
  }
  w.busy.delete(c.id);
}

/** @type {(w: Widget, c: Comment, section: string) => Promise<void>} */
export const moreReplies = (w, c, section) =>
  attempt(w, c, section, async () => {
    const { comments, next } = await request(query(`comments/${c.id}/replies`, { cursor: c.more }), { signal: w.signal });
    // The reader's own reply may be here before its turn.
    const before = (c.children || []).filter((c) => !comments.some((/** @type {Comment} */ { id }) => id === c.id));
    w.update(c.id, { children: [...before, ...comments], more: next });
    w.find(comments[0]?.id)?.focus({ preventScroll: true });
  });

/**
 * Returns the buttons under a comment.
 * @param {Widget} w
 * @param {Comment} c
 * @param {string} section
 */
export function actions(w, c, section) {
  const { t } = w;
  const { id } = c;
  const route = `comments/${id}`;
  const own = c.author.id === w.me.author?.id;
  const published = !c.status || c.status === "approved";
  const open = !w.refusal();
  const editable = own && open && (published || c.status === "pending") && Date.now() - Date.parse(c.time) < w.config.edit_seconds * 1000;

  /** Shows something under the comment, or takes it away, and moves the focus to match. @param {HTMLElement} [node] */
  function show(node) {
    w.open(node && { id, section, node });
    (/** @type {HTMLElement | null | undefined} */ (node?.querySelector("textarea,button")) || w.find(id, section))?.focus();
  }
  const cancel = () => button("cancel", t("cancel"), () => show());

  /** @type {(question: string, answers: string[], work: (answer: string) => Promise<unknown>) => void} */
  const ask = (question, answers, work) =>
    show(h("div", { class: "cd-ask", role: "group", "aria-label": t(question), keydown: (event) => event.key === "Escape" && show() },
      h("span", "", t(question)),
      answers.map((answer) => button(answer, t(answer), () => attempt(w, c, section, () => work(answer)), { class: "cd-answer" })),
      cancel()));

  /** @type {(name: "up" | "down", side: number) => HTMLElement} */
  function voteButton(name, side) {
    const chosen = w.me.votes[id] === side;
    const vote = async () => {
      const value = chosen ? 0 : side;
      const counts = await requestAs(`${route}/vote`, { method: "PUT", body: { value } });
      w.me.votes[id] = value;
      w.update(id, counts);
    };
    return button(name, c[name] ? number(c[name]) : "", () => attempt(w, c, section, vote),
      { title: t(name), "aria-label": `${t(name)} ${c[name]}`, "aria-pressed": `${chosen}`, disabled: !open });
  }

  function edit() {
    const { form, text, tools, count } = editor(w, "save", async (text, waiting) => {
      const saved = await requestAs(route, { method: "PATCH", body: { text }, waiting });
      w.update(id, { text: saved.text, edited: saved.edited, status: saved.status });
      show();
    }, show);
    text.value = c.text;
    count();
    fill(tools, cancel());
    show(form);
  }

  const remove = () => ask("sure", ["delete"], async () => {
    await requestAs(route, { method: "DELETE" });
    await w.showDeleted(id);
  });

  const report = () => ask("why", ["spam", "abuse", "misleading", "other"], async (reason) => {
    await requestAs(`${route}/report`, { method: "POST", body: { reason } });
    show(h("p", "cd-thanks", t("reported")));
    w.say(t("reported"));
  });

  return [
    published && voteButton("up", 1),
    published && voteButton("down", -1),
    published && open && button("reply", t("reply"), () => w.composer.replyTo(c, section)),
    editable && button("edit", t("edit"), edit),
    own ? button("delete", t("delete"), remove) : button("report", t("report"), report),
  ];
}
