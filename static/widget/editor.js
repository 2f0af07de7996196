// The form for writing a comment, and for editing one.

/** @import {Widget} from "./widget.js" */
import { Problem, codeOf } from "./api.js";
import { fill, h } from "./dom.js";

/**
 * Makes a form. The caller fills `head` and `tools`.
 * @param {Widget} widget
 * @param {string} label the key of the words on its button
 * @param {(text: string, waiting: (why: string) => void) => Promise<unknown>} send
 * @param {() => unknown} cancel
 */
export function editor(widget, label, send, cancel) {
  const { t } = widget;
  const text = h("textarea", { dir: "auto", placeholder: t("write"), "aria-label": t("write"), input: () => count() });
  const head = h("div", "cd-head");
  const tools = h("div", "cd-tools");
  const counter = h("span", "cd-count");
  const problem = h("p", { class: "cd-problem", role: "alert" });

  /** @returns {number} the characters that are left, counted as the daemon counts them */
  function count() {
    const used = [...text.value.trim()].length;
    const left = widget.config.max_text - used;
    fill(counter, `${t.number(used)} / ${t.number(widget.config.max_text)}`);
    counter.classList.toggle("cd-over", left < 0);
    return left;
  }

  /** @param {boolean} busy */
  function setBusy(busy) {
    text.readOnly = busy;
    form.setAttribute("aria-busy", `${busy}`);
  }

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    if (text.readOnly) return;
    setBusy(true);
    fill(problem);
    try {
      if (!text.value.trim()) throw new Problem("empty_text");
      if (count() < 0) throw new Problem("text_too_long");
      await send(text.value, (why) => fill(problem, t(why)));
      fill(problem);
    } catch (error) {
      fill(problem, t(codeOf(error)));
    }
    setBusy(false);
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    const inField = event.target instanceof HTMLInputElement;
    if (event.key === "Enter" && inField) event.preventDefault();
    // Safari ends a composition before the key that ended it, which it marks only with 229.
    if (event.isComposing || event.keyCode === 229) return;
    if (event.key === "Enter" && (inField || event.ctrlKey || event.metaKey)) submit(event);
    if (event.key === "Escape" && !text.readOnly) cancel();
  }

  const form = h("form", { class: "cd-form", submit, keydown },
    head, text, h("div", "cd-foot", tools, counter, h("button", "cd-send", t(label))), problem);
  return { form, head, text, tools, count };
}
