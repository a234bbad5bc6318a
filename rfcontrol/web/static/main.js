// The frame of the page: header, tabs, and the connection's state.

import { air } from "./air.js";
import { alerts } from "./alerts.js";
import { demoPanel } from "./demo.js";
import { h, keepingFocus, patch } from "./dom.js";
import { sentence } from "./format.js";
import { history } from "./history.js";
import { house } from "./house.js";
import { chooseLanguage, language, languageNames, loadLanguage, t } from "./i18n.js";
import { icon } from "./icons.js";
import { learn } from "./learn.js";
import { connect } from "./live.js";
import { login, signOutButton } from "./login.js";
import { segments } from "./parts.js";
import { setup } from "./setup/tab.js";
import { drawSheet, notice } from "./sheet.js";
import { change, emit, lookUp, on, redraw, store } from "./store.js";

// By address. Each has the icon of that name.
const TABS = {
  house: { draw: house, label: () => t("House") },
  learn: { draw: learn, label: () => t("Learn") },
  air: { draw: air, label: () => t("Air") },
  history: { draw: history, label: () => t("History") },
  setup: { draw: setup, label: () => t("Setup") },
};

function followAddress() {
  const wanted = location.hash.slice(1).split(/[/?]/)[0];
  change({ tab: lookUp(TABS, wanted) ? wanted : "house", sheet: null });
  scrollTo(0, 0);
  emit("tab");
}

function tabs() {
  const tab = (name) =>
    h("a", { href: `#${name}`, "aria-current": name === store.tab ? "page" : null },
      icon(name), TABS[name].label());
  return h("nav", { "aria-label": t("Tabs") }, Object.keys(TABS).map(tab));
}

function header() {
  const link = { live: t("Live"), connecting: t("Connecting"), lost: t("Offline") }[store.link];
  return h("header.top",
    h("h1", h("img", { src: "static/icon.svg", alt: "" }), "rfcontrol"),
    store.status && tabs(),
    link && h("span.link", { class: store.link }, link));
}

// Connecting again fetches the daemon's own sentences in the new language.
function languageSwitch() {
  const choose = (code) => {
    chooseLanguage(code);
    change({ notice: null });
    loadLanguage().then(connect);
  };
  const choices = Object.entries(languageNames()).map(([code, name]) => [code, h("span", { lang: code }, name)]);
  return choices.length > 1 && segments(t("Language"), language(), choices, choose);
}

function footer() {
  return h("footer", languageSwitch(), store.link !== "locked" && store.session?.password && signOutButton());
}

function lostBanner() {
  const reason = store.problem ? sentence(store.problem) : t("No connection to the daemon.");
  return h(".lost-banner", { role: "alert" },
    store.link === "lost" &&
      h("p", h("b", reason), " ",
        store.status ? t("What you see may be out of date. Trying again…") : t("Trying again…")));
}

function content() {
  if (store.link === "locked") return h("main", { key: "login" }, login());
  if (!store.status) return null;
  const attributes = { key: store.tab, class: `${store.tab}-tab ${store.link}` };
  return [h("main", attributes, alerts(), TABS[store.tab].draw()), demoPanel()];
}

function draw() {
  drawSheet();
  patch(document.getElementById("page"), [
    header(),
    lostBanner(),
    h(".columns", content()),
    footer(),
    notice(!store.sheet && store.notice),
  ]);
  const standing = store.status?.alerts.length;
  document.title = standing ? `(${standing}) rfcontrol` : "rfcontrol";
}

await loadLanguage(); // or the page would flash in English
on("redraw", () => keepingFocus(draw));
addEventListener("hashchange", followAddress);
setInterval(redraw, 1000); // countdowns
followAddress();
connect();
