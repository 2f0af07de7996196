/**
 * @typedef {{floor: number, name?: string, text?: string, removed?: boolean}} Quote
 * @typedef {{id: string, floor: number, author: {name: string}, text: string, time: string, quote?: Quote}} Posted
 * @typedef {{total: number, page: number, pages: number, next: ?string, prev: ?string, comments: Posted[]}} Page
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

const thread = new URLSearchParams(location.search).get("thread") || byId("comments").dataset.thread || "";
let parent = "";
// One key for one wording, so that posting again after a failure cannot store it twice.
let attempt = { body: "", key: "" };

/**
 * @param {string} path
 * @param {RequestInit} [init]
 */
async function request(path, init) {
  const reply = await fetch(`api/v1/${path}`, init);
  const body = await reply.json();
  if (reply.status === 401) localStorage.removeItem("commentd.token");
  if (!reply.ok) throw new Error(body.detail);
  return body;
}

/** @param {() => Promise<void>} work */
async function reporting(work) {
  byId("problem").textContent = "";
  try {
    await work();
  } catch (error) {
    byId("problem").textContent = `That did not work: ${/** @type {Error} */ (error).message}`;
  }
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(string | Node)} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @param {Posted} comment */
function render(comment) {
  const reply = element("button", "", "Reply");
  reply.onclick = () => {
    replyTo(comment);
    byId("text").focus();
  };
  const when = new Date(comment.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const name = element("b", "", comment.author.name || "Guest");
  const item = element("li", "", element("div", "row", name, element("span", "note", `#${comment.floor} · ${when}`), reply));
  const quote = comment.quote;
  if (quote) {
    item.append(element("blockquote", "", `#${quote.floor} ${quote.removed ? "was removed" : `${quote.name || "Guest"}: ${quote.text}`}`));
  }
  item.append(element("p", "", comment.text));
  return item;
}

/** @param {?Posted} comment */
function replyTo(comment) {
  parent = comment?.id ?? "";
  byId("replying").hidden = !comment;
  byId("replying").children[0].textContent = `Replying to #${comment?.floor}`;
}

/** @param {?string} cursor */
async function show(cursor) {
  /** @type {Page} */
  const page = await request(`comments?${new URLSearchParams(cursor ? { thread, cursor } : { thread })}`);
  byId("total").textContent = page.total === 1 ? "1 comment" : `${page.total} comments`;
  byId("place").textContent = page.pages ? `Page ${page.page} of ${page.pages}` : "";
  byId("list").replaceChildren(...page.comments.map(render));
  link(byId("newer"), page.prev);
  link(byId("older"), page.next);
}

/**
 * @param {HTMLInputElement} button
 * @param {?string} cursor
 */
function link(button, cursor) {
  button.disabled = !cursor;
  button.onclick = () => reporting(async () => {
    await show(cursor);
    byId("comments").scrollIntoView();
  });
}

async function post() {
  const body = JSON.stringify({ thread, parent, name: byId("name").value, text: byId("text").value });
  if (body !== attempt.body) attempt = { body, key: crypto.getRandomValues(new BigUint64Array(2)).join("-") };
  const token = localStorage.getItem("commentd.token");
  const headers = { "Content-Type": "application/json", "Idempotency-Key": attempt.key, ...(token && { Authorization: `Bearer ${token}` }) };
  const posted = await request("comments", { method: "POST", headers, body });
  if (posted.token) localStorage.setItem("commentd.token", posted.token);
  attempt = { body: "", key: "" };
  byId("text").value = "";
  replyTo(null);
  await show(null);
}

byId("cancel").onclick = () => replyTo(null);
byId("form").onsubmit = async (event) => {
  event.preventDefault();
  byId("send").disabled = true;
  await reporting(post);
  byId("send").disabled = false;
};
reporting(() => show(null));
