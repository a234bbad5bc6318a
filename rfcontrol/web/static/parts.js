// Small pieces that several views share.

import { attempt, isBusy, post } from "./api.js";
import { h, svg } from "./dom.js";
import { t } from "./i18n.js";
import { icon } from "./icons.js";

export function button(label, onclick, { busy, ...attributes } = {}) {
  const waiting = isBusy(busy) || null;
  return h("button", { type: "button", onclick, "aria-busy": waiting, ...attributes }, label);
}

export const iconButton = (name, label, onclick, attributes) =>
  button(icon(name), onclick, { class: "round", "aria-label": label, ...attributes });

// For the configuration, after the owner has edited a file.
export const reloadButton = () =>
  button(t("Read it again"), () => attempt("reload", () => post("reload")), { busy: "reload" });

export const submit = (label, busy) =>
  h("button.primary", { type: "submit", "aria-busy": isBusy(busy) || null }, label);

export const badge = (name, tone) => h("span.badge", { class: tone }, icon(name));

export const section = (title, ...content) => h("section", { key: title }, h("h2", title), content);

export const loading = () => h("p.muted", t("Loading…"));

export const empty = (name, title, ...content) =>
  h(".empty", badge(name), h("h2", title), content);

// `handle` is given the fields by name, and the form.
export function form(attributes, handle, ...content) {
  function onsubmit(event) {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(event.target)), event.target);
  }
  return h("form", { autocomplete: "off", ...attributes, onsubmit }, content);
}

export const field = (label, control, hint) =>
  h(".field", h("label", h("span", label), control), hint && h("small", hint));

export const input = (name, value, attributes) =>
  h("input", { name, value: value ?? "", ...attributes });

export const tick = (name, label, checked, attributes) =>
  h("label.tick", h("input", { type: "checkbox", name, checked, ...attributes }), h("span", label));

// `choices` are pairs of value and label.
export function select(name, chosen, choices, attributes) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select", { name, ...attributes }, choices.map(option));
}

// Buttons side by side, of which one is chosen. `choices` are pairs of value and label.
export const segments = (label, chosen, choices, choose) =>
  h(".segments", { role: "group", "aria-label": label }, choices.map(([value, text]) =>
    button(text, () => choose(value), { "aria-pressed": value === chosen })));

// Pairs of name and value; what is false is left out.
export const facts = (pairs) =>
  h("dl", pairs.filter(Boolean).map(([name, value]) => [h("dt", name), h("dd", value)]));

export const search = (label, value, set) =>
  input("search", value, {
    type: "search", placeholder: t("Search"), "aria-label": label,
    oninput: (event) => set(event.target.value),
  });

// A meter from 0 to 1. SVG, as the page's policy allows no inline styles.
export function bar(share, tone) {
  const width = `${Math.min(1, Math.max(0, share)) * 100}%`;
  return svg("svg.bar", { class: tone, "aria-hidden": true }, svg("rect", { width, height: "100%" }));
}

export function quality(value) {
  if (value == null) return null;
  const tone = value >= 70 ? "good" : value >= 40 ? "fair" : "poor";
  const word = { good: t("good"), fair: t("fair"), poor: t("poor") }[tone];
  return h("span.quality", bar(value / 100, tone), `${word} (${value})`);
}
