// What can be done to a list of comments. The buttons, the keys and the help all come from one table.

/** @import {Card} from "./card.js" */
/** @import {Worklist} from "./worklist.js" */
import { h } from "../widget/dom.js";
import { coversSite } from "./api.js";
import { askBan } from "./bans.js";
import { action, addressOf, attempt, checkbox, composing, dialog, field, input } from "./controls.js";
import { recall, remember } from "./storage.js";
import { nameOf, t } from "./words.js";

/**
 * @typedef {object} Command
 * @property {string} key a capital is with Shift
 * @property {(list: Worklist, cards: Card[]) => unknown} run
 * @property {boolean} [single] it is for the comment at the cursor, and never for the selection
 * @property {boolean} [repeats] its key may be held down
 * @property {() => boolean} [allowed]
 * @property {(card: Card) => boolean} [applies]
 */

/** @type {(status: string) => Command["applies"]} */
const canBecome = (status) => ({ comment: c }) => !c.withdrawn && !c.erased && (c.status !== status || !!c.reported);

/** @type {(remove: boolean) => Pick<Command, "run" | "single" | "allowed" | "applies">} */
const banning = (remove) => ({
  single: true,
  allowed: coversSite,
  applies: ({ comment }) => comment.author.kind !== "staff" && !!comment.author.id,
  run: (list, [card]) => askBan(card.comment, remove, (ban) => list.ban(card, ban)),
});

/** @type {Record<string, Command>} */
const commands = {
  next: { key: "j", repeats: true, run: (list) => list.step(1) },
  previous: { key: "k", repeats: true, run: (list) => list.step(-1) },
  approve: { key: "a", applies: canBecome("approved"), run: (list, cards) => list.decide(cards, "approved") },
  reject: { key: "r", applies: canBecome("rejected"), run: (list, cards) => list.decide(cards, "rejected") },
  explain: { key: "R", applies: canBecome("rejected"), run: askReason },
  spam: { key: "s", applies: canBecome("spam"), run: (list, cards) => list.decide(cards, "spam") },
  ban: { key: "b", ...banning(false) },
  banAndRemove: { key: "B", ...banning(true) },
  undo: { key: "u", run: (list) => list.undo() },
  select: { key: "x", single: true, run: (list, cards) => list.select(cards, !cards[0].box.checked) },
  selectAll: { key: "X", run: (list) => list.select(list.selected.length ? list.cards : list.cards.filter(list.waits), !list.selected.length) },
  pin: { key: "p", single: true, applies: ({ comment }) => comment.status === "approved", run: (list, [card]) => list.pin(card) },
  history: { key: "h", single: true, run: (_, [card]) => location.assign(addressOf("search", { author: card.comment.author.id })) },
  acknowledge: { key: "c", single: true, run: (_, [card]) => card.acknowledge() },
  search: { key: "/", run: () => /** @type {HTMLElement | null} */ (document.querySelector("[name=q]"))?.focus() },
  help: { key: "?", run: showHelp },
};

/** @type {(list: Worklist, cards: Card[]) => void} */
function askReason(list, cards) {
  const reason = input("reason", "", { maxlength: 500, required: true, autofocus: true });
  const suggestions = t("usualReasons").split("|").map((text) => action("suggestion", text, () => {
    reason.value = text;
    reason.focus();
  }));
  dialog(t("rejectSome", { count: cards.length }), [field(t("reason"), reason, t("reasonHint")), h("div", "tags", suggestions)],
    { label: nameOf("command", "reject"), danger: true, work: () => list.decide(cards, "rejected", reason.value) });
}

/** @param {string} key */
const keyCap = (key) => h("kbd", "", /[A-Z]/.test(key) ? `⇧${key}` : key.toUpperCase());

function showHelp() {
  const enabled = checkbox("keys", recall("keys") !== "off", { change: () => remember("keys", enabled.checked ? "" : "off") });
  const usable = Object.entries(commands).filter(([, { allowed }]) => allowed?.() ?? true);
  dialog(nameOf("command", "help"), [
    h("dl", "keys", usable.map(([name, { key }]) => h("div", "", h("dt", "", keyCap(key)), h("dd", "", nameOf("command", name))))),
    h("small", "", t("keysHint")),
    field(t("useKeys"), enabled),
  ]);
  /** @type {HTMLElement} */ (document.querySelector("dialog [data-key=close]")).focus();
}

/** Says what a command would do to this comment. @type {(name: string, card?: Card) => string} */
function labelOf(name, card) {
  if (name === "pin" && card?.comment.pinned) return "unpin";
  return name === "approve" && card?.comment.status === "approved" ? "keep" : name;
}

/**
 * Makes a command's button, if it is of any use: for one comment, or else for the list and its selection.
 * @param {string} name
 * @param {Worklist} list
 * @param {Card} [card]
 */
export function commandButton(name, list, card) {
  const { key, run, allowed, applies } = commands[name];
  if (allowed?.() === false || (card && applies?.(card) === false)) return false;
  const cap = keyCap(key);
  cap.ariaHidden = "true";
  const label = nameOf("command", labelOf(name, card));
  const button = action(name, [label, cap], () => run(list, card ? [card] : list.targets), name);
  button.ariaKeyShortcuts = /[A-Z]/.test(key) ? `Shift+${key}` : key;
  return button;
}

/** Works a list from the keyboard. @param {Worklist} list */
export function listenForKeys(list) {
  addEventListener("keydown", (event) => {
    const typing = /** @type {Element} */ (event.target).matches("input:not([type=checkbox]), textarea, select");
    if (event.key === "Escape" && typing && !composing(event) && !document.querySelector("dialog")) list.goTo(list.current);
    if (typing || composing(event) || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]") || recall("keys") === "off") return;
    const pressed = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase(); // whatever Caps Lock says
    const command = Object.values(commands).find(({ key, allowed }) => key === pressed && (allowed?.() ?? true));
    if (!command) return;
    event.preventDefault();
    const { single, applies, repeats, run } = command;
    const cards = (single ? list.cards.filter((card) => card === list.current) : list.targets).filter((card) => applies?.(card) ?? true);
    if ((event.repeat && !repeats) || ((single || applies) && !cards.length)) return;
    attempt(() => run(list, cards));
  }, { signal: list.signal });
}
