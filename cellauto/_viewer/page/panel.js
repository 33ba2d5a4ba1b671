// Filling in the side panel. Text from files and users goes in only as text.

const MOST_SWATCHES = 40, CHANCES = ["synchrony", "noise"];

export const $ = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showCatalogue({ rules, patterns }) {
  const choices = () => rules.map(({ name }) => new Option(name));
  $("rules").replaceChildren($("rules").firstChild, ...choices());
  $("rule-names").replaceChildren(...choices());
  const groups = [...new Set(patterns.map(({ kind }) => kind))].map((label) => {
    const names = patterns.filter(({ kind }) => kind === label).map(({ name }) => new Option(name));
    return element("optgroup", { label }, ...names);
  });
  $("stamp").replaceChildren($("stamp").firstChild, ...groups);
}

export function showRules([rule, second], send) {
  const focused = document.activeElement.ariaLabel;
  $("rule").value = rule.text;
  $("second").value = second ? second.name || second.text : "";
  $("rule-name").textContent = rule.name;
  $("about").textContent = rule.about;
  $("rule-error").hidden = true;
  $("parameters").replaceChildren(...rule.parameters.map((parameter) => slider(parameter, send)));
  const row = (part) => {
    const buttons = Array.from({ length: rule.counts.most + 1 }, (_, count) =>
      element("button", {
        ariaLabel: `${part} on ${count}`,
        ariaPressed: String(rule.counts[part].includes(count)),
        onclick: () => send("toggle", { part, count }),
      }, count));
    return element("div", {}, element("span", {}, part), ...buttons);
  };
  $("counts").replaceChildren(...(rule.counts ? ["birth", "survival"].map(row) : []));
  if (focused) document.querySelector(`[aria-label="${CSS.escape(focused)}"]`)?.focus();
}

/** The slider covers as much of a parameter's range as suits its value, and the box takes the rest. */
function slider({ name, value, whole, bounds: [least, most] }, send) {
  const small = most <= 1 && value > 0 && value < 0.1 && !CHANCES.includes(name);
  const suited = small ? 10 ** Math.floor(Math.log10(value) + 1) : Math.max(10, Math.ceil(2 * value));
  const before = Number(document.querySelector(`[aria-label="${CSS.escape(name)} slider"]`)?.max);
  const max = Math.min(most, value <= before ? before : suited); // it must not change under the hand
  const step = whole ? 1 : max / 200;
  const onchange = ({ target }) => target.value && send("parameter", { name, value: Number(target.value) });
  const box = element("input", { type: "number", step: "any", value, ariaLabel: name, onchange });
  const range = element("input", {
    type: "range", min: Math.ceil(least / step) * step, max, step, value, ariaLabel: `${name} slider`, onchange,
    oninput: () => (box.value = range.value),
  });
  return element("div", {}, element("span", {}, name), range, box);
}

/** The legend, which also picks the state to draw. Hundreds of levels are shown by a few. */
export function showStates(rule, chosen, choose) {
  const colours = rule[document.documentElement.dataset.theme], top = colours.length - 1;
  const shown = top > MOST_SWATCHES ? 8 : top;
  const swatches = Array.from({ length: top > 1 ? shown + 1 : 0 }, (_, index) => {
    const state = Math.round((index * top) / shown), patch = element("i");
    patch.style.background = `rgb(${colours[state]})`;
    const properties = { ariaPressed: String(state === chosen), onclick: () => choose(state) };
    return element("button", properties, patch, rule.states[state] ?? state);
  });
  $("states").replaceChildren(...swatches);
  $("state-label").hidden = top <= MOST_SWATCHES;
  Object.assign($("state"), { max: top, value: chosen });
}

export function showRuleError(text) {
  Object.assign($("rule-error"), { textContent: text, hidden: false });
}

let noticeTimer;

export function notify(text, seconds = 6) {
  Object.assign($("notice"), { textContent: text, hidden: !text });
  clearTimeout(noticeTimer);
  if (seconds) noticeTimer = setTimeout(() => ($("notice").hidden = true), 1000 * seconds);
}

export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

/** Exactly while it is short enough to read, and otherwise like 1.268E30. */
export function count(digits) {
  return BigInt(digits).toLocaleString("en-GB", digits.length > 15 ? { notation: "scientific" } : {});
}
