// Named moderators, and their tokens.

/** @import {Account, Visit} from "./types.js" */
import { h } from "../widget/dom.js";
import { get, send } from "./api.js";
import { action, dialog, entriesOf, field, heading, input, notify, select, tag } from "./controls.js";
import { pagedRows, row } from "./rows.js";
import { nameOf, t, when } from "./words.js";

/** The daemon keeps only the token's hash, so this is the one time that it can be seen. @param {Account & {token: string}} account */
function showToken({ name, token }) {
  const text = input("token", token, { readonly: true, focus: () => text.select() });
  const copy = action("copy", t("copy"), async () => {
    await navigator.clipboard.writeText(token);
    copy.textContent = t("copied");
  });
  dialog(t("tokenOf", { name }), [field(t("token"), text, t("tokenOnce")), isSecureContext && h("div", "", copy)]);
}

/** @param {Visit} visit */
export async function moderatorsPage({ signal }) {
  const add = () => dialog(t("addModerator"), [
    field(t("name"), input("name", "", { required: true })),
    field(t("role"), select("role", ["moderator", "admin"], (role) => nameOf("role", role)), t("roleHint")),
    field(t("channels"), input("channels"), t("channelsHint")),
  ], {
    label: t("add"),
    work: async ({ name, role, channels }) => {
      showToken(await send("POST", "moderators", { name, role, channels: entriesOf(channels) }));
      await list.reload();
    },
  });

  /** @param {Account} account */
  const revoke = ({ id, name }) => dialog(t("tokenOf", { name }), [h("p", "", t("revokeWarning"))], {
    label: t("revoke"),
    danger: true,
    work: async () => {
      await send("DELETE", `moderators/${id}`);
      notify(t("revoked"));
      await list.reload();
    },
  });

  /** @param {Account} account */
  const draw = (account) => row(
    [h("bdi", "cd-name", account.name), tag(nameOf("role", account.role), account.role === "admin" ? "key" : "")],
    [h("bdi", "", account.channels.join(", ") || t("allChannels")), when(account.time)],
    action("revoke", `${t("revoke")}…`, () => revoke(account), "reject"));
  const list = pagedRows(() => get("moderators").then(({ moderators }) => ({ rows: moderators.map(draw) })), signal);
  await list.reload();
  return [heading(nameOf("page", "moderators"), action("add", `${t("addModerator")}…`, add, "primary")), list.node];
}
