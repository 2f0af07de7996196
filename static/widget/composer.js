// Writes new comments. There is one form and one draft; for a reply, the form moves under the comment.

/** @import {Comment, Draft} from "./types.js" */
/** @import {Widget} from "./widget.js" */
import { canonicalURL } from "./address.js";
import { codeOf } from "./api.js";
import { avatar } from "./avatar.js";
import { quotation } from "./comment.js";
import { button, fill, h, webURL } from "./dom.js";
import { editor } from "./editor.js";
import { requestAs } from "./session.js";
import { recall, remember } from "./storage.js";

/** @param {Widget} widget */
export function composer(widget) {
  const { t, options } = widget;
  const slot = h("div", "cd-compose");
  const storageName = `draft ${widget.topic || widget.thread}`;
  /** @type {Draft} */
  let draft = recall(storageName) || {};
  const { form, head, text, tools, count } = editor(widget, "post", post, () => draft.to && replyTo());
  const name = h("input", { class: "cd-nick", placeholder: t("name"), "aria-label": t("name"), maxlength: 50, autocomplete: "nickname" });
  text.value = draft.text || "";
  name.value = recall("name") || "";
  text.addEventListener("input", () => save({ text: text.value }));
  name.addEventListener("input", () => remember("name", name.value));

  /** @param {Draft} change */
  function save(change) {
    draft = { ...draft, ...change };
    remember(storageName, (draft.text || draft.to) && draft);
  }

  /**
   * The key outlives a failure, a reload and a change of text, so no later try can add a second comment unasked.
   * @param {string} value
   * @param {(why: string) => void} waiting
   */
  async function post(value, waiting) {
    const key = draft.key || crypto.getRandomValues(new Uint32Array(8)).join("-");
    const { to } = draft;
    save({ key, text: value });
    const body = {
      thread: to?.thread || widget.thread,
      parent: to?.id,
      text: value,
      name: widget.member() ? undefined : name.value,
      ...(!widget.topic && { title: options.title || document.title, url: options.url || canonicalURL() }),
    };
    try {
      const posted = await requestAs("comments", { method: "POST", body, headers: { "Idempotency-Key": key }, waiting });
      text.value = "";
      save({ text: "", key: undefined, to: undefined });
      if (widget.panel?.node === form) widget.panel = undefined;
      widget.showPosted(posted);
    } catch (error) {
      if (codeOf(error) === "idempotency_key_reused") {
        save({ key: undefined });
        widget.showNewest();
      }
      throw error;
    }
  }

  /**
   * @param {Comment} [comment] without one, the form goes back to the top
   * @param {string} [section]
   */
  function replyTo(comment, section = "") {
    save({ to: comment && { id: comment.id, thread: comment.thread, floor: comment.floor, name: comment.author.name, text: [...comment.text].slice(0, 140).join("") } });
    widget.open(comment && { id: comment.id, section, node: form });
    text.focus();
  }

  /** Call it after the comments are drawn, when it is known whether the form is among them. */
  function draw() {
    const member = widget.member();
    const { to } = draft;
    const href = webURL(options.loginUrl)?.href;
    const signIn = href && h("a", { class: "cd-login", href }, t("signIn"));
    count();
    fill(head, to && [quotation(widget, to, to.id), button("cancel", t("cancel"), () => replyTo())]);
    fill(tools, member ? [avatar(t, member), h("bdi", "cd-name", member.name || t("anonymous"))] : [name, signIn]);

    const refusal = widget.refusal();
    const moved = widget.body.contains(form);
    if (refusal) form.remove();
    let content;
    if (refusal === "thread_closed") content = h("p", "cd-note", t(refusal));
    else if (refusal) content = h("div", "cd-box", t(refusal), refusal === "guests_disabled" && signIn);
    else if (moved) content = widget.thread && button("box", t("write"), () => replyTo());
    else if (widget.thread || to) content = form;
    // Moving the form, even to where it is, would end a composition.
    if (slot.firstChild !== content) fill(slot, content);
  }

  return { slot, draw, replyTo };
}
