// What the page's address says about the comments, and the addresses of pages and comments.

import { webURL } from "./dom.js";

const pageParameter = "comments_page";
/** Names a comment where the fragment is taken by a single-page site's routes. */
const commentParameter = "comments_at";

/** Returns an article's address without what the widget adds to it. */
export function articleURL(address = location.href) {
  const url = new URL(address);
  for (const name of [pageParameter, commentParameter]) if (url.searchParams.has(name)) url.searchParams.delete(name);
  const isRoute = url.hash.startsWith("#/") || url.hash.startsWith("#!");
  if (!isRoute) url.hash = "";
  return url;
}

export function canonicalURL() {
  const declared = document.querySelector("link[rel=canonical]")?.getAttribute("href") || "";
  return articleURL(webURL(declared)?.href).href;
}

/** @param {number} page */
export function pageURL(page) {
  const url = articleURL();
  url.searchParams.set(pageParameter, `${page}`);
  return url.href;
}

/**
 * @param {string} id
 * @param {string} [article] this page, if not given
 */
export function permalink(id, article) {
  const url = articleURL(article);
  if (url.hash) url.searchParams.set(commentParameter, id);
  else url.hash = `comment-${id}`;
  return url.href;
}

export const linkedComment = () => /^#comment-([\w-]+)$/.exec(location.hash)?.[1] || new URLSearchParams(location.search).get(commentParameter);

export const linkedPage = () => Math.max(parseInt(new URLSearchParams(location.search).get(pageParameter) || "") || 1, 1);
