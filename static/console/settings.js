// The site's settings. Only what was changed is sent, so that two admins do not undo each other.

/** @import {Input, Settings, Visit} from "./types.js" */
import { fill, h } from "../widget/dom.js";
import { get, isAdmin, send } from "./api.js";
import { action, checkbox, entriesOf, field, form, heading, input, lines, notify, select, submitButton } from "./controls.js";
import { emergencySwitches } from "./emergency.js";
import { nameOf, t } from "./words.js";

/** @typedef {(name: string, value: any) => Input} Editor */

/** @type {(name: string, control: HTMLElement) => HTMLElement} */
const labelled = (name, control) => field(nameOf("setting", name), control, nameOf("settingHint", name));

/** @type {(name: string, ...content: HTMLElement[]) => HTMLElement} */
const grouped = (name, ...content) =>
  h("fieldset", "field", h("legend", "", nameOf("setting", name)), ...content, h("small", "", nameOf("settingHint", name)));

/** @type {(name: string, value: number) => HTMLInputElement} */
const numberInput = (name, value) => input(name, value, { type: "number", min: 0, step: name === "spam_threshold" ? "any" : 1, required: true });

/** @type {(name: string, chosen?: string) => HTMLSelectElement} */
const ruleSelect = (name, chosen) => select(name, ["post", "pre"], (option) => nameOf("rule", option), chosen);

/** @type {<Control extends HTMLElement>(make: (name: string, value: any) => Control, read: (control: Control) => unknown) => Editor} */
const simple = (make, read) => (name, value) => {
  const control = make(name, value);
  return { node: labelled(name, control), read: () => read(control) };
};

const flag = simple(checkbox, (box) => box.checked);
const amount = simple(numberInput, (control) => control.valueAsNumber);
const rule = simple(ruleSelect, (control) => control.value);
const list = simple(lines, (control) => entriesOf(control.value, /\n/));

/**
 * Makes rows that can be added and removed.
 * @param {string} name
 * @param {string[][]} values
 * @param {(values: string[]) => (HTMLInputElement | HTMLSelectElement)[]} controlsFor
 */
function table(name, values, controlsFor) {
  const rows = h("div", "table");
  /** @param {string[]} cells */
  function addRow(cells) {
    const controls = controlsFor(cells);
    /** @type {HTMLElement} */
    const row = h("div", "", controls, action("remove", t("remove"), () => row.remove()));
    rows.append(row);
    return controls[0];
  }
  values.forEach(addRow);
  return {
    node: grouped(name, rows, h("div", "", action(`add-${name}`, t("add"), () => addRow([]).focus()))),
    cells: () => [...rows.children].map((row) => [...row.querySelectorAll("input, select")].map((cell) => /** @type {HTMLInputElement} */ (cell).value.trim())),
  };
}

/** @type {(name: "prefix" | "channel" | "topics", value?: string, required?: boolean) => HTMLInputElement} */
const cell = (name, value, required) => input(name, value, { placeholder: t(name), "aria-label": t(name), required });

/** @type {Editor} */
function channelRules(name, rules) {
  const { node, cells } = table(name, Object.entries(rules), ([channel, chosen = "pre"]) =>
    [cell("channel", channel, true), Object.assign(ruleSelect("rule", chosen), { ariaLabel: t("review") })]);
  return { node, read: () => Object.fromEntries(cells()) };
}

/** @type {(name: string, routes: {prefix: string, channel?: string, topics?: string[]}[]) => Input} */
function routes(name, routes) {
  const { node, cells } = table(name, routes.map(({ prefix, channel = "", topics = [] }) => [prefix, channel, topics.join(", ")]),
    ([prefix, channel, topics]) => [cell("prefix", prefix), cell("channel", channel), cell("topics", topics)]);
  return { node, read: () => cells().map(([prefix, channel, topics]) => ({ prefix, channel, topics: entriesOf(topics) })) };
}

/** @type {(name: string, limits: Record<string, Record<string, number>>) => Input} */
function rates(name, limits) {
  const payers = ["identity", "address"];
  const edited = structuredClone(limits);
  const rows = Object.entries(edited).map(([deed, limit]) => h("tr", "", h("th", { scope: "row" }, nameOf("rate", deed)), payers.map((payer) => {
    const control = numberInput(`${deed}.${payer}`, limit[payer]);
    control.ariaLabel = `${nameOf("rate", deed)}, ${nameOf("rate", payer)}`;
    control.oninput = () => (limit[payer] = control.valueAsNumber);
    return h("td", "", payer in limit && control);
  })));
  const head = h("tr", "", h("td", ""), payers.map((payer) => h("th", { scope: "col" }, nameOf("rate", payer))));
  return { node: grouped(name, h("table", "", head, rows)), read: () => structuredClone(edited) };
}

/** @type {Record<string, Record<string, Editor>>} */
const groups = {
  review: { moderation: rule, channel_moderation: channelRules, hold_first_time: flag, hold_links: flag, hold_duplicates: flag, spam_threshold: amount },
  readers: { guests: flag, max_text: amount, edit_seconds: amount, poll_seconds: amount, address_days: amount, origins: list },
  threads: { close_after_days: amount, cms_threads_only: flag, trust_reader_titles: flag, routes },
  limits: { rate_limits: rates, rate_exempt: list },
};

/** Returns the JSON merge patch from one value to another, or undefined if they are the same. @type {(old: any, now: any) => any} */
function difference(old, now) {
  if (JSON.stringify(old) === JSON.stringify(now)) return undefined;
  if (old?.constructor !== Object || now?.constructor !== Object) return now ?? null;
  return Object.fromEntries(Object.keys({ ...old, ...now }).map((key) => [key, difference(old[key], now[key])]));
}

/** @type {(settings: Settings, saved: (settings: Settings) => void) => HTMLElement} */
function settingsForm(settings, saved) {
  /** @type {[string, Input][]} */
  const inputs = [];
  const panels = Object.entries(groups).map(([group, editors]) => {
    const made = Object.entries(editors).map(([name, edit]) => /** @type {[string, Input]} */ ([name, edit(name, settings[name])]));
    inputs.push(...made);
    return h("fieldset", { class: "panel stack", disabled: !isAdmin() }, h("legend", "", h("h2", "", nameOf("group", group))), made.map(([, { node }]) => node));
  });
  const read = () => Object.fromEntries(inputs.map(([name, { read }]) => [name, read()]));
  const before = read();
  const save = async () => saved(await send("PATCH", "settings", difference(before, read()) || {}));
  return form("settings", save, h("div", "panels", panels), isAdmin() && h("div", "save", submitButton(t("save"))));
}

/** @param {Visit} visit */
export async function settingsPage({ signal }) {
  const settings = await get("settings");
  /** Shows them as the daemon has spelled them. @param {Settings} now */
  function saved(now) {
    fill(holder, settingsForm(now, saved));
    /** @type {HTMLElement} */ (holder.querySelector(".save button")).focus({ preventScroll: true });
    notify(t("saved"));
  }
  const holder = h("div", "", settingsForm(settings, saved));
  return [heading(nameOf("page", "settings")), !isAdmin() && h("p", "lead", t("adminsOnly")), emergencySwitches(settings, signal), holder];
}
