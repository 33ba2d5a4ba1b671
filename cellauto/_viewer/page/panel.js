// Filling in the side panel and the figures round the board, from what the server sends.

import { byId, currentTheme, element } from "./dom.js";

const MOST_SWATCHES = 40; // a rule with more states gets a few swatches, and a box for a number
const SAMPLED_SWATCHES = 8;
const SLIDER_STEPS = 200;
const FULL_RANGE_PARAMETERS = ["synchrony", "noise"];
const TIMELINE_STEPS = 1000n; // the `max` of that slider in index.html
const MOST_EXACT_DIGITS = 15;

/** Fills the lists of named rules and of patterns to stamp. Each keeps its first item, a prompt. */
export function showCatalogue({ rules, patterns }) {
  const optionsFor = (entries) => entries.map(({ name }) => new Option(name));
  byId("rules").replaceChildren(byId("rules").firstChild, ...optionsFor(rules));
  byId("rule-names").replaceChildren(...optionsFor(rules));
  const kinds = new Set(patterns.map((pattern) => pattern.kind));
  const groups = [...kinds].map((kind) => {
    const ofKind = patterns.filter((pattern) => pattern.kind === kind);
    return element("optgroup", { label: kind }, ...optionsFor(ofKind));
  });
  byId("stamp").replaceChildren(byId("stamp").firstChild, ...groups);
}

/** Shows the rules, and makes the first one's controls afresh without losing the focus. */
export function showRules([rule, second], send) {
  const focusedLabel = document.activeElement.ariaLabel;
  byId("rule").value = rule.text;
  byId("second").value = second ? second.name || second.text : "";
  byId("rule-name").textContent = rule.name;
  byId("about").textContent = rule.about;
  byId("rule-error").hidden = true;
  const parameterRows = rule.parameters.map((parameter) => parameterRow(parameter, send));
  byId("parameters").replaceChildren(...parameterRows);
  const parts = rule.counts ? ["birth", "survival"] : [];
  byId("counts").replaceChildren(...parts.map((part) => countRow(rule.counts, part, send)));
  if (focusedLabel) byLabel(focusedLabel)?.focus();
}

export function showRuleError(text) {
  byId("rule-error").textContent = text;
  byId("rule-error").hidden = false;
}

function byLabel(label) {
  return document.querySelector(`[aria-label="${CSS.escape(label)}"]`);
}

/** A button for each count of neighbours, which toggles it in the rule's births or survivals. */
function countRow(counts, part, send) {
  const row = element("div", {}, element("span", {}, part));
  for (let count = 0; count <= counts.most; count++) {
    const properties = {
      ariaLabel: `${part} on ${count}`,
      ariaPressed: String(counts[part].includes(count)),
      onclick: () => send("toggle", { part, count }),
    };
    row.append(element("button", properties, count));
  }
  return row;
}

/** A slider for the values near a parameter's own, and a box for any other. */
function parameterRow(parameter, send) {
  const { name, value, whole, bounds } = parameter;
  const max = sliderMaximum(parameter);
  const step = whole ? 1 : max / SLIDER_STEPS;
  const min = Math.ceil(bounds[0] / step) * step;
  const box = element("input", { type: "number", step: "any", value, ariaLabel: name });
  const slider = element("input", {
    type: "range",
    min,
    max,
    step,
    value,
    ariaLabel: `${name} slider`,
  });
  const sendValue = ({ target }) => {
    if (target.value) send("parameter", { name, value: Number(target.value) });
  };
  box.onchange = sendValue;
  slider.onchange = sendValue;
  slider.oninput = () => {
    box.value = slider.value;
  };
  return element("div", {}, element("span", {}, name), slider, box);
}

function sliderMaximum({ name, value, bounds: [, most] }) {
  const current = Number(byLabel(`${name} slider`)?.max);
  if (value <= current) return Math.min(most, current); // it must not change while it is dragged
  const isSmallFraction = most <= 1 && value > 0 && value < 0.1;
  if (isSmallFraction && !FULL_RANGE_PARAMETERS.includes(name)) {
    return Math.min(most, 10 ** Math.floor(Math.log10(value) + 1)); // the next power of ten
  }
  return Math.min(most, Math.max(10, Math.ceil(2 * value)));
}

/** Shows the legend, whose swatches call `choose(state)`. A two-state rule has none. */
export function showStates(rule, chosen, choose) {
  const colours = rule[currentTheme()];
  const topState = colours.length - 1;
  const swatches = statesInLegend(topState).map((state) => {
    const sample = element("i");
    sample.style.background = `rgb(${colours[state]})`;
    const properties = { ariaPressed: String(state === chosen), onclick: () => choose(state) };
    return element("button", properties, sample, rule.states[state] ?? state);
  });
  byId("states").replaceChildren(...swatches);
  byId("state-label").hidden = topState <= MOST_SWATCHES;
  byId("state").max = topState;
  byId("state").value = chosen;
}

function statesInLegend(topState) {
  if (topState <= 1) return [];
  const steps = topState > MOST_SWATCHES ? SAMPLED_SWATCHES : topState;
  return Array.from({ length: steps + 1 }, (_, step) => Math.round((step * topState) / steps));
}

/** Shows a frame's generation, populations and engine, and its place on the timeline. */
export function showFigures({ generation, populations, span, engine, busy }, playing) {
  byId("generation").textContent = formatCount(generation) + (busy && !playing ? "…" : "");
  byId("population").textContent = populations.map(formatCount).join(" / ");
  byId("engine").textContent = engine;
  if (byId("timeline").matches(":active")) return;
  const [first, last] = span.map(BigInt);
  const length = last - first || 1n;
  byId("timeline").value = Number((TIMELINE_STEPS * (BigInt(generation) - first)) / length);
}

/** The generation, as text, that the timeline's slider points to within a frame's span. */
export function generationOnTimeline({ span }) {
  const [first, last] = span.map(BigInt);
  return String(first + ((last - first) * BigInt(byId("timeline").value)) / TIMELINE_STEPS);
}

/** Writes a number exactly while it is short enough to read, and otherwise like 1.268E30. */
function formatCount(digits) {
  const notation = digits.length > MOST_EXACT_DIGITS ? "scientific" : "standard";
  return BigInt(digits).toLocaleString("en-GB", { notation });
}

let noticeTimer;

/** Shows a notice over the board, for good if `seconds` is 0. Empty text hides it. */
export function notify(text, seconds = 6) {
  const notice = byId("notice");
  notice.textContent = text;
  notice.hidden = !text;
  clearTimeout(noticeTimer);
  if (seconds === 0) return;
  noticeTimer = setTimeout(() => {
    notice.hidden = true;
  }, 1000 * seconds);
}

/** Shows how much of a file has been made, from 0 to 1. Null hides the bar. */
export function showSaving(share) {
  byId("saving").hidden = share === null;
  byId("saved").value = share ?? 0;
}
