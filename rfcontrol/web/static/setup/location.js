// Help with the location's form.

import { tell } from "../api.js";
import { h } from "../dom.js";
import { houseOffset, houseTime } from "../format.js";
import { icon } from "../icons.js";
import { t, time } from "../i18n.js";
import { button } from "../parts.js";
import { now } from "../store.js";
import { stored } from "./config.js";
import { draftOf } from "./draft.js";

export function locationHelp(section) {
  const { root } = draftOf(section);
  // Two decimals are a kilometre, and the sun is no more exact than that.
  const take = ({ coords }) => root.replace({
    ...root.value, latitude: Number(coords.latitude.toFixed(2)), longitude: Number(coords.longitude.toFixed(2)),
  });
  const locate = () => navigator.geolocation.getCurrentPosition(take,
    () => tell(t("The browser did not say where it is: type the numbers in."), true));
  return stored(section).editable && h(".stack",
    h("p.muted", t("For sunrise, sunset and darkness. Any map shows the two numbers when you press on the house; one decimal is enough.")),
    // Browsers tell only a page with HTTPS where they are.
    isSecureContext && button([icon("location"), t("I am at the house now")], locate),
    otherZone(root.at("timezone")));
}

// A Pi is often left in the zone that it came with, and schedules would then run hours off.
function otherZone(slot) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const offset = -60_000 * new Date(now()).getTimezoneOffset();
  if (slot.value || slot.draft.base?.timezone || offset === houseOffset()) return null;
  const times = { house: time(houseTime(now())), own: time(new Date(now() + offset).toISOString()) };
  return h(".advice.warning",
    h("p", t("Schedules go by the house's clock, which says {house}. Yours says {own}.", times)),
    button(t("Use my time zone"), () => slot.replace(zone)));
}
