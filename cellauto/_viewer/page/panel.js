// Filling in the side panel. Text from files and users goes in only as text.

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

export function showRules([rule, second], toggle) {
  $("rule").value = rule.text;
  $("second").value = second ? second.name || second.text : "";
  $("rule-name").textContent = rule.name;
  $("about").textContent = rule.about;
  $("rule-error").hidden = true;
  $("state").max = rule.light.length - 1;
  $("state").value = Math.min($("state").value, $("state").max);
  $("state-label").hidden = rule.light.length < 3;
  const row = (part) => {
    const buttons = Array.from({ length: rule.counts.most + 1 }, (_, count) =>
      element("button", {
        ariaLabel: `${part} on ${count}`,
        ariaPressed: String(rule.counts[part].includes(count)),
        onclick: () => toggle(part, count),
      }, count));
    return element("div", {}, element("span", {}, part), ...buttons);
  };
  $("counts").replaceChildren(...(rule.counts ? ["birth", "survival"].map(row) : []));
}

export function showRuleError(text) {
  Object.assign($("rule-error"), { textContent: text, hidden: false });
}

let noticeTimer;

export function notify(text, seconds = 6) {
  Object.assign($("notice"), { textContent: text, hidden: !text });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => ($("notice").hidden = true), 1000 * seconds);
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
