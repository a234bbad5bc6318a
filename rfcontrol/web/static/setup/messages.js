// Around the form for messages: how to get an address, how each one is doing, and the test.

import { attempt, get, pollWhileShown, request, tell } from "../api.js";
import { deliveries } from "../deliveries.js";
import { h } from "../dom.js";
import { language, t } from "../i18n.js";
import { button, section as titled } from "../parts.js";
import { on, store } from "../store.js";
import { stored } from "./config.js";
import { draftOf } from "./draft.js";
import { tidied } from "./form.js";
import { asList } from "./merge.js";

const TEST_WITHIN = 150_000;
const LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"; // none that looks like another

let topic = null; // the one made up here, which cannot be read back once it is saved
let savedTopic = null;
let results = null;

on("synced", () => (results = null));
on("saved", (section) => section === "notify" && (savedTopic = isEntered() ? topic : null));

const addressOf = (name) => `ntfys://ntfy.sh/${name}`;
const isEntered = () => asList(draftOf("notify").value?.to).includes(addressOf(topic));

export function messagesHelp(section) {
  const addresses = draftOf(section).root.at("to");
  const { editable, value } = stored(section);
  const spoken = draftOf(section).root.at("language");
  // The first address brings the reader's language with it.
  if (!value && addresses.value && !spoken.value && language() !== "en") spoken.set(language());
  function makeUp() {
    const digits = [...crypto.getRandomValues(new Uint8Array(14))].map((byte) => LETTERS[byte % LETTERS.length]);
    topic = `house-${digits.join("")}`;
    addresses.replace([...asList(addresses.value), addressOf(topic)]);
  }
  if (isEntered() || savedTopic) {
    return h(".advice",
      h("p", t("In the ntfy app, subscribe to this topic. Whoever knows it can read the messages, and the page will not show it again.")),
      h("code.topic", topic));
  }
  return editable && !value?.to && h(".advice",
    h("p", t("The simplest way is the free ntfy app. Install it on your phone, and make an address here. Mail, Telegram and many other services work too.")),
    button(t("Make an ntfy address"), makeUp));
}

export function messagesState(section) {
  keepFresh();
  const { telegram } = store.status.notify ?? {};
  const test = () => attempt("test message", async () => {
    results = null;
    if (draftOf(section).isChanged) return tell(t("Save your changes first."), true);
    ({ results } = await request("POST", "notify/test", {}, { patience: TEST_WITHIN }));
    await fetchState();
  });
  return titled(t("Delivery"),
    deliveries(results),
    telegram?.unlisted_chat && stored(section).editable && unlistedChat(draftOf(section), telegram.unlisted_chat),
    button(t("Send a test message"), test, { busy: "test message" }));
}

function unlistedChat(draft, { id, name }) {
  const allow = () => attempt("allow", async () => {
    const chats = draft.root.at("telegram").at("chats");
    chats.replace([...asList(chats.value), id]);
    if (await draft.save((value) => tidied(draft, value))) tell(t("Saved."));
  });
  return h(".advice",
    h("p", t("{name} has written to the bot from chat {id}. A chat that you allow can switch everything.", { name, id })),
    button(t("Allow this chat"), allow, { busy: "allow" }));
}

async function fetchState() {
  store.status.notify = (await get("health")).notify;
}

const keepFresh = pollWhileShown(fetchState);
