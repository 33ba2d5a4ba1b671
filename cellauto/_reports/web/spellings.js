// Reading a rule as people type it, since the page has no parser behind it.

/** Without case or punctuation, but for Hensel's minus and the signs that end a name like Conway--. */
const folded = (text) => text.toLowerCase().trim().replaceAll("&", "and")
  .replace(/(?<=\d)-(?=[a-z])|[+-]+$|([^\p{L}\p{N}|])/gu, (kept, dropped) => (dropped ? "" : kept));

/** Counts in order, each with its arrangements unless it has them all. `letters` has those of each count. */
function tidied(counts, letters) {
  const chosen = letters.map(() => new Set());
  for (const [, count, minus, given] of counts.matchAll(/([0-8])(-?)([a-z]*)/g)) {
    for (const letter of letters[count] || "*") if (!given || given.includes(letter) !== !!minus) chosen[count].add(letter);
  }
  const spelt = (own, count) => count + (own.size < letters[count].length ? [...own].sort().join("") : "");
  return chosen.map((own, count) => (own.size ? spelt(own, count) : "")).join("");
}

/** Any spelling of births and survivals as { birth, survival, key }, where one rule has one key. */
function countsIn(text, letters) {
  const [, rule, parameters] = text.toLowerCase().match(/^(.*?)((?:[\s(]\w+\s*=.*)?)$/s);
  const [, before, lattice = "", after = ""] = rule.replace(/[\s,]/g, "").replace(/[_\\]/g, "/")
    .match(/^(.*?)(?:([vh]|l[evroib]?)(\/[cg]?\d+)?)?$/);
  const parts = (before + after).replace(/(^|\/)c(?=\d)/g, "$1g").split(/\/|(?<=[^/])(?=[bsg])/);
  const fields = Object.fromEntries(parts.filter((part) => /^[bsg]/.test(part)).map((part) => [part[0], part.slice(1)]));
  if (parts.length < 2 && !("b" in fields)) return null;
  for (const part of parts.filter((part) => !/^[bsg]/.test(part))) fields[[..."sbg"].find((label) => !(label in fields))] = part;
  const { b = "", s = "", g = "2" } = fields, triangles = lattice[0] === "l";
  if (![b, s].every((counts) => (triangles ? /^[\dxyz]*$/ : /^([0-8](-?[a-z]+)?)*$/).test(counts))) return null;
  const [birth, survival] = [b, s].map((counts) => (triangles ? [...new Set(counts)].sort().join("") : tidied(counts, letters)));
  return { birth, survival, key: `${birth}/${survival}/${+g}${lattice}${folded(parameters)}` };
}

