// The console's language, and how it writes times and the names that the API uses.

import { h } from "../widget/dom.js";
import { ago, number, wordsFor } from "../widget/words.js";
import { names } from "./names.js";
import { phrases } from "./phrases.js";
import { recall } from "./storage.js";

/** The widget's words, for what the two have in common. */
export const widgetWords = wordsFor(document.body, recall("lang") || navigator.language);
export const { lang } = widgetWords;

/**
 * Fills in the braces. "{} [reply|replies]" follows the number before it.
 * @type {(pair: string[], values: (string | number)[]) => string}
 */
function say(pair, values) {
  let used = 0;
  return pair[lang === "en" ? 0 : 1].replace(/{}|\[(\w+)\|(\w+)]/g, (_, one, many) => (!one ? number(values[used++]) : values[used - 1] === 1 ? one : many));
}

/** @type {(key: keyof phrases, ...values: (string | number)[]) => string} */
export const t = (key, ...values) => say(phrases[key], values);

/**
 * Translates a name that comes from the daemon. One that is not known here stays as it is.
 * @type {(group: keyof names, name: string, ...values: (string | number)[]) => string}
 */
export function nameOf(group, name, ...values) {
  const pairs = /** @type {Record<string, string[]>} */ (names[group]);
  return Object.hasOwn(pairs, name) ? say(pairs[name], values) : name;
}

/** Gives the first few of a list. @type {(items: string[], most: number) => string} */
export const firstOf = (items, most) => [...items.slice(0, most), ...(items.length > most ? ["…"] : [])].join(t("listSeparator"));

/** In the moderator's zone. @param {string} time */
export const dateAndTime = (time) => new Date(time).toLocaleString(lang, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} time */
export const when = (time) => h("time", { datetime: time, title: dateAndTime(time) }, ago(widgetWords, new Date(time)));

/** Leaves out the id that follows a moderator's name. @param {string} actor */
export const actorName = (actor) => actor.replace(/ \([\w-]+\)$/, "");
