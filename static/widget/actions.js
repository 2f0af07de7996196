// What a reader can do to a comment.

/** @import {Comment} from "./types.js" */
/** @import {Widget} from "./widget.js" */
import { codeOf, query, request } from "./api.js";
import { button, fill, h } from "./dom.js";
import { editor } from "./editor.js";
import { requestAs } from "./session.js";

/**
 * Does one thing at a time to a comment, and says under it if that fails.
 * @param {Widget} widget
 * @param {Comment} comment
 * @param {string} section
 * @param {() => Promise<unknown>} work
 */
async function attempt(widget, comment, section, work) {
  if (widget.busy.has(comment.id)) return;
  widget.busy.add(comment.id);
  try {
    await work();
  } catch (error) {
    widget.open({ id: comment.id, section, node: h("p", { class: "cd-problem", role: "alert" }, widget.t(codeOf(error))) });
  }
  widget.busy.delete(comment.id);
}

/** @type {(widget: Widget, comment: Comment, section: string) => Promise<void>} */
export const moreReplies = (widget, comment, section) =>
  attempt(widget, comment, section, async () => {
    const { comments, next } = await request(query(`comments/${comment.id}/replies`, { cursor: comment.more }), { signal: widget.signal });
    // The reader's own reply may be here before its turn.
    const before = (comment.children || []).filter((child) => !comments.some((/** @type {Comment} */ { id }) => id === child.id));
    widget.update(comment.id, { children: [...before, ...comments], more: next });
    widget.find(comments[0]?.id)?.focus({ preventScroll: true });
  });

/**
 * Returns the buttons under a comment.
 * @param {Widget} widget
 * @param {Comment} comment
 * @param {string} section
 */
export function actions(widget, comment, section) {
  const { t } = widget;
  const { id } = comment;
  const route = `comments/${id}`;
  const own = comment.author.id === widget.me.author?.id;
  const published = !comment.status || comment.status === "approved";
  const open = !widget.refusal();
  const recent = Date.now() - Date.parse(comment.time) < widget.config.edit_seconds * 1000;
  const editable = own && open && recent && (published || comment.status === "pending");

  /** Shows something under the comment, or takes it away, and moves the focus to match. @param {HTMLElement} [node] */
  function show(node) {
    widget.open(node && { id, section, node });
    const control = /** @type {HTMLElement | null | undefined} */ (node?.querySelector("textarea,button"));
    (control || widget.find(id, section))?.focus();
  }
  const cancel = () => button("cancel", t("cancel"), () => show());

  /** @type {(question: string, answers: string[], work: (answer: string) => Promise<unknown>) => void} */
  const ask = (question, answers, work) =>
    show(h("div", { class: "cd-ask", role: "group", "aria-label": t(question), keydown: (event) => event.key === "Escape" && show() },
      h("span", "", t(question)),
      answers.map((answer) => button(answer, t(answer), () => attempt(widget, comment, section, () => work(answer)), { class: "cd-answer" })),
      cancel()));

  /** @type {(name: "up" | "down", side: number) => HTMLElement} */
  function voteButton(name, side) {
    const chosen = widget.me.votes[id] === side;
    const vote = async () => {
      const value = chosen ? 0 : side;
      const counts = await requestAs(`${route}/vote`, { method: "PUT", body: { value } });
      widget.me.votes[id] = value;
      widget.update(id, counts);
    };
    return button(name, comment[name] ? t.number(comment[name]) : "", () => attempt(widget, comment, section, vote),
      { title: t(name), "aria-label": `${t(name)} ${comment[name]}`, "aria-pressed": `${chosen}`, disabled: !open });
  }

  function edit() {
    const { form, text, tools, count } = editor(widget, "save", async (text, waiting) => {
      const saved = await requestAs(route, { method: "PATCH", body: { text }, waiting });
      widget.update(id, { text: saved.text, edited: saved.edited, status: saved.status });
      show();
    }, show);
    text.value = comment.text;
    count();
    fill(tools, cancel());
    show(form);
  }

  const remove = () => ask("sure", ["delete"], async () => {
    await requestAs(route, { method: "DELETE" });
    await widget.showDeleted(id);
  });

  const report = () => ask("why", ["spam", "abuse", "misleading", "other"], async (reason) => {
    await requestAs(`${route}/report`, { method: "POST", body: { reason } });
    show(h("p", "cd-thanks", t("reported")));
    widget.say(t("reported"));
  });

  return [
    published && voteButton("up", 1),
    published && voteButton("down", -1),
    published && open && button("reply", t("reply"), () => widget.composer.replyTo(comment, section)),
    editable && button("edit", t("edit"), edit),
    own ? button("delete", t("delete"), remove) : button("report", t("report"), report),
  ];
}
