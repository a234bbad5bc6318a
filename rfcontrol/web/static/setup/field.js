// One key of a form: its label, its control, its help, and what is wrong with it.

import { h } from "../dom.js";
import { sentence } from "../format.js";
import { t } from "../i18n.js";
import { button } from "../parts.js";
import { control } from "./controls.js";
import { inWords, isOff } from "./words.js";

// These are short enough to stand beside their label.
const SHORT = ["number", "temperature", "share", "duration", "boolean", "time"];

// The problems that no field has shown yet, while a form is drawn.
let unshown = new Set();

export function beginForm(draft) {
  unshown = new Set(draft.problems);
}

// Draws the problems at or below `slot`. Draw the inner fields first, which take their own.
export function problemsOf(slot, key) {
  const found = [...unshown].filter((problem) => slot.holds(problem));
  for (const problem of found) unshown.delete(problem);
  return found.map((problem) =>
    h("p.problem", { class: problem.mild && "mild", role: "alert", tabindex: -1 },
      problem.message ? sentence(problem.message) : clash(problem, slot, key)));
}

function clash({ path, theirs }, slot, key) {
  const place = path.slice(slot.path.length).reduce((outer, step) => outer.at(step), slot);
  const value = inWords(key && place === slot ? key : {}, theirs);
  return [
    t("Changed elsewhere meanwhile to “{value}”. Save again to keep yours.", { value }),
    button(t("Take that instead"), () => place.replace(theirs), { class: "quiet" }),
  ];
}

// `draw(attributes)` stands in for the control of the key's type. `extra` goes under the help.
export function field(key, slot, { draw, extra } = {}) {
  const { id } = slot;
  const invalid = [...unshown].some((problem) => slot.holds(problem) && !problem.mild);
  // Where an empty field means a default, off needs a tick of its own.
  const canBeOff = key.off && key.default != null;
  const attributes = {
    id, key: slot.key, "aria-describedby": `${id}-help`, "aria-invalid": invalid || null,
    disabled: Boolean(canBeOff && isOff(slot.value)),
  };
  return h(".setting", { key: id, class: SHORT.includes(key.type) && "short" },
    h("label", { id: `${id}-label`, for: id }, key.label),
    h(".control", draw ? draw(attributes) : control(key, slot, attributes)),
    h(".help", { id: `${id}-help` }, key.help && h("small", key.help), problemsOf(slot, key)),
    canBeOff && offTick(slot),
    extra && h(".extra", extra));
}

function offTick(slot) {
  const oninput = ({ target }) => slot.replace(target.checked ? false : undefined);
  return h("label.tick.off",
    h("input", { key: String(isOff(slot.value)), type: "checkbox", checked: isOff(slot.value), oninput }), t("None"));
}
