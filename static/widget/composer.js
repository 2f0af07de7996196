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

/** @param {Widget} w */
export function composer(w) {
  const { t, options } = w;
  const slot = h("div", "cd-compose");
  const storageName = `draft ${w.topic || w.thread}`;
  /** @type {Draft} */
  let draft = recall(storageName) || {};
  const { form, head, text, tools, count } = editor(w, "post", post, () => draft.to && replyTo());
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
      thread: to?.thread || w.thread,
      parent: to?.id,
      text: value,
      name: w.member() ? undefined : name.value,
      ...(!w.topic && { title: options.title || document.title, url: options.url || canonicalURL() }),
    };
    try {
      const posted = await requestAs("comments", { method: "POST", body, headers: { "Idempotency-Key": key }, waiting });
      text.value = "";
      save({ text: "", key: undefined, to: undefined });
      if (w.panel?.node === form) w.panel = undefined;
      w.showPosted(posted);
    } catch (error) {
      if (codeOf(error) === "idempotency_key_reused") {
        save({ key: undefined });
        w.showNewest();
      }
      throw error;
    }
  }

  /**
   * @param {Comment} [c] without one, the form goes back to the top
   * @param {string} [section]
   */
  function replyTo(c, section = "") {
    save({ to: c && { id: c.id, thread: c.thread, floor: c.floor, name: c.author.name, text: [...c.text].slice(0, 140).join("") } });
    w.open(c && { id: c.id, section, node: form });
    text.focus();
  }

  /** Call it after the comments are drawn, when it is known whether the form is among them. */
  function draw() {
    const member = w.member();
    const { to } = draft;
    const href = webURL(options.loginUrl)?.href;
    const signIn = href && h("a", { class: "cd-login", href }, t("signIn"));
    count();
    fill(head, to && [quotation(w, to, to.id), button("cancel", t("cancel"), () => replyTo())]);
    fill(tools, member ? [avatar(t, member), h("bdi", "cd-name", member.name || t("anonymous"))] : [name, signIn]);

    const refusal = w.refusal();
    const moved = w.body.contains(form);
    if (refusal) form.remove();
    const content = refusal === "thread_closed" ? h("p", "cd-note", t(refusal))
      : refusal ? h("div", "cd-box", t(refusal), refusal === "guests_disabled" && signIn)
      : moved ? w.thread && button("box", t("write"), () => replyTo())
      : (w.thread || to) && form;
    // Moving the form, even to where it is, would end a composition.
    if (slot.firstChild !== content) fill(slot, content);
  }

  return { slot, draw, replyTo };
}
