// What the widget says. The texts are in static/languages, and static/widget.go gives them to the script as CATALOGUES.

/* global CATALOGUES */
import { matchLanguage, translator } from "./language.js";

/**
 * An error code of the API is the key of its text, except for these, which share another's.
 * @type {Record<string, string>}
 */
const synonyms = {
  unknown_thread: "thread_closed",
  thread_full: "thread_closed",
  origin_not_allowed: "forbidden",
  token_required: "bad_token",
  body_too_large: "text_too_long",
  edit_window_closed: "not_editable",
  not_author: "not_editable",
  bad_parent: "removed",
  not_found: "removed",
};

/**
 * Returns the words for an element: in the language asked for, else in that of the page around it.
 * An unknown key, such as the code of a fault that another try may get past, gives a general apology.
 * @param {HTMLElement} element
 * @param {string} [asked]
 */
export function wordsFor(element, asked) {
  const wanted = asked || element.closest("[lang]")?.getAttribute("lang") || navigator.language;
  const lang = matchLanguage(wanted, Object.keys(CATALOGUES));
  const messages = CATALOGUES[lang];
  return translator(lang, (key) => messages[synonyms[key] || key] || messages.failed);
}
