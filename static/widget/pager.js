// The pager: links to the near pages, and for a long list a slider and a field that reach any page.

/** @import {List, Place} from "./types.js" */
/** @import {Widget} from "./widget.js" */
import { pageURL } from "./address.js";
import { fill, h, inPlace } from "./dom.js";

/** @type {(widget: Widget, list: List) => HTMLElement} */
function slider(widget, { page, pages, exact }) {
  const { t } = widget;
  const label = h("span", "cd-place", t(exact ? "page" : "about", { page, pages }));
  let timer = 0;
  const range = h("input", {
    type: "range", min: 1, max: pages, value: page, "data-key": "slider", "aria-label": t("goTo"), "aria-valuetext": label.textContent,
    input: () => {
      fill(label, t("page", { page: range.valueAsNumber, pages }));
      range.setAttribute("aria-valuetext", label.textContent);
    },
    // Each press of an arrow key is a change. Such a reader stays at the slider, and only the last press loads.
    change: () => {
      clearTimeout(timer);
      timer = setTimeout(() => widget.turn({ page: range.valueAsNumber }, range.matches(":focus-visible")), 200);
    },
  });
  const field = h("input", { type: "number", min: 1, max: pages, required: true, placeholder: t("goTo"), "aria-label": t("goTo") });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    widget.turn({ page: field.valueAsNumber });
  };
  return h("form", { class: "cd-slider", submit }, range, label, field);
}

/** @type {(widget: Widget, list: List) => HTMLElement | false} */
export function pager(widget, list) {
  const { t } = widget;
  const { page, pages, next, prev } = list;
  /** @type {(label: string, n: number, place: Place | false, more: Record<string, string | false>) => HTMLElement} */
  const link = (label, n, place, more) => h("a", { ...more, href: place && pageURL(n), click: place && inPlace(() => widget.turn(place)) }, label);
  const numbers = [...new Set([1, page - 1, page, page + 1, pages])].filter((n) => n > 0 && n <= pages);
  return pages > 1 && h("nav", { class: "cd-pager", "aria-label": t("pages") },
    h("div", "cd-pages",
      // Cursors neither skip nor repeat a comment, as numbered pages may.
      link(t("previous"), page - 1, !!prev && { cursor: prev }, { class: "cd-previous" }),
      numbers.flatMap((n, i) => [
        n > numbers[i - 1] + 1 && h("span", "", "…"),
        link((n === page && !list.exact ? "≈ " : "") + t.number(n), n, { page: n }, { "aria-current": n === page && "page" }),
      ]),
      link(t("next"), page + 1, !!next && { cursor: next }, { class: "cd-next" })),
    pages > 5 && slider(widget, list));
}
