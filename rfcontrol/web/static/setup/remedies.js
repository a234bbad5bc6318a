// Ways out of a form that needs something which the house does not have yet.

import { t } from "../i18n.js";
import { button } from "../parts.js";
import { emit, store } from "../store.js";
import { idsIn } from "./config.js";
import { addButton } from "./controls.js";
import { sunIn } from "./words.js";

// settings.js opens the other form, comes back to this one, and calls `then` with the new id.
const ask = (section, then) => () => emit("needed", { section, then });

export function remedyFor(key, slot) {
  if (key.to === "sensor" && !(slot.value && idsIn("sensors").length)) {
    return addButton(t("Add a thermometer"), ask("sensors", (id) => slot.replace(id)));
  }
  return key.type === "moment" && sunIn(slot.value).event && locationRemedy();
}

export function locationRemedy() {
  return !store.status.has_location &&
    button(t("Set the house's location first"), ask("location"), { class: "quiet add" });
}
