// Whether messages reach the phone: each address, the heartbeat and the bot.

import { h } from "./dom.js";
import { ago, capital, sentence } from "./format.js";
import { plural, t } from "./i18n.js";
import { icon } from "./icons.js";
import { store } from "./store.js";

// `tested` are the results of a test that has just been sent.
export function deliveries(tested) {
  const { addresses = [], heartbeat, telegram } = store.status.notify ?? {};
  const all = [...addresses, heartbeat && { id: "heartbeat", ...heartbeat }, telegram && { id: "telegram", ...telegram }];
  return h("ul.deliveries", { "aria-live": "polite" },
    all.filter(Boolean).map((each) => delivery(each, tested?.find(({ id }) => id === each.id))));
}

function delivery({ id, problem, waiting, sent_at: sentAt }, tested) {
  const failure = tested ? tested.problem : problem;
  const name = { heartbeat: t("Heartbeat"), telegram: t("Telegram bot") }[id] ?? capital(id.replace("-", " "));
  const good = tested ? t("The test went out.") : sentAt ? t("Last sent {when}.", { when: ago(sentAt) }) : null;
  const idle = id === "telegram" ? t("Listening.") : t("Nothing sent yet.");
  return h("li", { key: id, class: failure ? "bad" : good && "well" },
    icon(failure ? "alert" : good ? "check" : "message"),
    h("p", h("b", name), h("small", failure ? sentence(failure) : good ?? idle,
      waiting > 0 && ` ${plural(waiting, "{n} message is waiting.", "{n} messages are waiting.")}`)));
}
