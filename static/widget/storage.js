// Remembers values in localStorage, or for the life of the page where the browser forbids that.

import { base } from "./api.js";

/** Values that localStorage refused. */
const unsaved = new Map();

/** @param {string} name */
export function recall(name) {
  try {
    return unsaved.has(name) ? unsaved.get(name) : JSON.parse(localStorage[`commentd ${base} ${name}`]);
  } catch {
    // There is none.
  }
}

/**
 * @param {string} name
 * @param {unknown} [value] without one, the name is forgotten
 */
export function remember(name, value) {
  try {
    if (value) localStorage[`commentd ${base} ${name}`] = JSON.stringify(value);
    else delete localStorage[`commentd ${base} ${name}`];
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
}
